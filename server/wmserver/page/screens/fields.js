/** Labelled form controls. */

import { el } from "../view/dom.js";

/**
 * A box for text that the browser neither saves with the session nor sends to a spelling service.
 * @param {import("../view/dom.js").Attributes} attributes
 * @param {string} [value]
 */
export function textBox(attributes, value = "") {
  const box = el("textarea", { autocomplete: "off", spellcheck: "false", dir: "auto", ...attributes });
  box.value = value;
  return box;
}

/**
 * @param {string} label
 * @param {HTMLElement} control It must have an id.
 * @param {string} [hint]
 */
export function field(label, control, hint) {
  const hintId = `${control.id}-hint`;
  if (hint) control.setAttribute("aria-describedby", hintId);
  return el(
    "div",
    { class: "field" },
    el("label", { for: control.id }, label),
    hint && el("p", { id: hintId, class: "soft small" }, hint),
    control,
  );
}
