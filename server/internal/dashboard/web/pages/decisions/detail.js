// One decision in full, in a drawer.

import { call } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { duration, moment, person, resultText, word } from "../../lib/format.js";
import {
  answerLine,
  argumentBlocks,
  argumentChanges,
  callFacts,
  decisionBadge,
  fidelityNotices,
  reasonList,
  resultBlocks,
} from "../../ui/call.js";
import { beforeAndAfter } from "../../ui/code.js";
import { facts, loader, notice, section } from "../../ui/layout.js";
import { dialog } from "../../ui/overlay.js";
import { timeline } from "../../ui/timeline.js";

/**
 * @param {string} id
 * @param {AbortSignal} signal
 */
export function showDecision(id, signal) {
  const content = loader(signal, async (loading) => {
    const { decision, events = [] } = await call("DecisionService/Get", { id }, loading);
    return detail(decision ?? {}, events, loading);
  });
  content.load();
  return dialog("drawer", "Decision", content.element);
}

/**
 * @param {api.Decision} decision
 * @param {api.Event[]} events
 * @param {AbortSignal} signal
 */
function detail(decision, events, signal) {
  const { call: toolCall, originalResult, result, answers = [], reasons = [], message, time } = decision;
  const session = loader(signal, (loading) => timeline(decision, { time, before: 8, after: 8 }, loading));
  if (toolCall?.sessionId) session.load();
  return [
    h(
      "div",
      "cluster",
      decisionBadge(decision),
      h("span", "muted", `${word(decision.phase)} · decided by ${word(decision.decidedBy)} · ${moment(time)}`),
    ),
    !decision.enforced &&
      notice("ask", `This was recorded but not enforced. The rules said: ${word(decision.rulesVerdict)}.`),
    section("The call", argumentBlocks(toolCall?.arguments), fidelityNotices(decision)),
    decision.arguments && section("Rewritten", argumentChanges(toolCall?.arguments, decision.arguments)),
    result
      ? section("The result, rewritten", beforeAndAfter("result", resultText(originalResult), resultText(result)))
      : originalResult && section("The result", resultBlocks(originalResult)),
    answers.length > 0 && section("Answers", answers.map(answerLine)),
    reasons.length > 0 && section("What the rules said", reasonList(reasons)),
    message &&
      section("For the model", h("blockquote", "", message), h("p", "muted small", delivery(decision, events))),
    events.length > 0 && section("Afterwards", events.map(eventLine)),
    toolCall?.sessionId && section("Session timeline", session.element),
    section("Asked by", callFacts(decision)),
    section(
      "Record",
      facts({
        Waited: decision.waited && duration(decision.waited),
        Labels: decision.session?.labels?.join(", "),
        Grants: decision.grantIds?.join(", "),
        Approval: decision.approvalId,
        Policy: decision.policyRevision,
        Id: decision.id,
      }),
    ),
  ];
}

/**
 * @param {api.Decision} decision
 * @param {api.Event[]} events
 */
function delivery({ told }, events) {
  if (told) return "The model was told.";
  const later = events.find(({ kind }) => kind === "EVENT_KIND_TOLD");
  return later
    ? `The model was told later, at ${moment(later.time)}.`
    : "The model has not been told: the harness could not show this.";
}

/** @param {api.Event} event */
function eventLine({ answer, kind, caller, text, time }) {
  if (answer) return answerLine(answer);
  return h(
    "div",
    "",
    h("p", "muted small", [word(kind), person(caller), moment(time)].join(" · ")),
    text && h("blockquote", "", text),
  );
}
