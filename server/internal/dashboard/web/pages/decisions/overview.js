// The charts above the list.

import { call } from "../../lib/api.js";
import { hoursFromNow } from "../../lib/clock.js";
import { h } from "../../lib/dom.js";
import { duration, int, moment, plural } from "../../lib/format.js";
import { link } from "../../lib/route.js";
import { columns, legend, ranking } from "../../ui/charts.js";
import { panel } from "../../ui/layout.js";

/**
 * @param {number} hours
 * @param {AbortSignal} signal
 */
export async function overview(hours, signal) {
  const {
    total,
    buckets = [],
    rules = {},
    waits = [],
  } = await call("DecisionService/Stats", { since: hoursFromNow(-hours) }, signal);
  return [verdictsOverTime(total ?? {}, buckets), busiestRules(rules), timeToAnswer(waits)];
}

/** @param {api.Counts} counts */
function segments({ allowed, rewritten, denied, prompted }) {
  return [
    { tone: "allow", label: "allowed", value: int(allowed) },
    { tone: "rewrite", label: "rewritten", value: int(rewritten) },
    { tone: "ask", label: "prompted", value: int(prompted) },
    { tone: "deny", label: "denied", value: int(denied) },
  ];
}

/**
 * @param {api.Counts} total
 * @param {api.Counts[]} buckets
 */
function verdictsOverTime(total, buckets) {
  const data = buckets.map((bucket) => ({
    label: moment(bucket.start).replace(/(:\d\d):00$/, "$1"),
    segments: segments(bucket),
  }));
  const axis = [data[0]?.label ?? "", data[data.length >> 1]?.label ?? "", "now"];
  const all = segments(total).reduce((sum, { value }) => sum + value, 0);
  return panel(
    "Verdicts",
    `${plural(all, "decision")}, all agents`,
    columns("Verdicts over time", data, axis),
    legend(segments(total)),
  );
}

/** @param {Record<string, string>} rules */
function busiestRules(rules) {
  const top = Object.entries(rules)
    .sort(([a, m], [b, n]) => int(n) - int(m) || a.localeCompare(b))
    .slice(0, 5)
    .map(([rule, hits]) => ({
      label: h("a", { class: "mono", href: link("decisions", { rule }) }, rule),
      value: int(hits),
    }));
  return panel("Busiest rules", "", top.length > 0 ? ranking(top) : h("p", "muted", "No rule fired in this period."));
}

/** @param {api.WaitBucket[]} waits */
function timeToAnswer(waits) {
  const axis = waits.map(({ upTo }) => (upTo ? duration(upTo) : "more"));
  const data = waits.map(({ upTo, count }, i) => ({
    label: upTo ? `Up to ${axis[i]}` : "Longer",
    segments: [{ tone: "accent", label: "answers", value: int(count) }],
  }));
  const answers = waits.reduce((sum, { count }) => sum + int(count), 0);
  const summary = data.map(({ label, segments }) => `${label}: ${segments[0].value}`).join(", ");
  return panel(
    "Time to answer",
    plural(answers, "answer"),
    answers > 0 ? columns(summary, data, axis) : h("p", "muted", "Nobody answered in this period."),
  );
}
