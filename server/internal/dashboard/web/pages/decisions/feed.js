// The list of decisions: a page of history, then a watch from that page's cursor, so that none is missed or repeated.
// It holds a bounded window of rows, however long the record is and however fast it grows.

import { call, explain, follow } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { agent, count, moment, person, toolName, word } from "../../lib/format.js";
import { whileVisible } from "../../lib/visibility.js";
import { decisionBadge } from "../../ui/call.js";
import { button } from "../../ui/controls.js";
import { empty, notice } from "../../ui/layout.js";

const PAGE = 50;
const MAX_ROWS = 500;
/** A search may get empty pages, since the server bounds the work of each. This many are tried before the person is asked. */
const MAX_PAGES_AT_ONCE = 10;
/** Arrivals are drawn together, at most this often. */
const DRAW_MS = 100;
const canHover = matchMedia("(hover: hover)");

export class Feed {
  status = h("div", "cluster");
  #rows = h("div", "feed");
  #end = h("div", "feed-end");
  element = h("div", "", this.#rows, this.#end);
  #signal;
  #open;
  #run = new AbortController();
  /** @type {api.DecisionFilter} */
  #filter = {};
  /** @type {string | undefined} */
  #nextPage;
  /** Decisions that have arrived but are not shown yet, oldest first. */
  #fresh = /** @type {api.Decision[]} */ ([]);
  #unseen = 0;
  /** The newest rows were dropped to make room for older ones. */
  #detached = false;
  #problem = "";
  #drawDue = false;
  #state = h("span", { role: "status" });
  #catchUp = button("", () => (this.#detached ? this.start(this.#filter) : this.#showFresh()), "small accent");

  /**
   * @param {AbortSignal} signal
   * @param {(id: string) => void} open
   */
  constructor(signal, open) {
    this.#signal = signal;
    this.#open = open;
    this.status.append(this.#state, this.#catchUp);
    this.#rows.addEventListener("pointerleave", () => this.#drawSoon());
  }

  /** @param {api.DecisionFilter} filter */
  async start(filter) {
    this.#run.abort();
    this.#run = new AbortController();
    const signal = AbortSignal.any([this.#signal, this.#run.signal]);
    this.#filter = filter;
    this.#nextPage = undefined;
    this.#fresh = [];
    this.#unseen = 0;
    this.#detached = false;
    this.#problem = "";
    fill(this.#rows);
    this.#draw();
    const first = await this.#loadOlder(() => this.start(filter));
    if (!first) return;

    let { cursor } = first;
    const watch = (/** @type {AbortSignal} */ visible) =>
      follow("DecisionService/Watch", visible, {
        connect: () => ({ cursor, fromStart: !cursor, filter }),
        receive: (message) => {
          cursor = message.cursor || cursor;
          this.#problem = "";
          if (message.decision) this.#arrive(message.decision);
          this.#drawSoon();
        },
        fail: (error) => {
          if (error.code === "out_of_range") this.start(filter);
          else this.#problem = explain(error);
          this.#draw();
        },
      });
    whileVisible(signal, watch);
  }

  /** @param {1 | -1} direction */
  step(direction) {
    const current = this.#rows.querySelector(":focus");
    const next = direction > 0 ? current?.nextElementSibling : current?.previousElementSibling;
    /** @type {HTMLElement | null} */ (next ?? current ?? this.#rows.firstElementChild)?.focus();
  }

  /**
   * Adds a page at the end, and gives the server's first reply, unless it failed.
   * @param {() => unknown} retry
   */
  async #loadOlder(retry) {
    const signal = AbortSignal.any([this.#signal, this.#run.signal]);
    const last = this.#rows.lastElementChild;
    const focused = this.#end.matches(":focus-within");
    fill(this.#end, h("p", "muted", "Loading…"));
    let first;
    try {
      for (let pages = 0, found = 0; pages < MAX_PAGES_AT_ONCE && found < PAGE; pages++) {
        const response = await call(
          "DecisionService/List",
          { filter: this.#filter, limit: PAGE, page: this.#nextPage },
          signal,
        );
        const { decisions = [], nextPage } = response;
        first ??= response;
        found += decisions.length;
        this.#rows.append(...decisions.map((decision) => this.#row(decision)));
        this.#nextPage = nextPage;
        if (!nextPage) break;
        fill(this.#end, h("p", "muted", "Searching further back…"));
      }
    } catch (error) {
      if (!signal.aborted) fill(this.#end, notice("deny", explain(error), " ", button("Try again", retry, "link")));
      return undefined;
    }
    while (this.#rows.childElementCount > MAX_ROWS) {
      this.#rows.firstElementChild?.remove();
      this.#detached = true;
    }
    this.#drawEnd();
    this.#draw();
    if (focused)
      /** @type {HTMLElement | null} */ (last?.nextElementSibling ?? this.#end.querySelector("button"))?.focus();
    return first;
  }

  #drawEnd() {
    const some = this.#rows.childElementCount > 0;
    const older = () => this.#loadOlder(older);
    if (this.#nextPage) fill(this.#end, button(some ? "Show older" : "None so far. Search further back", older));
    else if (some) fill(this.#end);
    else if (Object.values(this.#filter).some(Boolean))
      fill(this.#end, empty("search", "No decision matches", "New ones that do will appear here."));
    else fill(this.#end, empty("decisions", "No decisions yet", "They appear here as soon as an agent uses a tool."));
  }

  /** @param {api.Decision} decision */
  #arrive(decision) {
    this.#unseen++;
    if (this.#fresh.push(decision) > MAX_ROWS) this.#fresh.shift();
  }

  #drawSoon() {
    if (this.#drawDue) return;
    this.#drawDue = true;
    setTimeout(() => {
      this.#drawDue = false;
      this.#draw();
    }, DRAW_MS);
  }

  /** New rows push the others down, so they wait while the person points at the list, is in it, or has scrolled into it. */
  #draw() {
    const reading =
      this.#detached ||
      (canHover.matches && this.#rows.matches(":hover")) ||
      this.#rows.querySelector(":focus-visible") ||
      this.#rows.getBoundingClientRect().top < 0;
    if (!reading && this.#unseen > 0) return this.#showFresh();
    const state = this.#problem ? `Reconnecting. ${this.#problem}` : "Live";
    if (this.#state.textContent !== state) fill(this.#state, state);
    this.#state.className = `live ${this.#problem ? "deny" : "allow"}`;
    this.#catchUp.hidden = this.#unseen === 0 && !this.#detached;
    fill(this.#catchUp, this.#detached ? "Back to the newest" : `Show ${count(this.#unseen)} new`);
  }

  #showFresh() {
    const wasEmpty = this.#rows.childElementCount === 0;
    this.#rows.prepend(...this.#fresh.reverse().map((decision) => this.#row(decision)));
    this.#fresh = [];
    this.#unseen = 0;
    if (this.#rows.childElementCount > MAX_ROWS) {
      while (this.#rows.childElementCount > MAX_ROWS) this.#rows.lastElementChild?.remove();
      // The next page no longer follows the last row, so going further back starts from the top.
      fill(
        this.#end,
        h(
          "p",
          "muted",
          `These are the newest ${MAX_ROWS}. `,
          button("Start again to go further back", () => this.start(this.#filter), "link"),
        ),
      );
    } else if (wasEmpty) {
      this.#drawEnd();
    }
    this.#draw();
  }

  /** @param {api.Decision} decision */
  #row({ id = "", time, verdict, title, phase, enforced, caller, call, decidedBy, answers = [], reasons = [] }) {
    const rule = (reasons.find(({ set }) => set?.startsWith(word(verdict))) ?? reasons[0])?.rule;
    const decider =
      answers.map(({ by }) => person(by)).join(", ") || (decidedBy === "DECIDED_BY_RULE" && rule) || word(decidedBy);
    return h(
      "button",
      { class: "decision", type: "button", "data-id": id, onclick: () => this.#open(id) },
      h("time", "muted", moment(time)),
      decisionBadge({ verdict, decidedBy }),
      h(
        "span",
        "what",
        phase === "PHASE_RESULT" && h("span", "badge", "result"),
        !enforced && h("span", "badge ask", "not enforced"),
        h("span", "mono clip", title),
      ),
      h("span", "clip muted by", decider),
      h("span", "clip muted who", `${agent(caller)} · ${toolName(call)}`),
    );
  }
}
