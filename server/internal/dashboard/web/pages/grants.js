// The Grants page: the standing yeses, and the way to end them.

import { call, explain } from "../lib/api.js";
import { secondsUntil } from "../lib/clock.js";
import { fill, h } from "../lib/dom.js";
import { agent, count, duration, moment, person } from "../lib/format.js";
import { link } from "../lib/route.js";
import { ruleLink } from "../ui/call.js";
import { button } from "../ui/controls.js";
import { empty, loader, page, table } from "../ui/layout.js";
import { toast } from "../ui/overlay.js";

/** @param {import("../shell.js").Context} context */
export function grantsPage({ signal }) {
  const list = loader(signal, async (loading) => {
    /** @type {api.Grant[]} */
    const all = [];
    let next = "";
    do {
      const { grants = [], nextPage = "" } = await call("ApprovalService/ListGrants", { page: next }, loading);
      all.push(...grants);
      next = nextPage;
    } while (next);
    all.sort((a, b) => Date.parse(b.created ?? "") - Date.parse(a.created ?? ""));
    const content =
      all.length > 0
        ? table(["Covers", "Agent", "Given by", "Ends", "Uses", ""], all.map(row))
        : empty(
            "grants",
            "No grants are in force",
            "Choose Grant on an approval, and calls like it will not be asked about again.",
          );
    return h("section", "panel flush grants", content);
  });
  list.load();
  return page(
    "Grants",
    "Standing yeses, each for one agent in one workspace. None beats a deny.",
    button("Refresh", list.load),
    list.element,
  );
}

/** @param {api.Grant} grant */
function row({
  id,
  description,
  width,
  rules = [],
  agent: grantee,
  workspace,
  sessionId,
  grantedBy = [],
  created,
  until,
  uses,
}) {
  // A revoked grant keeps its row, so that the next one does not slide under the pointer.
  const revoke = async () => {
    try {
      await call("ApprovalService/RevokeGrant", { id });
      const done = h("span", { class: "badge deny", tabindex: -1 }, "revoked");
      fill(action, done);
      done.focus();
    } catch (error) {
      toast(explain(error), "deny");
    }
  };
  const action = h("span", "", button("Revoke", revoke, "danger small"));
  const session = sessionId && h("a", { href: link("decisions", { sessionId }) }, "With its session");
  return [
    [
      h("p", "mono", description),
      h(
        "p",
        "cluster",
        h("span", "badge", width === "GRANT_WIDTH_PATTERN" ? "pattern" : "exact call"),
        rules.map(ruleLink),
      ),
    ],
    [h("p", "", agent(grantee)), h("p", "muted small", workspace)],
    [h("p", "", grantedBy.map(person).join(", ")), h("p", "muted small", moment(created))],
    until
      ? [h("p", "", `In ${duration(secondsUntil(until))}`), h("p", "muted small", session || moment(until))]
      : session || "When revoked",
    count(uses),
    action,
  ];
}
