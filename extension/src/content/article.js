/** Finds a page's main text. When in doubt it keeps too much: a passage is found in any amount of other text. */

import { descendants, isBox, runsIn, weight, without } from "./boxes.js";
import { FRAMES } from "./out-of-sight.js";

/** @import { Box, Child } from "./types.js" */

/** Characters: about the least in which a mark can be found. */
export const SUBSTANTIAL = 200;

const NAVIGATION =
  "nav, footer, header:not(article *, main *, section *), [role=navigation], [role=banner], " +
  "[role=contentinfo], [role=search], [role=toolbar], [role=menu]";
const FURNITURE = `${NAVIGATION}, aside, #comments, .comments, [role=complementary]`;
const EDITORS = "textarea:read-write, [contenteditable]:read-write";
const DECLARED =
  "[itemprop=articleBody], article:has(h1):not(article ~ *, :has(~ article)), main, [role=main]";
const PARAGRAPHS = "p, h2, h3, ul, ol, blockquote, pre, table";
const SENTENCE = 80;
/** Shares of the page's characters. */
const [LEAST_WITHOUT_FURNITURE, LEAST_IF_DECLARED, NEARLY_ALL] = [0.1, 0.25, 0.85];

/** @param {Box} page */
export function mainText(page) {
  const front = dialogIn(page) ?? page;
  const bare = withoutAny(front, FURNITURE);
  const whole = withoutComments(weight(bare) >= LEAST_WITHOUT_FURNITURE * weight(front) ? bare : front);
  return narrowed(declared(whole, LEAST_IF_DECLARED * weight(whole)) ?? whole);
}

/**
 * The modal dialog that lies over the page, if it has room for an essay.
 * @param {Box} page
 */
export function dialogIn(page) {
  return descendants(page, "dialog:modal, [aria-modal=true]").findLast(
    (dialog) => weight(dialog) >= SUBSTANTIAL || descendants(dialog, FRAMES).length > 0,
  );
}

/**
 * The page's prose apart from one part of it.
 * @param {Box} page
 * @param {Box} part
 */
export function leftOver(page, part) {
  const taken = new Set(runsIn(part));
  return without(page, (child) => (isBox(child) ? child.element.matches(NAVIGATION) : taken.has(child)));
}

/**
 * Boxes to type in, beside a longer text, hold the reader's comments on it.
 * @param {Box} box
 */
function withoutComments(box) {
  const fixed = withoutAny(box, EDITORS);
  return 2 * weight(fixed) > weight(box) ? fixed : box;
}

/**
 * @param {Box} box
 * @param {string} selector
 */
function withoutAny(box, selector) {
  return without(box, (child) => isBox(child) && child.element.matches(selector));
}

/**
 * The innermost box that the page itself calls its main text, if that is believable.
 * @param {Box} box
 * @param {number} least
 * @returns {Box | undefined}
 */
function declared(box, least) {
  if (weight(box) <= least) return undefined;
  const inner = box.children.filter(isBox).flatMap((child) => declared(child, least) ?? []);
  if (inner.length > 1) return box;
  return inner[0] ?? (box.element.matches(DECLARED) ? box : undefined);
}

/**
 * Goes down through wrappers, and stops where that would leave a paragraph behind.
 * @param {Box} box
 * @returns {Box}
 */
function narrowed(box) {
  const heavy = box.children.filter(isBox).find((child) => weight(child) > NEARLY_ALL * weight(box));
  if (!heavy || heavy.element.matches(PARAGRAPHS)) return box;
  const isProse = (/** @type {Child} */ other) =>
    other !== heavy && weight(other) > (isBox(other) ? proseFrom(other, heavy) : SENTENCE);
  return box.children.some(isProse) ? box : narrowed(heavy);
}

/**
 * How long a neighbour of the heaviest box must be to count as part of the same text.
 * @param {Box} other
 * @param {Box} heavy
 */
function proseFrom({ element }, heavy) {
  const alike =
    element.localName === heavy.element.localName && element.className === heavy.element.className;
  if (element.matches(PARAGRAPHS)) return 0;
  return alike ? SENTENCE : 4 * SENTENCE;
}
