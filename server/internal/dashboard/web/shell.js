// The frame around every page: navigation, the state of the connection, and who is signed in.

import { explain, signOut } from "./lib/api.js";
import { Approvals } from "./lib/approvals.js";
import { callForAttention } from "./lib/attention.js";
import { fill, h } from "./lib/dom.js";
import { count, person, word } from "./lib/format.js";
import { onKeys } from "./lib/keys.js";
import { route } from "./lib/route.js";
import { decisionsPage } from "./pages/decisions/page.js";
import { grantsPage } from "./pages/grants.js";
import { inboxPage } from "./pages/inbox/page.js";
import { policyPage } from "./pages/policy/page.js";
import { reportPage } from "./pages/report.js";
import { suggestionsPage } from "./pages/suggestions.js";
import { icon } from "./ui/icons.js";
import { toast, toasts } from "./ui/overlay.js";
import { preferences, showShortcuts } from "./ui/preferences.js";

/**
 * What a page is given. Its signal aborts when the person leaves it.
 * @typedef {{params: URLSearchParams, signal: AbortSignal, me: api.Token, approvals: Approvals}} Context
 */

/** @type {{name: import("./ui/icons.js").IconName, label: string, render(context: Context): Node, answers?: true}[]} */
const PAGES = [
  { name: "inbox", label: "Inbox", render: inboxPage, answers: true },
  { name: "decisions", label: "Decisions", render: decisionsPage },
  { name: "policy", label: "Policy", render: policyPage },
  { name: "grants", label: "Grants", render: grantsPage, answers: true },
  { name: "suggestions", label: "Suggestions", render: suggestionsPage },
  { name: "report", label: "Report", render: reportPage },
];

/**
 * Fills the document for a person who is signed in, until the signal aborts.
 * @param {api.Token} me
 * @param {string} version
 * @param {string} problem Why a sign-in link did not work, if one did not.
 * @param {AbortSignal} signal
 */
export function shell(me, version, problem, signal) {
  const answers = me.role === "ROLE_APPROVER" || me.role === "ROLE_ADMIN";
  const pages = PAGES.filter((page) => answers || !page.answers);
  const approvals = new Approvals();
  const waiting = h("span", "count");
  const links = pages.map(({ name, label }) =>
    h("a", { href: `#/${name}` }, icon(name), h("span", "label", label), name === "inbox" && waiting),
  );
  const main = h("main", { tabindex: -1 });
  const offline = h("div", { class: "offline", role: "status" });

  fill(
    document.body,
    h("button", { class: "skip button", type: "button", onclick: () => main.focus() }, "Skip to the page"),
    h(
      "div",
      "shell",
      h("div", "brand", h("img", { src: "icon.svg", alt: "" }), h("span", { title: version }, "sayso")),
      h("nav", { "aria-label": "Pages" }, links),
      account(me),
      main,
    ),
    offline,
    toasts,
  );
  if (problem) toast(problem, "deny");

  let visit = new AbortController();
  const show = () => {
    const { name, params } = route();
    const index = Math.max(
      0,
      pages.findIndex((page) => page.name === name),
    );
    for (const [i, link] of links.entries()) link.ariaCurrent = i === index ? "page" : null;
    for (const dialog of document.querySelectorAll("dialog")) dialog.remove();
    visit.abort();
    visit = new AbortController();
    fill(main, pages[index].render({ params, signal: AbortSignal.any([signal, visit.signal]), me, approvals }));
    main.scrollTop = 0;
    main.focus({ preventScroll: true });
  };
  addEventListener("hashchange", show, { signal });
  onKeys(signal, {
    "?": showShortcuts,
    ...Object.fromEntries(links.map((link, i) => [i + 1, () => link.click()])),
  });

  if (answers) {
    approvals.subscribe(signal, () => {
      fill(waiting, approvals.open.size > 0 && count(approvals.open.size));
      fill(offline, approvals.problem && `Reconnecting. ${approvals.problem}`);
    });
    callForAttention(approvals, signal);
  }
  show();
}

/** @param {api.Token} me */
function account(me) {
  const name = person(me.caller);
  const leave = () =>
    signOut().then(
      () => location.reload(),
      (error) => toast(explain(error), "deny"),
    );
  return h(
    "div",
    "account",
    h("div", "preferences", preferences()),
    h(
      "div",
      "me",
      h("span", { class: "avatar", "aria-hidden": "true" }, [...name][0]),
      h(
        "div",
        "who",
        h("strong", "clip", name),
        h("span", "clip", [word(me.role), ...(me.caller?.groups ?? [])].join(" · ")),
      ),
      h(
        "button",
        { class: "tool", type: "button", title: "Sign out", "aria-label": "Sign out", onclick: leave },
        icon("leave"),
      ),
    ),
  );
}
