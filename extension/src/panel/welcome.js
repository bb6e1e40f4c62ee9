/** What the panel shows for a tab that has not been checked. */

import { el } from "../view/dom.js";
import { heading } from "./notices.js";

const [{ shortcut } = { shortcut: "" }] = (await chrome.commands.getAll()).filter(
  ({ name }) => name === "check",
);

export function welcome() {
  return [
    heading("Check this page for a watermark"),
    el(
      "ol",
      { class: "steps" },
      el("li", {}, "Select some text, or select nothing to check the page’s main text."),
      el(
        "li",
        {},
        "Click the Watermark Lens button in the toolbar, or right-click the page",
        shortcut ? [", or press ", el("kbd", {}, shortcut)] : [],
        ".",
      ),
    ),
    el("p", { class: "soft" }, "No page is read until you ask."),
  ];
}
