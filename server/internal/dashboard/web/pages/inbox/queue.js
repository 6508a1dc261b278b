// The list of approvals. New ones join at the end, and a settled one keeps its place while the pointer is over the
// list, so that no row moves under a click.

import { isOpen } from "../../lib/approvals.js";

import { fill, h } from "../../lib/dom.js";
import { agent, toolName } from "../../lib/format.js";
import { secondsLeft, stateBadge, URGENT_SECONDS } from "./status.js";

/** @import {Approval} from "../../lib/approvals.js" */
/** @typedef {{approval: Approval, element: HTMLElement, time: HTMLElement, settledAt?: number}} Row */

const LINGER_MS = 3000;
const canHover = matchMedia("(hover: hover)");

export class Queue {
  element = h("div", { class: "queue", role: "group", "aria-label": "Approvals" });
  /** @type {Map<string, Row>} */
  #rows = new Map();
  /** @type {Row | undefined} */
  #selected;
  #words = /** @type {string[]} */ ([]);
  #choose;

  /** @param {(approval: Approval) => void} choose */
  constructor(choose) {
    this.#choose = choose;
  }

  /** @param {Approval} approval */
  put(approval) {
    const row = this.#rows.get(approval.id) ?? (isOpen(approval) && this.#add(approval));
    if (!row) return;
    const { title, summary = [], caller, call, phase, state } = approval;
    row.approval = approval;
    row.settledAt = isOpen(approval) ? undefined : (row.settledAt ?? performance.now());
    row.element.classList.toggle("settled", !isOpen(approval));
    row.element.hidden = !this.#matches(approval);
    fill(
      row.element,
      h("span", "mono clip title", title),
      state === "APPROVAL_STATE_PENDING" ? row.time : stateBadge(approval),
      h("span", "clip sentence", phase === "PHASE_RESULT" ? "A result is held for review" : summary.join("; ")),
      h("span", "clip muted small", [agent(caller), call?.subagent, toolName(call)].filter(Boolean).join(" · ")),
    );
    showTime(row);
  }

  /** @param {string | undefined} id */
  select(id) {
    this.#selected?.element.removeAttribute("aria-current");
    this.#selected?.element.setAttribute("tabindex", "-1");
    this.#selected = this.#rows.get(id ?? "");
    this.#selected?.element.setAttribute("aria-current", "true");
    this.#selected?.element.setAttribute("tabindex", "0");
    this.#selected?.element.scrollIntoView({ block: "nearest" });
  }

  /**
   * The nearest open approval after or before the selected one.
   * @param {1 | -1} direction
   * @param {string[]} settled Ids that are settled, though the watch may not have said so yet.
   */
  neighbour(direction, settled = []) {
    const rows = [...this.#rows.values()];
    const from = this.#selected && !this.#selected.element.hidden ? rows.indexOf(this.#selected) : -1;
    for (let i = from + direction; rows[i]; i += direction) {
      const { approval, element } = rows[i];
      if (isOpen(approval) && !element.hidden && !settled.includes(approval.id)) return approval;
    }
    return undefined;
  }

  /** @param {string} text */
  filter(text) {
    this.#words = text.toLowerCase().split(/\s+/).filter(Boolean);
    for (const row of this.#rows.values()) row.element.hidden = !this.#matches(row.approval);
  }

  /** Counts down, and clears settled rows away. */
  tick() {
    const pointedAt = canHover.matches && this.element.matches(":hover");
    for (const [id, row] of this.#rows) {
      if (row.settledAt === undefined) {
        showTime(row);
      } else if (!pointedAt && row !== this.#selected && performance.now() - row.settledAt > LINGER_MS) {
        row.element.remove();
        this.#rows.delete(id);
      }
    }
  }

  /** @param {Approval} approval */
  #add(approval) {
    const onclick = () => this.#choose(row.approval);
    const element = h("button", { class: "row", type: "button", tabindex: -1, "data-id": approval.id, onclick });
    /** @type {Row} */
    const row = { approval, element, time: h("time") };
    this.#rows.set(approval.id, row);
    this.element.append(element);
    return row;
  }

  /** @param {Approval} approval */
  #matches({ title, summary = [], caller, call, reasons = [] }) {
    if (this.#words.length === 0) return true;
    const fields = [
      title,
      summary,
      agent(caller),
      call?.subagent,
      toolName(call),
      call?.workspace,
      reasons.map(({ rule }) => rule),
    ];
    const text = fields.join(" ").toLowerCase();
    return this.#words.every((word) => text.includes(word));
  }
}

/** @param {Row} row */
function showTime({ approval, time }) {
  const left = Math.max(0, Math.floor(secondsLeft(approval)));
  const text = left >= 7200 ? `${Math.floor(left / 3600)}h` : left >= 60 ? `${Math.floor(left / 60)}m` : `${left}s`;
  if (time.textContent === text) return;
  time.textContent = text;
  time.classList.toggle("urgent", left < URGENT_SECONDS);
}
