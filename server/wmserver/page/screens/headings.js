/** The top of a screen. */

import { el } from "../view/dom.js";

/** @import { Child } from "../view/dom.js" */

/** @param {Child[]} content */
export function title(...content) {
  return el("h1", { tabindex: -1 }, content);
}

/**
 * @param {string} heading
 * @param {string} lede
 */
export function intro(heading, lede) {
  return el("div", { class: "stack" }, title(heading), el("p", { class: "lede" }, lede));
}
