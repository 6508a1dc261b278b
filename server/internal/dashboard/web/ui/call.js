// The parts of a call and of its verdict, shown the same way on every page.

import { h } from "../lib/dom.js";
import { count, moment, person, toolName, word } from "../lib/format.js";
import { indent, members } from "../lib/json.js";
import { link } from "../lib/route.js";
import { beforeAndAfter, textBlock } from "./code.js";
import { icon } from "./icons.js";
import { facts, notice } from "./layout.js";

/** The arguments in which shell tools take the agent's own account of a call. */
const CLAIMS = ["description", "justification"];

/** @typedef {"allow" | "rewrite" | "deny" | "ask"} Tone */

/**
 * A verdict that is not known means deny.
 * @param {api.Verdict | undefined} verdict
 * @returns {Tone}
 */
function tone(verdict) {
  const name = word(verdict);
  return name === "allow" || name === "rewrite" || name === "ask" ? name : "deny";
}

/** @param {api.Verdict | undefined} verdict */
export function verdictBadge(verdict) {
  return decisionBadge({ verdict });
}

/**
 * A deny that only told the agent to ask again later is no refusal, and does not look like one.
 * @param {api.Decision} decision
 * @returns {{tone: Tone, icon: import("./icons.js").IconName, label: string}}
 */
export function outcomeOf({ verdict, decidedBy }) {
  if (decidedBy === "DECIDED_BY_WAITING" && tone(verdict) === "deny")
    return { tone: "ask", icon: "clock", label: "wait" };
  return { tone: tone(verdict), icon: tone(verdict), label: tone(verdict) };
}

/** @param {api.Decision} decision */
export function decisionBadge(decision) {
  const outcome = outcomeOf(decision);
  return h("span", `badge ${outcome.tone}`, icon(outcome.icon), outcome.label);
}

/** @param {string} set A rule's set, such as "deny_result". */
export function setBadge(set = "") {
  return h("span", `badge ${set === "except" ? "allow" : set.replace("_result", "")}`, set.replace("_", " "));
}

/** @param {string | undefined} rule */
export function ruleLink(rule) {
  return rule && h("a", { class: "mono small", href: link("policy", { rule }) }, rule);
}

/** @param {import("../lib/json.js").Member} member */
function display({ text, json }) {
  return text ?? indent(json);
}

/**
 * Every argument, in the order sent.
 * @param {string | undefined} json
 * @param {string} claim The agent's own description of the call. The arguments that it comes from are marked.
 */
export function argumentBlocks(json, claim = "") {
  const all = members(json || "{}");
  if (!all) return textBlock("arguments", json ?? "");
  if (all.length === 0) return h("p", "muted", "No arguments.");
  return all.map((member) => {
    const claimed = claim && CLAIMS.includes(member.key.toLowerCase());
    const block = textBlock(claimed ? `${member.key}: the agent's claim, not verified` : member.key, display(member));
    block.classList.toggle("claim", Boolean(claimed));
    return block;
  });
}

/**
 * The arguments that differ, before and after.
 * @param {string | undefined} before
 * @param {string | undefined} after
 */
export function argumentChanges(before, after) {
  const [old, fresh] = [before, after].map((json) => members(json || "{}"));
  if (!old || !fresh) return beforeAndAfter("arguments", before ?? "", after ?? "");
  const [was, is] = [old, fresh].map((all) => new Map(all.map((member) => [member.key, display(member)])));
  return [...new Set([...was.keys(), ...is.keys()])]
    .filter((key) => was.get(key) !== is.get(key))
    .map((key) => beforeAndAfter(key, was.get(key) ?? "", is.get(key) ?? ""));
}

/** @param {api.ToolResult | null | undefined} result */
export function resultBlocks(result) {
  const failed = result?.isError ? " (the tool failed)" : "";
  return (result?.parts ?? []).map(({ name, text = "" }) => textBlock((name || "result") + failed, text));
}

/**
 * Says where the text on the page is not the whole call.
 * @param {{call?: api.ToolCall | null, fidelity?: api.Fidelity | null}} subject
 */
export function fidelityNotices({ call, fidelity }) {
  return [
    fidelity?.cut &&
      notice("ask", `This is not the exact text: it was cut or repaired. ${count(fidelity.length)} bytes were sent.`),
    call?.completeness === "COMPLETENESS_PARTIAL" && notice("ask", "The harness sent only a summary of the arguments."),
    call?.completeness === "COMPLETENESS_UNKNOWN" &&
      notice("ask", "The harness sent no arguments, so they are unknown."),
    fidelity?.masked && h("p", "muted small", "Secrets are masked here."),
  ];
}

/** @param {{call?: api.ToolCall | null, caller?: api.Caller | null}} subject */
export function callFacts({ call, caller }) {
  const workspace = call?.workspace || call?.cwd;
  return facts({
    Agent: caller?.name,
    User: caller?.user,
    "Sub-agent": call?.subagent,
    Tool: [toolName(call), call?.harness && h("span", "muted", ` in ${call.harness}`)],
    Workspace: workspace,
    Folder: call?.cwd !== workspace && call?.cwd,
    Branch: call?.git?.branch,
    Session: call?.sessionId && h("a", { href: link("decisions", { sessionId: call.sessionId }) }, call.sessionId),
  });
}

/**
 * Sets what stands between backticks as code.
 * @param {string} text
 */
function prose(text) {
  return text.split(/`([^`]+)`/).map((piece, i) => (i % 2 ? h("code", "", piece) : piece));
}

/** @param {api.Reason[]} reasons */
export function reasonList(reasons) {
  const severalActions = new Set(reasons.map(({ action }) => action)).size > 1;
  const items = reasons.map(({ rule, set, text = "", instead, action = "" }) =>
    h(
      "li",
      "",
      h(
        "p",
        "rule",
        set && setBadge(set),
        ruleLink(rule),
        severalActions && !text.includes(action) && h("code", { class: "muted small clip", title: action }, action),
      ),
      text && h("p", "", prose(text)),
      instead && h("p", "muted", "Instead: ", prose(instead)),
    ),
  );
  return h("ul", "reasons", items);
}

/** @param {api.Answer} answer */
export function answerLine({ by, approved, edited, text, channel, time }) {
  const verb = !approved ? "rejected" : edited ? "edited and approved" : "approved";
  const kind = approved ? "allow" : "deny";
  return h(
    "div",
    `answer ${kind}`,
    icon(kind),
    h(
      "div",
      "",
      h("strong", "", person(by)),
      ` ${verb}`,
      h("p", "muted small", [channel, moment(time)].filter(Boolean).join(" · ")),
      text && h("blockquote", "", text),
    ),
  );
}
