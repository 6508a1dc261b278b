// The Suggestions page: rules drawn from people's answers, to copy into the policy folder. Nothing here applies one.

import { call } from "../lib/api.js";
import { hoursFromNow } from "../lib/clock.js";
import { download, h } from "../lib/dom.js";
import { count, int, moment, person, plural } from "../lib/format.js";
import { link } from "../lib/route.js";
import { ruleLink, setBadge, verdictBadge } from "../ui/call.js";
import { regoBlock } from "../ui/code.js";
import { button, period } from "../ui/controls.js";
import { coverageNotice } from "../ui/coverage.js";
import { icon } from "../ui/icons.js";
import { empty, loader, notice, page, panel, section, table } from "../ui/layout.js";

/** @param {import("../shell.js").Context} context */
export function suggestionsPage({ signal }) {
  let hours = 720;
  const content = loader(signal, async (loading) => {
    const {
      suggestions = [],
      withheld = [],
      coverage,
    } = await call("PolicyService/Suggest", { since: hoursFromNow(-hours) }, loading);
    const none = empty(
      "suggestions",
      "Nothing to suggest yet",
      "Once people have given the same answer three times, a rule for it appears here.",
    );
    const kept = withheld.map(({ title, answers, cause }) => [
      h("p", { class: "mono two-lines", title }, title),
      count(answers),
      h("p", "sentence", cause),
    ]);
    return [
      coverageNotice(coverage),
      suggestions.length > 0 ? suggestions.map(suggestion) : h("section", "panel", none),
      kept.length > 0 &&
        panel("Left with people", "Asked often, but no rule is suggested", table(["Call", "Answers", "Why"], kept)),
    ];
  });
  content.element.classList.add("study");
  content.load();
  const choosePeriod = period([168, 720, 2160], hours, (chosen) => {
    hours = chosen;
    content.load();
  });
  return page(
    "Suggestions",
    "Rules that would spare people a repeated question. Put one in your policy folder to adopt it.",
    choosePeriod,
    content.element,
  );
}

/** @param {api.Suggestion} suggested */
function suggestion({ rule, set, description, approvals, rejections, people = [], examples = [], files = [], replay }) {
  const [source, ...tests] = files.map(({ name = "rule.rego", source = "" }) =>
    regoBlock(
      name,
      source,
      button([icon("download"), "Download"], () => download(name, [source]), "quiet small"),
    ),
  );
  const answers = [
    int(approvals) > 0 && `Approved ${plural(approvals, "time")}`,
    int(rejections) > 0 && `Rejected ${plural(rejections, "time")}`,
  ];
  return h(
    "section",
    "panel suggestion",
    h("header", "", h("div", "cluster", setBadge(set), h("h2", "", description)), h("span", "aside mono", rule)),
    h(
      "div",
      "stack",
      section(
        "Evidence",
        h("p", "", `${answers.filter(Boolean).join(", ")} by ${people.join(", ")}.`),
        exampleList(examples),
      ),
      replay && section("Replayed against the record", replayed(replay)),
    ),
    h(
      "div",
      "stack",
      source,
      tests.length > 0 && h("details", "fold", h("summary", "", "Its tests"), h("div", "stack", tests)),
    ),
  );
}

/** @param {api.Example[]} examples */
function exampleList(examples) {
  const items = examples.map(({ decisionId, title, time, answer }) =>
    h(
      "li",
      "",
      h("a", { class: "mono clip", href: link("decisions", { id: decisionId }) }, title),
      h("span", "muted small", [person(answer?.by), moment(time)].filter(Boolean).join(" · ")),
      answer?.text && h("blockquote", "", answer.text),
    ),
  );
  return h("ul", "examples", items);
}

/** @param {api.Replay} replay */
function replayed({
  looser,
  stricter,
  changed,
  unchanged,
  inexact,
  questionsSaved,
  questionsAdded,
  rejectedNowAllowed,
  changes = [],
}) {
  const tally = {
    "questions saved": questionsSaved,
    "questions added": questionsAdded,
    looser,
    stricter,
    "rewritten otherwise": changed,
    unchanged,
    "masked or cut, so not judged": inexact,
  };
  return [
    int(rejectedNowAllowed) > 0 &&
      notice("deny", `It would allow ${plural(rejectedNowAllowed, "call")} that a person rejected.`),
    h(
      "ul",
      "tally",
      Object.entries(tally).map(
        ([label, value]) => int(value) > 0 && h("li", "", h("strong", "", count(value)), ` ${label}`),
      ),
    ),
    changes.map(({ rule, before, after, count: calls, examples = [] }) =>
      h(
        "details",
        "fold",
        h("summary", "", verdictBadge(before), icon("arrow"), verdictBadge(after), plural(calls, "call")),
        h("div", "stack", ruleLink(rule), exampleList(examples)),
      ),
    ),
  ];
}
