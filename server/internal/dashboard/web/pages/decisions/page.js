// The Decisions page: charts, filters, and the record as it is written.

import { every } from "../../lib/clock.js";
import { h } from "../../lib/dom.js";
import { onKeys } from "../../lib/keys.js";
import { remember } from "../../lib/route.js";
import { period } from "../../ui/controls.js";
import { loader, page } from "../../ui/layout.js";
import { showDecision } from "./detail.js";
import { exportButtons } from "./export.js";
import { Feed } from "./feed.js";
import { filters } from "./filters.js";
import { overview } from "./overview.js";

/** @param {import("../../shell.js").Context} context */
export function decisionsPage({ params, signal }) {
  let hours = 24;
  const charts = loader(signal, (loading) => overview(hours, loading));
  const form = filters(params, signal, () => {
    remember("decisions", form.params());
    feed.start(form.filter());
  });
  /** @param {string} id */
  const open = (id) => {
    remember("decisions", { ...form.params(), id });
    showDecision(id, signal).addEventListener("close", () => signal.aborted || remember("decisions", form.params()));
  };
  const feed = new Feed(signal, open);

  charts.load();
  feed.start(form.filter());
  every(10, signal, () => charts.element.matches(":focus-within") || charts.load());
  onKeys(signal, { j: () => feed.step(1), k: () => feed.step(-1) });
  const linked = params.get("id");
  if (linked) queueMicrotask(() => open(linked));

  charts.element.classList.add("charts");
  const choosePeriod = period([1, 24, 168, 720], hours, (chosen) => {
    hours = chosen;
    charts.load();
  });
  return page(
    "Decisions",
    "Every verdict, who gave it and why.",
    choosePeriod,
    charts.element,
    h(
      "section",
      "panel flush",
      form.element,
      h("div", "toolbar slim", feed.status, h("div", "cluster", exportButtons(form.filter, signal))),
      feed.element,
    ),
  );
}
