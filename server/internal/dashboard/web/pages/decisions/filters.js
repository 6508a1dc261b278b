// The form that picks decisions. Its fields are named as in the API's filter, and so are the page's parameters.

import { h } from "../../lib/dom.js";
import { word } from "../../lib/format.js";
import { button, field, input, searchBox, select } from "../../ui/controls.js";

const TYPING_MS = 250;

/** @type {api.Verdict[]} */
const VERDICTS = ["VERDICT_ALLOW", "VERDICT_REWRITE", "VERDICT_DENY", "VERDICT_ASK"];
/** @type {api.Phase[]} */
const PHASES = ["PHASE_CALL", "PHASE_RESULT"];
/** @type {api.DecidedBy[]} */
const DECIDERS = [
  "DECIDED_BY_RULE",
  "DECIDED_BY_PERSON",
  "DECIDED_BY_GRANT",
  "DECIDED_BY_TIMEOUT",
  "DECIDED_BY_CANCELLED",
  "DECIDED_BY_WAITING",
  "DECIDED_BY_ERROR",
  "DECIDED_BY_NO_APPROVER",
  "DECIDED_BY_LIMIT",
  "DECIDED_BY_SESSION",
];

/**
 * @param {URLSearchParams} params
 * @param {AbortSignal} signal
 * @param {() => void} changed
 */
export function filters(params, signal, changed) {
  /** @type {(name: keyof api.DecisionFilter, any: string, values: string[]) => HTMLElement} */
  const choice = (name, any, values) =>
    select({ name, "aria-label": any }, [["", any], ...values.map((value) => [value, word(value)])], params.get(name));
  /** @type {(name: keyof api.DecisionFilter, label: string, type?: string) => HTMLElement} */
  const text = (name, label, type = "text") => field(label, input({ name, type, value: params.get(name) ?? "" }));

  const more = h(
    "div",
    "field-grid",
    text("agent", "Agent"),
    text("user", "User"),
    text("sessionId", "Session"),
    text("tool", "Tool"),
    text("rule", "Rule"),
    field("Calls or results", choice("phase", "Both", PHASES)),
    text("since", "From", "datetime-local"),
    text("until", "Until", "datetime-local"),
  );
  const expand = (/** @type {boolean} */ open) => {
    more.hidden = !open;
    toggle.ariaExpanded = String(open);
  };
  const toggle = button("More", () => expand(Boolean(more.hidden)));
  const clear = button(
    "Clear",
    () => {
      for (const control of element.elements) if (control.hasAttribute("name")) Object.assign(control, { value: "" });
      apply();
    },
    "quiet",
  );

  let timer = 0;
  const apply = () => {
    clearTimeout(timer);
    clear.hidden = Object.keys(values()).length === 0;
    if (!signal.aborted) changed();
  };
  const element = h(
    "form",
    {
      class: "toolbar",
      role: "search",
      oninput: () => {
        clearTimeout(timer);
        timer = setTimeout(apply, TYPING_MS);
      },
      onsubmit: (event) => event.preventDefault(),
    },
    searchBox(signal, "Search decisions", { name: "search", value: params.get("search") ?? "" }),
    choice("verdict", "Any verdict", VERDICTS),
    choice("decidedBy", "Any decider", DECIDERS),
    toggle,
    clear,
    more,
  );

  /** @returns {Record<string, string>} */
  const values = () =>
    Object.fromEntries(
      [...new FormData(element)].map(([name, value]) => [name, String(value).trim()]).filter(([, value]) => value),
    );
  /** @returns {api.DecisionFilter} */
  const filter = () => {
    const { since, until, ...rest } = values();
    return {
      ...rest,
      since: since ? new Date(since).toISOString() : undefined,
      until: until ? new Date(until).toISOString() : undefined,
    };
  };
  expand(Object.keys(values()).some((name) => more.querySelector(`[name=${name}]`)));
  clear.hidden = Object.keys(values()).length === 0;
  return { element, params: values, filter };
}
