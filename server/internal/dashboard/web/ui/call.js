// The parts of a call and of its verdict, shown the same way on every page.

import { h } from "../lib/dom.js";
import { agent, count, moment, person, toolName, word } from "../lib/format.js";
import { indent, members } from "../lib/json.js";
import { link } from "../lib/route.js";
import { beforeAndAfter, textBlock } from "./code.js";
import { icon } from "./icons.js";
import { facts, notice } from "./layout.js";

/** @typedef {"allow" | "rewrite" | "deny" | "ask"} Tone */

/**
 * A verdict that is not known means deny.
 * @param {api.Verdict | undefined} verdict
 * @returns {Tone}
 */
export function tone(verdict) {
  const name = word(verdict);
  return name === "allow" || name === "rewrite" || name === "ask" ? name : "deny";
}

/** @param {api.Verdict | undefined} verdict */
export function verdictBadge(verdict) {
  return h("span", `badge ${tone(verdict)}`, icon(tone(verdict)), tone(verdict));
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
 */
export function argumentBlocks(json) {
  const all = members(json || "{}");
  if (!all) return textBlock("arguments", json ?? "");
  return all.length ? all.map((member) => textBlock(member.key, display(member))) : h("p", "muted", "No arguments.");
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
    Agent: agent(caller),
    "Sub-agent": call?.subagent,
    Tool: [toolName(call), call?.harness && h("span", "muted", ` in ${call.harness}`)],
    Workspace: workspace,
    Folder: call?.cwd !== workspace && call?.cwd,
    Branch: call?.git?.branch,
    Session: call?.sessionId && h("a", { href: link("decisions", { sessionId: call.sessionId }) }, call.sessionId),
  });
}

/** @param {api.Reason[]} reasons */
export function reasonList(reasons) {
  const items = reasons.map(({ rule, set, text, instead, action }) =>
    h(
      "li",
      "",
      text && h("p", "", text),
      instead && h("p", "muted", `Instead: ${instead}`),
      h(
        "p",
        "cluster",
        set && setBadge(set),
        ruleLink(rule),
        reasons.length > 1 && action && h("code", "muted small", action),
      ),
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
      h(
        "span",
        "muted",
        [channel, moment(time)].map((detail) => detail && ` · ${detail}`),
      ),
      text && h("blockquote", "", text),
    ),
  );
}
