// The Policy page: what is running, what failed to load, and a place to try calls.

import { call } from "../../lib/api.js";
import { every, hoursFromNow } from "../../lib/clock.js";
import { fill, h } from "../../lib/dom.js";
import { moment, plural } from "../../lib/format.js";
import { loader, notice, page } from "../../ui/layout.js";
import { playground } from "./playground.js";
import { ruleList } from "./rules.js";

/** @param {import("../../shell.js").Context} context */
export function policyPage({ params, signal }) {
  const summary = h("span", "", "Loading…");
  const trial = playground(signal);
  const problems = h("div", "stack");
  /** @type {api.PolicyServiceGetResponse} */
  let shown = {};

  /** @param {api.PolicyServiceGetResponse} policy */
  const describe = (policy) => {
    const { revision = "", loaded, rules = [], loadErrors = [], preset, observe } = policy;
    shown = policy;
    fill(
      summary,
      `${plural(rules.length, "rule")} · ${preset} preset · revision ${revision.slice(0, 12)} · loaded ${moment(loaded)}`,
    );
    fill(
      problems,
      loadErrors.length > 0 &&
        notice(
          "deny",
          h("strong", "", "The latest edit did not load. The policy before it still runs."),
          h("pre", "", loadErrors.join("\n")),
        ),
      observe && notice("ask", "Observe mode is on: verdicts are recorded, but not enforced."),
    );
  };
  const rules = loader(signal, async (loading) => {
    const [policy, stats] = await Promise.all([
      call("PolicyService/Get", {}, loading),
      call("DecisionService/Stats", { since: hoursFromNow(-7 * 24) }, loading),
    ]);
    describe(policy);
    return ruleList(policy.rules ?? [], stats.rules ?? {}, params.get("rule") ?? "", loading);
  });
  rules.load();

  // An author who saves a file sees the outcome here. A failed look is simply followed by the next.
  every(3, signal, async () => {
    const policy = await call("PolicyService/Get", {}, signal).catch(() => shown);
    if (policy.revision !== shown.revision) {
      rules.load();
      trial.judge();
    } else if (String(policy.loadErrors) !== String(shown.loadErrors)) {
      describe(policy);
    }
  });
  return page("Policy", summary, null, problems, h("div", "policy", rules.element, trial.element));
}
