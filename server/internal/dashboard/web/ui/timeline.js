import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { moment } from "../lib/format.js";
import { link } from "../lib/route.js";
import { outcomeOf } from "./call.js";
import { icon } from "./icons.js";

/**
 * The calls of one agent's session around a time, oldest first.
 * @param {{call?: api.ToolCall | null, caller?: api.Caller | null, id?: string}} subject
 * @param {{time?: string | null, before: number, after?: number}} span
 * @param {AbortSignal} signal
 */
export async function timeline({ call: toolCall, caller, id }, { time, before, after }, signal) {
  /** @type {api.DecisionFilter} */
  const filter = { sessionId: toolCall?.sessionId, agent: caller?.name, user: caller?.user, phase: "PHASE_CALL" };
  const [earlier, later] = await Promise.all([
    call("DecisionService/List", { filter: { ...filter, until: time }, limit: before }, signal),
    after
      ? call("DecisionService/List", { filter: { ...filter, since: time }, limit: after, oldestFirst: true }, signal)
      : null,
  ]);
  // An approval's own call is recorded as waiting a moment before the approval opens.
  const others = (earlier.decisions ?? []).filter(({ approvalId }) => approvalId !== id);
  const decisions = [...others.reverse(), ...(later?.decisions ?? [])];
  if (decisions.length === 0) return h("p", "muted", "No earlier calls.");
  return h(
    "ol",
    "timeline",
    decisions.map((decision) => step(decision, decision.id === id)),
  );
}

/**
 * @param {api.Decision} decision
 * @param {boolean} current
 */
function step(decision, current) {
  const { id, title, time } = decision;
  const outcome = outcomeOf(decision);
  return h(
    "li",
    { "aria-current": current && "step" },
    h("span", { class: `dot ${outcome.tone}`, role: "img", "aria-label": outcome.label }, icon(outcome.icon)),
    h("a", { class: "mono clip", href: link("decisions", { id }), title }, title),
    h("time", "muted", moment(time)),
  );
}
