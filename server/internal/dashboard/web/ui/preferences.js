// The buttons for notifications, the theme and the list of shortcuts.

import { notificationsOn, setNotifications } from "../lib/attention.js";
import { h } from "../lib/dom.js";
import { toggleTheme } from "../lib/theme.js";
import { icon } from "./icons.js";
import { dialog, toast } from "./overlay.js";

const SHORTCUTS = {
  Inbox: [
    ["A", "Approve"],
    ["N", "Approve with a note"],
    ["E", "Edit, then approve"],
    ["G", "Approve and give a grant"],
    ["R", "Reject with a reason"],
    ["X", "Reject"],
    ["Ctrl Enter", "Send the answer"],
    ["Esc", "Leave the answer"],
  ],
  Everywhere: [
    ["J K", "Next or previous in a list"],
    ["/", "Search"],
    ["1 – 6", "Go to a page"],
    ["?", "Show these shortcuts"],
  ],
};

export function showShortcuts() {
  const groups = Object.entries(SHORTCUTS).map(([title, shortcuts]) => [
    h("h3", "", title),
    h(
      "dl",
      "shortcuts",
      shortcuts.map(([keys, meaning]) => [h("dt", "", meaning), h("dd", "", h("kbd", "", keys))]),
    ),
  ]);
  dialog("modal", "Keyboard shortcuts", groups);
}

export function preferences() {
  const bell = tool("bell", "Notifications", async () => {
    const wanted = !notificationsOn();
    await setNotifications(wanted);
    bell.ariaPressed = String(notificationsOn());
    if (wanted === notificationsOn()) toast(`Notifications are ${wanted ? "on" : "off"}.`);
    else toast("The browser blocks notifications. They need its permission, and localhost or HTTPS.", "deny");
  });
  bell.ariaPressed = String(notificationsOn());
  return [bell, tool("theme", "Light or dark", toggleTheme), tool("keyboard", "Shortcuts", showShortcuts)];
}

/**
 * @param {import("./icons.js").IconName} name
 * @param {string} label
 * @param {() => unknown} onclick
 */
function tool(name, label, onclick) {
  return h("button", { class: name, type: "button", title: label, onclick }, icon(name), h("span", "label", label));
}
