// The Report page: what the policy costs people and agents, and whether its refusals teach.

import { call } from "../lib/api.js";
import { hoursFromNow } from "../lib/clock.js";
import { h } from "../lib/dom.js";
import { count, duration, int, percent, plural } from "../lib/format.js";
import { ruleLink } from "../ui/call.js";
import { legend, shares } from "../ui/charts.js";
import { period } from "../ui/controls.js";
import { coverageNotice } from "../ui/coverage.js";
import { empty, figure, loader, page, panel, table } from "../ui/layout.js";

/** @param {import("../shell.js").Context} context */
export function reportPage({ signal }) {
  let hours = 168;
  const content = loader(signal, async (loading) =>
    report(await call("DecisionService/Report", { since: hoursFromNow(-hours) }, loading)),
  );
  content.element.classList.add("study");
  content.load();
  const choosePeriod = period([24, 168, 720], hours, (chosen) => {
    hours = chosen;
    content.load();
  });
  return page("Report", "How often people are interrupted, and whether refusals teach.", choosePeriod, content.element);
}

/** @param {api.ReportResponse} response */
function report({
  coverage,
  calls,
  withoutPerson,
  waited,
  medianWait,
  p90Wait,
  questions = [],
  silentRules = [],
  denies = [],
}) {
  if (int(calls) === 0)
    return h(
      "section",
      "panel",
      empty("report", "No calls in this period", "The figures appear once agents have used some tools."),
    );
  return [
    coverageNotice(coverage),
    h(
      "div",
      "figures",
      figure(
        "Settled without a person",
        percent(withoutPerson, calls),
        `${count(withoutPerson)} of ${plural(calls, "call")}`,
      ),
      figure("Questions", count(int(calls) - int(withoutPerson)), "calls left to people"),
      figure("Agents waited", duration(waited), "for people, in all"),
      figure("Median wait", duration(medianWait), `nine in ten within ${duration(p90Wait)}`),
    ),
    panel(
      "Most asked questions",
      h("a", { href: "#/suggestions" }, "Turn them into rules"),
      questions.length > 0
        ? table(["Call", "Asked", "Approved", "Rejected", "Waited"], questions.map(question))
        : h("p", "muted", "Nobody was asked."),
    ),
    panel(
      "Do refusals teach?",
      legend(nextSteps(denies)),
      denies.length > 0
        ? table(["Deny rule", "Denied", "Next call allowed", "Same wall again", ""], denies.map(denyEffect))
        : h("p", "muted", "No rule denied a call."),
    ),
    panel(
      "Rules that never fired",
      plural(silentRules.length, "rule"),
      silentRules.length > 0 ? h("div", "silent", silentRules.map(ruleLink)) : h("p", "muted", "Every rule fired."),
    ),
  ];
}

/** @param {api.Question} asked */
function question({ title, rules = [], asked, approved, rejected, waited }) {
  return [
    [h("p", { class: "mono two-lines", title }, title), h("p", "cluster", rules.map(ruleLink))],
    count(asked),
    count(approved),
    count(rejected),
    duration(waited),
  ];
}

/** @param {api.DenyEffect} effect */
function denyEffect(effect) {
  const { rule, denied, nextAllowed, sameWall } = effect;
  return [
    ruleLink(rule),
    count(denied),
    percent(nextAllowed, denied),
    percent(sameWall, denied),
    shares(nextSteps([effect])),
  ];
}

/**
 * What agents did after these denies.
 * @param {api.DenyEffect[]} effects
 */
function nextSteps(effects) {
  /** @param {"denied" | "nextAllowed" | "sameWall" | "noNext"} name */
  const total = (name) => effects.reduce((sum, effect) => sum + int(effect[name]), 0);
  return [
    { tone: "allow", label: "allowed next", value: total("nextAllowed") },
    { tone: "deny", label: "same wall", value: total("sameWall") },
    {
      tone: "ask",
      label: "stopped otherwise",
      value: total("denied") - total("nextAllowed") - total("sameWall") - total("noNext"),
    },
    { tone: "", label: "no next call", value: total("noNext") },
  ];
}
