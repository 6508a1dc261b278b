// Tells a person who is looking elsewhere that something waits: a count in the tab's title, and notifications.

import { count } from "./format.js";
import { spellOut } from "./invisible.js";
import { link } from "./route.js";
import { whileVisible } from "./visibility.js";

/**
 * Runs the watch of approvals. Over HTTP/1.1 all tabs share six connections, so of the hidden tabs only the one
 * that holds a lock goes on watching, and it passes the count to the others.
 * @param {import("./approvals.js").Approvals} approvals
 * @param {AbortSignal} signal
 */
export function callForAttention(approvals, signal) {
  const tabs = new BroadcastChannel("sayso-waiting");
  /** @param {number} waiting */
  const showCount = (waiting) => {
    document.title = waiting > 0 ? `(${count(waiting)}) sayso` : "sayso";
  };
  tabs.onmessage = ({ data }) => document.hidden && showCount(data);
  signal.addEventListener("abort", () => tabs.close());

  /** @type {Set<string> | undefined} */
  let known;
  approvals.subscribe(signal, (changed) => {
    if (!approvals.synced) return;
    showCount(approvals.open.size);
    tabs.postMessage(approvals.open.size);
    known ??= new Set(approvals.open.keys());
    for (const approval of changed) {
      if (!approvals.open.has(approval.id)) {
        known.delete(approval.id);
      } else if (!known.has(approval.id)) {
        known.add(approval.id);
        notify(approval);
      }
    }
  });

  whileVisible(
    signal,
    (visible) => approvals.watch(visible),
    // Locks exist only where notifications do: on localhost and over TLS.
    (hidden) =>
      navigator.locks?.request("sayso-watch", { signal: hidden }, () => approvals.watch(hidden)).catch(() => {}),
  );
}

/** Whether the person wants notifications and the browser lets the page show them. */
export function notificationsOn() {
  return globalThis.Notification?.permission === "granted" && localStorage.getItem("sayso-notify") !== "off";
}

/** @param {boolean} on */
export async function setNotifications(on) {
  localStorage.setItem("sayso-notify", on ? "on" : "off");
  if (on) await globalThis.Notification?.requestPermission();
}

/** @type {Notification | undefined} */
let shown;

/** @param {import("./approvals.js").Approval} approval */
function notify({ id, caller, title = "" }) {
  if (document.hasFocus() || !notificationsOn()) return;
  shown?.close();
  try {
    shown = new Notification(spellOut(`${caller?.name} is waiting for you`), {
      body: spellOut(title),
      icon: "icon.svg",
      tag: id,
    });
    shown.onclick = () => {
      focus();
      location.hash = link("inbox", { id });
    };
  } catch {
    // Phones show notifications only from a service worker. The count in the title remains.
  }
}
