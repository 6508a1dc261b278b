// Where an approval stands: its state, its deadline, and who has yet to answer.

import { secondsUntil } from "../../lib/clock.js";
import { h } from "../../lib/dom.js";
import { duration, moment, person, word } from "../../lib/format.js";
import { answerLine } from "../../ui/call.js";
import { icon } from "../../ui/icons.js";

export const URGENT_SECONDS = 60;

/** @type {Record<string, string>} */
const TONES = { pending: "ask", held: "deny", approved: "allow", edited: "allow", rejected: "deny" };

/** @param {api.Approval} approval */
export function stateBadge({ state }) {
  return h("span", `badge ${TONES[word(state)] ?? ""}`, word(state) || "settled");
}

/**
 * The time that is really left: the agent may stop waiting before the approval expires.
 * @param {api.Approval} approval
 */
export function secondsLeft({ deadline, callerDeadline }) {
  const callerLeft = secondsUntil(callerDeadline);
  return Math.min(secondsUntil(deadline), callerLeft > 0 ? callerLeft : Number.POSITIVE_INFINITY);
}

/** @param {api.Approval} approval */
export function deadline(approval) {
  const left = secondsLeft(approval);
  const expires = secondsUntil(approval.deadline);
  let text = `Expires in ${duration(left)}`;
  if (approval.state === "APPROVAL_STATE_HELD") text = `Rejected in ${duration(left)}`;
  else if (left < expires - 1) text = `Agent waits ${duration(left)} · expires in ${duration(expires)}`;
  else if (secondsUntil(approval.callerDeadline) <= 0) text += " · the agent gets the answer if it asks again";
  return h(
    "span",
    { class: left < URGENT_SECONDS ? "urgent" : "", title: moment(approval.deadline) },
    icon("clock"),
    text,
  );
}

/**
 * Each requirement that names groups or more than one person, with how far it is met.
 * @param {api.Approval} approval
 */
export function quorum({ requirements = [], answers = [] }) {
  return requirements
    .filter(({ groups = [], quorum = 1, notSelf }) => groups.length > 0 || quorum > 1 || notSelf)
    .map(({ groups = [], quorum = 1, standIn = [], standingIn, standInTime, notSelf, user }) => {
      const eligible = standingIn ? [...groups, ...standIn] : groups;
      const needed = Math.max(1, quorum);
      const votes = answers.filter(
        ({ approved, by }) =>
          approved && (groups.length === 0 || by?.groups?.some((group) => eligible.includes(group))),
      );
      const given = Math.min(needed, new Set(votes.map(({ by }) => person(by))).size);
      const details = [
        standIn.length > 0 &&
          `${standIn.join(" or ")} may stand in${standingIn ? "" : ` from ${moment(standInTime)}`}.`,
        notSelf && "The agent's own user may not approve.",
      ];
      return h(
        "div",
        "quorum",
        h("p", "", h("strong", "", `${given} of ${needed}`), ` from ${groups.join(" or ") || user || "any approver"}`),
        h("progress", { max: needed, value: given, "aria-label": "Approvals given" }),
        h("p", "muted small", details.filter(Boolean).join(" ")),
      );
    });
}

/**
 * How an approval that is no longer open ended.
 * @param {api.Approval} approval
 */
export function outcome({ state, answers = [], grantId, heldBy }) {
  const last = answers.at(-1);
  switch (state) {
    case "APPROVAL_STATE_EXPIRED":
      return "Nobody answered in time. The agent is told that this is no refusal.";
    case "APPROVAL_STATE_CANCELLED":
      return last && !last.approved ? answerLine(last) : "The agent withdrew this question.";
    case "APPROVAL_STATE_APPROVED":
    case "APPROVAL_STATE_EDITED":
      return last && !grantId ? answerLine(last) : "Approved under a grant.";
    case "APPROVAL_STATE_REJECTED":
      return answerLine(last && !last.approved ? last : { by: heldBy });
    default:
      return "This no longer waits for you.";
  }
}
