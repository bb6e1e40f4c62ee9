/** The daemon is sent a page's text as HTML. The panel and the paint go by the plain words. */

import { codePoints, utf16Index } from "../view/offsets.js";

/** @import { Anchor, Reading } from "../common/types.js" */
/** @import { Report } from "../view/types.js" */

/**
 * @param {Report} report Its offsets index the HTML.
 * @param {Reading} reading
 * @returns {Report} With offsets that index the text.
 */
export function inPlainText(report, { text, markup }) {
  if (!markup) return report;
  const [inHtml, inText, length] = [utf16Index(markup.html), utf16Index(text), codePoints(text)];
  const codePoint = (/** @type {number} */ index) => firstWhere(length, (offset) => inText(offset) >= index);
  /**
   * @template {{start: number, end: number}} T
   * @param {T} span
   */
  const moved = (span) => {
    const start = indexOf(inHtml(span.start), markup.anchors, "start");
    const end = Math.max(start, indexOf(inHtml(span.end), markup.anchors, "end"));
    return { ...span, start: codePoint(start), end: codePoint(end) };
  };
  return { ...report, spans: report.spans.map(moved), hidden: report.hidden.map(moved) };
}

/**
 * An edge that lies among tags moves inwards, to the nearest words.
 * @param {number} index Into the HTML.
 * @param {Anchor[]} anchors
 * @param {"start" | "end"} edge
 */
function indexOf(index, anchors, edge) {
  const next = firstWhere(anchors.length, (n) => anchors[n][0] >= index);
  const [inHtml, inText, length] = anchors[next - 1] ?? [0, 0, 0];
  const isInside = index - inHtml < length;
  return isInside || edge === "end" || next === anchors.length
    ? inText + Math.min(index - inHtml, length)
    : anchors[next][1];
}

/**
 * A binary search among the numbers below `count`. It gives `count` if none passes.
 * @param {number} count
 * @param {(n: number) => boolean} passes
 */
function firstWhere(count, passes) {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
