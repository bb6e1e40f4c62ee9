/** What the panel says around a result: what it is of, work in progress, notes and troubles. */

import { el } from "../view/dom.js";
import { icon } from "../view/icons.js";

/** @import { Notice } from "../common/types.js" */
/** @import { Child } from "../view/dom.js" */

/**
 * @param {string} title
 * @param {Child} [about]
 */
export function heading(title, about) {
  return el("header", {}, el("h1", { dir: "auto" }, title), about && el("p", { class: "soft small" }, about));
}

/** @param {string} doing */
export function working(doing) {
  return el("p", { class: "working" }, icon("waiting"), doing);
}

/** @param {Child[]} content */
export function note(...content) {
  return el("div", { class: "note stack" }, content);
}

/**
 * @param {Notice} notice
 * @param {Child[]} remedies
 */
export function troubleCard({ kind, headline, advice, command }, ...remedies) {
  return el(
    "div",
    { class: "wm-verdict card", "data-trouble": kind },
    el("h2", {}, icon("error"), el("span", {}, headline)),
    el("p", {}, advice),
    command && el("p", {}, el("code", {}, command)),
    remedies,
  );
}
