// The Inbox: the queue on one side, one card on the other.
//
// Only the card in front can be answered, and only the person changes which card that is, by choosing or by
// answering. The exceptions are a card that arrives in an empty inbox, and a settled one that gives way while the tab
// is hidden. See guard.js for the rest.

import { call, explain } from "../../lib/api.js";
import { isOpen } from "../../lib/approvals.js";
import { every } from "../../lib/clock.js";
import { fill, h } from "../../lib/dom.js";
import { count } from "../../lib/format.js";
import { onKeys } from "../../lib/keys.js";
import { remember } from "../../lib/route.js";
import { button, searchBox } from "../../ui/controls.js";
import { icon } from "../../ui/icons.js";
import { empty } from "../../ui/layout.js";
import { toast } from "../../ui/overlay.js";
import { Card } from "./card.js";
import { Guard } from "./guard.js";
import { Queue } from "./queue.js";

/** @import {Approval} from "../../lib/approvals.js" */

/** @param {import("../../shell.js").Context} context */
export function inboxPage({ params, signal, me, approvals }) {
  const queue = new Queue(choose);
  const stage = h("div", "stage");
  const waiting = h("span", { class: "muted", role: "status" });
  const back = button([icon("back"), "Inbox"], () => root.classList.remove("reading"), "quiet back");
  const root = h(
    "div",
    "inbox",
    h(
      "div",
      "side",
      h("header", "", h("h1", "", "Inbox"), waiting),
      searchBox(signal, "Filter by call, agent or rule", { oninput: (event) => queue.filter(event.target.value) }),
      queue.element,
    ),
    h("div", "front", back, stage),
  );
  const guard = new Guard(root, signal);
  /** @type {Card | undefined} */
  let card;
  /** The approval that a link names. No other is shown in its place, since the person expects that one. */
  let linked = params.get("id");

  /** @param {Approval | undefined} approval */
  function show(approval) {
    if (approval && approval.id === card?.id) return;
    card?.close();
    card = approval && new Card(approval, { me, approvals, guard, answered });
    queue.select(approval?.id);
    fill(stage, card?.element ?? (approvals.synced && nothing()));
    if (!card) root.classList.remove("reading");
    // Unless the person is elsewhere on the page, the arrow keys scroll the card.
    queueMicrotask(() => document.activeElement?.matches("body, main") && card?.focus());
  }

  function nothing() {
    return approvals.open.size > 0
      ? empty("inbox", "Pick an approval", "Choose one from the list, or press J.")
      : empty(
          "allow",
          "Nothing is waiting for you",
          "When the rules leave a call to a person, it appears here at once.",
        );
  }

  /** @param {Approval | undefined} approval */
  function choose(approval) {
    if (!approval) return;
    linked = null;
    show(approval);
    // On a phone the card covers the list, and the browser's Back should uncover it.
    if (!root.classList.contains("reading") && !params.has("id")) history.pushState(null, "");
    root.classList.add("reading");
    remember("inbox", { id: approval.id });
    card?.focus();
  }

  /** @type {import("./answers.js").Desk["answered"]} */
  function answered(id, alsoSettled) {
    if (signal.aborted || id !== card?.id) return;
    linked = null;
    show(queue.neighbour(1, alsoSettled) ?? queue.neighbour(-1, alsoSettled));
    remember("inbox", {});
    card?.focus();
  }

  /** @param {Approval[]} changed */
  function update(changed) {
    for (const approval of changed) {
      queue.put(approval);
      if (approval.id === card?.id) card.update(approval);
    }
    fill(waiting, approvals.synced ? `${count(approvals.open.size)} waiting` : "Connecting…");
    if (!card) show(linked ? undefined : queue.neighbour(1));
    else if (document.hidden && card.spent) show(queue.neighbour(1) ?? queue.neighbour(-1));
  }

  approvals.subscribe(signal, update);
  signal.addEventListener("abort", () => card?.close());
  update([...approvals.open.values()]);
  if (linked) {
    call("ApprovalService/Get", { id: linked }, signal).then(
      (response) => {
        const fetched = /** @type {Approval} */ (response.approval);
        if (isOpen(fetched)) approvals.put(fetched);
        if (linked) choose(approvals.open.get(fetched.id) ?? fetched);
      },
      (error) => signal.aborted || toast(explain(error), "deny"),
    );
  }
  every(1, signal, () => {
    queue.tick();
    card?.tick();
  });
  onKeys(signal, {
    j: () => choose(queue.neighbour(1)),
    k: () => choose(queue.neighbour(-1)),
    ...Object.fromEntries([..."anegrx"].map((key) => [key, (/** @type {Event} */ event) => card?.press(key, event)])),
  });
  return root;
}
