/** The notice over a result that no longer holds. */

import { button, el } from "../view/dom.js";

/** @param {(event: Event) => unknown} checkAgain */
export function outdatedNotice(checkAgain) {
  const sentence = el("p");
  const element = el(
    "div",
    { class: "notice outdated-notice", role: "status", hidden: true },
    sentence,
    button("Check again", checkAgain, "button primary"),
  );
  /** @param {string} said It is hidden if this is empty. */
  const say = (said) => {
    element.hidden = !said;
    if (sentence.textContent !== said) sentence.textContent = said;
  };
  return { element, say };
}

/** @param {string} why */
export function outOfDate(why) {
  return why && `This result is out of date, and cannot be saved or printed. ${why}`;
}
