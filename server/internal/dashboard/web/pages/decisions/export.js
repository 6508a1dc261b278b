// Saves every decision that the filter picks, oldest first.

import { call, explain } from "../../lib/api.js";
import { download, fill } from "../../lib/dom.js";
import { count, person, plural, toolName, word } from "../../lib/format.js";
import { spellOut } from "../../lib/invisible.js";
import { button } from "../../ui/controls.js";
import { icon } from "../../ui/icons.js";
import { toast } from "../../ui/overlay.js";

/** @type {Record<string, (decision: api.Decision) => string | null | undefined>} */
const COLUMNS = {
  time: (d) => d.time,
  id: (d) => d.id,
  phase: (d) => word(d.phase),
  verdict: (d) => word(d.verdict),
  decided_by: (d) => word(d.decidedBy),
  enforced: (d) => String(Boolean(d.enforced)),
  agent: (d) => d.caller?.name,
  user: (d) => d.caller?.user,
  session: (d) => d.call?.sessionId,
  tool: (d) => toolName(d.call),
  title: (d) => d.title,
  rules: (d) => d.reasons?.map(({ rule }) => rule).join(" "),
  answered_by: (d) => d.answers?.map(({ by }) => person(by)).join(" "),
  message: (d) => d.message,
};

/** @typedef {{label: string, extension: string, head: string, line(decision: api.Decision): string}} Format */

/** @type {Format[]} */
const FORMATS = [
  { label: "JSON Lines", extension: "jsonl", head: "", line: (decision) => `${JSON.stringify(decision)}\n` },
  {
    label: "CSV",
    extension: "csv",
    // Without the byte order mark, Excel does not read the file as UTF-8.
    head: `\uFEFF${Object.keys(COLUMNS)}\r\n`,
    line: (decision) => `${Object.values(COLUMNS).map((column) => cell(column(decision) ?? ""))}\r\n`,
  },
];

/**
 * A spreadsheet would run text that starts like a formula, so that gets an apostrophe.
 * @param {string} text
 */
function cell(text) {
  const inert = spellOut(text).replace(/^(?=\s*[=+\-@＝＋－＠]|[\t\n])/, "'");
  return `"${inert.replaceAll('"', '""')}"`;
}

/**
 * @param {() => api.DecisionFilter} filter
 * @param {AbortSignal} signal
 */
export function exportButtons(filter, signal) {
  return FORMATS.map((format) => {
    const label = () => [icon("download"), format.label];
    /** @type {AbortController | undefined} */
    let running;
    const toggle = async () => {
      if (running) return running.abort();
      running = new AbortController();
      const stop = AbortSignal.any([signal, running.signal]);
      try {
        await save(format, filter(), stop, (saved) => fill(element, `Cancel (${count(saved)} read)`));
      } catch (error) {
        toast(`Nothing was exported. ${stop.aborted ? "" : explain(error)}`, "deny");
      }
      running = undefined;
      fill(element, label());
    };
    const element = button(label(), toggle, `quiet small export-${format.extension}`);
    return element;
  });
}

/**
 * Each page becomes a blob, which the browser may keep on disk.
 * @param {Format} format
 * @param {api.DecisionFilter} filter
 * @param {AbortSignal} signal
 * @param {(saved: number) => void} progress
 */
async function save({ extension, head, line }, filter, signal, progress) {
  const parts = [new Blob([head])];
  let saved = 0;
  let page = "";
  do {
    progress(saved);
    const { decisions = [], nextPage = "" } = await call(
      "DecisionService/List",
      { filter, page, limit: 1000, oldestFirst: true },
      signal,
    );
    parts.push(new Blob([decisions.map(line).join("")]));
    saved += decisions.length;
    page = nextPage;
  } while (page);
  download(`sayso-decisions.${extension}`, parts);
  toast(`Exported ${plural(saved, "decision")}.`);
}
