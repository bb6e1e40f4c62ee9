/** What someone sees who came without a ticket. */

import { el } from "../view/dom.js";
import { title } from "./headings.js";

/**
 * @param {string} [problem]
 * @returns {import("../state.js").Screen}
 */
export function signedOutScreen(problem) {
  const element = el(
    "div",
    { class: "stack screen narrow" },
    title("Open Watermark Lens to sign in"),
    problem && el("p", {}, problem),
    el(
      "p",
      { class: "soft" },
      "So that nobody else on this computer can use your keys, this page opens only from the Watermark Lens " +
        "icon, or with the command ",
      el("code", {}, "wmlens open"),
      ".",
    ),
  );
  return { title: "Not signed in", element };
}
