import { fill, h } from "../../lib/dom.js";
import { count, int } from "../../lib/format.js";
import { onKeys } from "../../lib/keys.js";
import { link } from "../../lib/route.js";
import { setBadge } from "../../ui/call.js";
import { regoBlock } from "../../ui/code.js";
import { searchBox, select } from "../../ui/controls.js";
import { empty } from "../../ui/layout.js";

/**
 * The rules, a team's own first and then the busiest. Definitions that share an id and a set are one entry.
 * @param {api.Rule[]} rules
 * @param {Record<string, string>} hits
 * @param {string} wanted The id of a rule to show at once.
 * @param {AbortSignal} signal
 */
export function ruleList(rules, hits, wanted, signal) {
  /** @type {Map<string, api.Rule[]>} */
  const groups = new Map();
  for (const rule of rules) {
    const key = `${rule.id} ${rule.set}`;
    groups.set(key, [...(groups.get(key) ?? []), rule]);
  }
  const entries = [...groups.values()]
    .map((definitions) => {
      const { id = "", set = "", shipped } = definitions[0];
      const text = [id, ...definitions.map(({ source }) => source)].join("\n").toLowerCase();
      return { id, set, shipped, text, hits: int(hits[id]), element: entry(definitions, int(hits[id]), id === wanted) };
    })
    .sort(
      (a, b) => Number(Boolean(a.shipped)) - Number(Boolean(b.shipped)) || b.hits - a.hits || a.id.localeCompare(b.id),
    );

  const list = h("div", "rules");
  let search = wanted;
  const sets = [...new Set(entries.map(({ set }) => set))].sort().map((set) => [set, set.replace("_", " ")]);
  const chosenSet = select({ "aria-label": "Set", onchange: () => draw() }, [["", "Every set"], ...sets]);
  const draw = () => {
    const found = entries.filter(
      ({ text, set }) => text.includes(search.trim().toLowerCase()) && [set, ""].includes(chosenSet.value),
    );
    fill(
      list,
      found.length > 0
        ? found.map(({ element }) => element)
        : empty("search", "No rule matches", "The search covers ids and Rego."),
    );
  };
  /** @param {1 | -1} direction */
  const step = (direction) => {
    const summaries = [...list.querySelectorAll("summary")];
    summaries[summaries.findIndex((summary) => summary.matches(":focus")) + direction]?.focus();
  };
  onKeys(signal, { j: () => step(1), k: () => step(-1) });
  draw();

  const box = searchBox(signal, "Search rules", {
    value: wanted,
    oninput: (event) => {
      search = event.target.value;
      draw();
    },
  });
  return h(
    "section",
    "panel flush",
    h("div", "toolbar", box, chosenSet),
    h("div", "toolbar slim muted small", h("span", "", "Rule"), h("span", "", "Hits in 7 days")),
    list,
  );
}

/**
 * @param {api.Rule[]} definitions
 * @param {number} hits
 * @param {boolean} open
 */
function entry(definitions, hits, open) {
  const { id, set, shipped } = definitions[0];
  const body = h("div", "stack");
  const ontoggle = () =>
    fill(
      body,
      definitions.map(({ file, line, source = "" }) => regoBlock(`${file}:${line}`, source)),
      h("a", { href: link("decisions", { rule: id }) }, "Its decisions"),
    );
  return h(
    "details",
    { open, ontoggle },
    h(
      "summary",
      "",
      setBadge(set),
      h("span", "mono clip", id),
      !shipped && h("span", "badge accent", "yours"),
      h("span", hits ? "hits" : "hits muted", count(hits)),
    ),
    body,
  );
}
