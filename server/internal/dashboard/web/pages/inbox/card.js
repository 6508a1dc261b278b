// One approval in full. The answers sit in a bar of their own, so that nothing which loads above can move them.

import { call } from "../../lib/api.js";
import { isOpen } from "../../lib/approvals.js";
import { fill, h } from "../../lib/dom.js";
import { resultText, toolName } from "../../lib/format.js";
import { hasInvisible } from "../../lib/invisible.js";
import { members } from "../../lib/json.js";
import {
  answerLine,
  argumentBlocks,
  argumentChanges,
  callFacts,
  fidelityNotices,
  reasonList,
  resultBlocks,
} from "../../ui/call.js";
import { diffBlock } from "../../ui/code.js";
import { loader, notice, section } from "../../ui/layout.js";
import { timeline } from "../../ui/timeline.js";
import { AnswerBar } from "./answers.js";
import { deadline, quorum, stateBadge } from "./status.js";

/** @import {Approval} from "../../lib/approvals.js" */

/** A card that is only passed on the way to another asks the server for nothing. */
const DWELL_MS = 120;

export class Card {
  #approval;
  #desk;
  #bar;
  #history;
  #life = new AbortController();
  #clock = h("span", "deadline");
  #body = h("div", { class: "card-body", tabindex: -1 });

  /**
   * @param {Approval} approval
   * @param {import("./answers.js").Desk} desk
   */
  constructor(approval, desk) {
    this.id = approval.id;
    this.#approval = approval;
    this.#desk = desk;
    this.#bar = new AnswerBar(approval, desk, () => this.focus());
    this.#history = loader(this.#life.signal, (signal) =>
      timeline(approval, { time: approval.created, before: 5 }, signal),
    );
    this.element = h(
      "article",
      { class: "card", "data-id": approval.id, "aria-label": "Approval" },
      this.#body,
      this.#bar.element,
    );
    if (approval.call?.sessionId) setTimeout(this.#history.load, DWELL_MS);
    desk.guard.disarm();
    this.#render();
  }

  /** @param {Approval} approval */
  update(approval) {
    const before = this.#approval;
    this.#approval = approval;
    if (JSON.stringify(before) === JSON.stringify(approval)) return;
    if (content(before) !== content(approval)) this.#desk.guard.disarm();
    this.#render();
    this.#bar.update(approval, content(before) !== content(approval));
    if (approval.state) return;
    // It was settled while the watch was down. If the server has forgotten how, the card says no more than that.
    call("ApprovalService/Get", { id: this.id }, this.#life.signal).then(
      (response) => this.#desk.approvals.put(response.approval),
      () => {},
    );
  }

  /**
   * @param {string} key
   * @param {Event} event
   */
  press(key, event) {
    // On a narrow screen the list may cover the card.
    if (this.element.offsetParent) this.#bar.press(key, event);
  }

  /** Whether it is settled, with no unsent text. */
  get spent() {
    return !isOpen(this.#approval) && !this.element.querySelector("form");
  }

  tick() {
    fill(this.#clock, isOpen(this.#approval) && deadline(this.#approval));
  }

  focus() {
    this.#body.focus({ preventScroll: true });
  }

  close() {
    this.#life.abort();
  }

  #render() {
    const approval = this.#approval;
    const { call: toolCall, summary = [], reasons = [], answers = [], claim, diff, originalArguments } = approval;
    const isResult = approval.phase === "PHASE_RESULT";
    const effects = isResult
      ? [`a result of ${toolName(toolCall)} waits before the model sees it`]
      : summary.length > 0
        ? summary
        : [`uses ${toolName(toolCall)}`];
    const requirements = quorum(approval);
    const subject = isResult
      ? section("The result", resultBlocks(approval.result))
      : diff && section("The change", diffBlock(diff));
    const whole = section(
      isResult ? "The call, which has run" : "The whole call",
      argumentBlocks(toolCall?.arguments, claim),
    );
    const why = section(
      "Why you are asked",
      reasons.length > 0 ? reasonList(reasons) : h("p", "", "No rule covers this call."),
    );
    const long = isLong((isResult ? resultText(approval.result) : diff) || values(toolCall).join("\n"));
    this.tick();
    fill(
      this.#body,
      h(
        "header",
        "",
        h("div", "cluster", stateBadge(approval), this.#clock),
        h(
          "h2",
          effects.length > 1 ? "effects several" : "effects",
          effects.map((effect) => h("span", "sentence", effect)),
        ),
      ),
      h(
        "div",
        "card-main",
        hidesText(approval) &&
          notice("ask", "This holds invisible or direction-changing characters. Each is shown by its code."),
        approval.atHarness &&
          isOpen(approval) &&
          h("p", "muted", "The harness is asking its own user too. The first answer wins."),
        fidelityNotices(approval),
        long && why,
        subject || whole,
        originalArguments &&
          section("Changed since the agent sent it", argumentChanges(originalArguments, toolCall?.arguments)),
        !long && why,
        subject && whole,
      ),
      h(
        "aside",
        "",
        requirements.length > 0 && section("Approvals needed", requirements, answers.map(answerLine)),
        section("Asked by", callFacts(approval)),
        toolCall?.sessionId && section("Just before", this.#history.element),
      ),
    );
  }
}

/**
 * What a yes would release.
 * @param {Approval} approval
 */
function content({ call, result }) {
  return JSON.stringify([call?.arguments, result]);
}

/** @param {Approval["call"]} call */
function values(call) {
  return members(call?.arguments || "{}")?.map(({ text, json }) => text ?? json) ?? [call?.arguments ?? ""];
}

/**
 * Whether a text would push what follows it off the screen.
 * @param {string} text
 */
function isLong(text) {
  return text.length > 1500 || text.split("\n").length > 20;
}

/** @param {Approval} approval */
function hidesText({ call, result }) {
  // Windows line ends are marked like the rest, but they are no cause for alarm.
  return [...values(call), resultText(result)].some((text) => hasInvisible(text.replaceAll("\r\n", "\n")));
}
