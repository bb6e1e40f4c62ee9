/** A text with its passages highlighted, underlined and numbered. */

import { button, el } from "./dom.js";
import { utf16Index } from "./offsets.js";

/** A browser takes seconds to lay out a book, so longer stretches than this are folded. */
const LONGEST_SHOWN = 30_000;
const KEPT_AT_FOLD = 3_000;

/** @import { Submission } from "./types.js" */

/**
 * Spans of different keys may overlap, and hidden characters may lie anywhere.
 * @param {Submission} submission
 * @param {number[][]} [common] The start and end of each stretch that other students have too.
 * @returns {{element: HTMLElement, starts: HTMLElement[]}} `starts` holds the first highlight of each span.
 */
export function markedText({ text, report }, common = []) {
  const index = utf16Index(text);
  const placed = (/** @type {{start: number, end: number}} */ { start, end }) => ({
    start: index(start),
    end: index(end),
  });
  const spans = report.spans.map((span, n) => ({ ...placed(span), n, thin: span.thin }));
  const hidden = report.hidden.map((entry, n) => ({
    ...placed(entry),
    label: report.wording.hidden[n].label,
  }));
  const shared = common.map(([start, end]) => placed({ start, end }));
  const cuts = [
    ...new Set([
      0,
      text.length,
      ...[...spans, ...hidden, ...shared].flatMap(({ start, end }) => [start, end]),
    ]),
  ];
  cuts.sort((a, b) => a - b);

  const element = el("div", { class: "wm-text", dir: "auto", translate: "no" });
  /** @type {HTMLElement[]} */
  const starts = [];
  for (const [at, start] of cuts.slice(0, -1).entries()) {
    const end = cuts[at + 1];
    const covers = (/** @type {{start: number, end: number}} */ range) =>
      range.start <= start && end <= range.end;
    const content = revealed(folded(text.slice(start, end)), hidden.filter(covers), start);
    const over = spans.filter(covers);
    if (over.length === 0) {
      element.append(...content);
      continue;
    }
    const begun = over.filter((span) => span.start === start);
    const mark = el(
      "mark",
      {
        class: over.every((span) => span.thin) && "thin",
        "data-shared": shared.some(covers),
        "data-number": begun.length > 0 && begun.map((span) => span.n + 1).join(", "),
        "data-last": over.some((span) => span.end === end),
        tabindex: begun.length > 0 && -1,
      },
      content,
    );
    for (const span of begun) starts[span.n] = mark;
    element.append(mark);
  }
  return { element, starts };
}

/**
 * @param {(Node | string)[]} content
 * @param {{start: number, label: string}[]} hidden The entries that cover it.
 * @param {number} start
 */
function revealed(content, hidden, start) {
  if (hidden.length === 0) return content;
  const begun = hidden.filter((entry) => entry.start === start).map(({ label }) => label);
  return [el("span", { class: "wm-hidden", "data-label": begun.join(", ") || undefined }, content)];
}

/**
 * @param {string} text
 * @param {number} [head] How much to show before the fold.
 * @returns {(Node | string)[]}
 */
function folded(text, head = KEPT_AT_FOLD) {
  if (text.length <= head + LONGEST_SHOWN) return [text];
  const [from, to] = [whole(text, head), whole(text, text.length - KEPT_AT_FOLD)];
  const label = `Show more (${(to - from).toLocaleString("en")} characters folded)`;
  const rest = el("span", { tabindex: -1, class: "wm-unfolded" });
  const unfold = () => {
    rest.replaceChildren(...folded(text.slice(from), LONGEST_SHOWN));
    rest.focus({ preventScroll: true });
  };
  rest.append(button(label, unfold, "button wm-fold"), text.slice(to));
  return [text.slice(0, from), rest];
}

/**
 * The nearest index that does not split a character.
 * @param {string} text
 * @param {number} index
 */
function whole(text, index) {
  return /[\uDC00-\uDFFF]/.test(text[index]) ? index + 1 : index;
}
