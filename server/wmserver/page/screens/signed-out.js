/** What someone sees who came without a ticket or a link, or with one that no longer works. */

import { el } from "../view/dom.js";
import { title } from "./headings.js";

/**
 * @param {boolean} isShared
 * @param {string} problem
 * @returns {import("../state.js").Screen}
 */
export function signedOutScreen(isShared, problem) {
  const advice = isShared
    ? [
        "Whoever runs this server gives each member a link. If yours is lost or was revoked, ask for a new one.",
      ]
    : [
        "So that nobody else on this computer can use your keys, this page opens only from the Watermark Lens " +
          "icon, or with the command ",
        el("code", {}, "wmlens open"),
        ".",
      ];
  const element = el(
    "div",
    { class: "stack screen narrow" },
    title(isShared ? "Open your link to sign in" : "Open Watermark Lens to sign in"),
    problem && el("p", {}, problem),
    el("p", { class: "soft" }, advice),
  );
  return { title: "Not signed in", element };
}
