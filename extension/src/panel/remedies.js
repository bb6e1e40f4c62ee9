/** What the panel offers to do about a trouble. */

import { button, el } from "../view/dom.js";
import { tokenForm } from "./member.js";

/** @import { Notice } from "../common/types.js" */

/**
 * @param {Notice} trouble
 * @param {() => void} again
 */
export function remedy({ site, kind }, again) {
  if (["not-allowed", "protected", "pdf"].includes(kind)) return undefined;
  if (["token-needed", "token-refused"].includes(kind)) return tokenForm(again);
  return el("p", {}, site ? allowButton(site, again) : button("Check again", again, "button primary"));
}

/**
 * @param {string} site
 * @param {() => void} again
 */
export function allowButton(site, again, style = "button primary") {
  const onclick = async () => (await chrome.permissions.request({ origins: [`${site}/*`] })) && again();
  return button(`Allow ${new URL(site).hostname}`, onclick, style);
}
