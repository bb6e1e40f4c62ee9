/** Telling the user what has happened, on screen and through a screen reader. */

import { withoutCommands } from "./page-words.js";
import { button, el, fill } from "./view/dom.js";
import { icon } from "./view/icons.js";

const alerts = /** @type {HTMLElement} */ (document.getElementById("alert"));
const status = /** @type {HTMLElement} */ (document.getElementById("status"));

/** @param {string} message For screen readers alone: the change is visible already. */
export function announce(message) {
  status.textContent = message;
}

/** @param {unknown} error */
export function complain(error) {
  const dismiss = button("Dismiss", clearComplaint, "link-button");
  fill(alerts, el("div", { class: "notice trouble" }, icon("error"), el("p", {}, messageOf(error)), dismiss));
}

export function clearComplaint() {
  fill(alerts);
}

/** @param {unknown} error */
export function messageOf(error) {
  return withoutCommands(error instanceof Error ? error.message : String(error));
}

/**
 * A listener that shows any failure, and marks its button busy meanwhile.
 * @param {() => unknown} action
 * @returns {(event: Event) => Promise<void>}
 */
export function attempt(action) {
  return async (event) => {
    event.preventDefault();
    const pressed =
      event instanceof SubmitEvent ? event.submitter : /** @type {Element} */ (event.currentTarget);
    // Not `disabled`, which would throw the keyboard's focus off the button.
    if (pressed?.ariaDisabled === "true") return;
    pressed?.setAttribute("aria-disabled", "true");
    clearComplaint();
    try {
      await action();
    } catch (error) {
      complain(error);
    } finally {
      pressed?.removeAttribute("aria-disabled");
    }
  };
}
