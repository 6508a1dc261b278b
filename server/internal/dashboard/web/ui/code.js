// Code as it is shown. Long lines wrap and nothing folds, so that no part of a call can hide.

import { h } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { button } from "./controls.js";
import { icon } from "./icons.js";
import { toast } from "./overlay.js";

/** @import {Child} from "../lib/dom.js" */

const REGO =
  /(#.*|"[^"\\\n]*(?:\\.[^"\\\n]*)*"|`[^`]*`|\b(?:package|import|contains|if|not|some|every|in|with|as|else|default|true|false|null)\b)/;

/** From this many lines on, a block says how many it has, since its end may lie out of sight. */
const LONG = 12;
/** Beyond this many lines, numbering them would make the page slow. */
const MAX_NUMBERED = 3000;

/**
 * @param {string} label
 * @param {Child} aside
 * @param {Child} content
 */
function block(label, aside, content) {
  return h(
    "figure",
    "code",
    h("figcaption", "", h("span", "", label), h("span", "cluster", aside)),
    h("pre", "", content),
  );
}

/**
 * Several lines are numbered, so that a line of its own cannot pass for the wrapped end of the one before.
 * @param {string} label
 * @param {string} text
 */
export function textBlock(label, text) {
  const lines = text.split(/(?<=\n)/);
  const numbered = lines.length > 1 && lines.length <= MAX_NUMBERED;
  const content = numbered
    ? lines.map((line) => h("span", { class: "numbered", "--digits": String(lines.length).length }, line))
    : text;
  return block(label, lines.length >= LONG && plural(lines.length, "line"), content || nothing());
}

function nothing() {
  return h("span", "muted", "(empty)");
}

/**
 * @param {string} label
 * @param {string} source
 * @param {Child} tools
 */
export function regoBlock(label, source, tools = null) {
  const kind = (/** @type {string} */ token) =>
    token[0] === "#" ? "comment" : /["`]/.test(token[0]) ? "string" : "keyword";
  const tokens = source
    .trimEnd()
    .split(REGO)
    .map((token, i) => (i % 2 ? h("span", kind(token), token) : token));
  return block(label, [copyButton(source), tools], tokens);
}

/** @param {string} text */
function copyButton(text) {
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      toast("Copied.");
    } catch {
      toast("The browser does not let this page copy. Select the text instead.", "deny");
    }
  };
  return button([icon("copy"), "Copy"], copy, "quiet small");
}

/** @param {string} diff A unified diff. */
export function diffBlock(diff) {
  const lines = diff.replace(/\n$/, "").split("\n");
  // A file's header is a pair of lines. Alone, "--- x" is a removed line.
  const opensFile = (/** @type {number} */ i) => lines[i]?.startsWith("--- ") && lines[i + 1]?.startsWith("+++ ");
  const kinds = lines.map((line, i) =>
    opensFile(i) || opensFile(i - 1) ? "hunk" : { "+": "added", "-": "removed", "@": "hunk" }[line[0]],
  );
  const total = (/** @type {string} */ kind) => kinds.filter((each) => each === kind).length;
  return block(
    "diff",
    [h("span", "tinted allow", `+${total("added")}`), h("span", "tinted deny", `−${total("removed")}`)],
    lines.map((line, i) => h("span", `line ${kinds[i] ?? ""}`, line || " ")),
  );
}

/**
 * Shows two texts, with the words between their common start and their common end marked.
 * @param {string} label
 * @param {string} before
 * @param {string} after
 */
export function beforeAndAfter(label, before, after) {
  const [old, fresh] = [before, after].map((text) => text.match(/\s+|\S+/g) ?? []);
  const shorter = Math.min(old.length, fresh.length);
  let start = 0;
  while (start < shorter && old[start] === fresh[start]) start++;
  let end = 0;
  while (end < shorter - start && old.at(-1 - end) === fresh.at(-1 - end)) end++;
  /** @type {(words: string[], tag: "del" | "ins") => Child} */
  const marked = (words, tag) =>
    words.length > 0 && [
      words.slice(0, start).join(""),
      h(tag, "", words.slice(start, words.length - end).join("")),
      words.slice(words.length - end).join(""),
    ];
  return h(
    "div",
    "comparison",
    block(`${label}, before`, null, marked(old, "del") || nothing()),
    block(`${label}, after`, null, marked(fresh, "ins") || nothing()),
  );
}
