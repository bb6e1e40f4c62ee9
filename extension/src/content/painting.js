/** Paints passages of a text that was read from this page. It never changes the DOM. */

import { runsIn } from "./boxes.js";
import { textOf } from "./visible.js";

/** @import { Passage } from "../common/types.js" */
/** @import { Box, Piece, Run } from "./types.js" */

/** @type {Passage["paint"][]} Each has a rule in highlight.css. Later ones are painted on top. */
const PAINTS = ["thin", "mark", "quote"];
const CURRENT = "wmlens-current";

export class Painting {
  #pieces;
  /** What each node held when it was read. */
  #held;
  /** @type {{paint: Passage["paint"], runs: Run[], ranges: AbstractRange[]}[]} */
  #passages = [];

  /** @param {Piece[]} pieces */
  constructor(pieces) {
    this.#pieces = pieces;
    this.#held = new Map(pieces.map(({ node }) => [node, textOf(node)]));
  }

  /**
   * Whether all of the text that was read is still there, and in sight.
   * @param {Box} page As it is now.
   */
  isShownIn(page) {
    const shown = new Set(runsIn(page).map(({ node }) => node));
    const isShown = (/** @type {Run["node"]} */ node) =>
      node instanceof HTMLInputElement ? node.checkVisibility({ visibilityProperty: true }) : shown.has(node);
    return [...this.#held.keys()].every((node) => this.#isIntact(node) && isShown(node));
  }

  /**
   * @param {Passage[]} passages
   * @returns {boolean} Whether all of them show.
   */
  paint(passages) {
    this.#passages = passages.map(({ start, end, paint }) => {
      const runs = this.#runs(start, end);
      return {
        paint,
        runs,
        ranges: runs.every(({ node }) => this.#isIntact(node)) ? runs.flatMap(rangeOf) : [],
      };
    });
    this.#show();
    return this.#passages.every(({ ranges }) => ranges.length > 0);
  }

  /** What was found in the old words says nothing of the new ones. */
  dropEdited() {
    const edited = this.#passages.filter(
      ({ runs, ranges }) => ranges.length > 0 && !runs.every(({ node }) => this.#isIntact(node)),
    );
    for (const passage of edited) passage.ranges = [];
    if (edited.length > 0) this.#show();
  }

  /** @param {number} index */
  goTo(index) {
    const { runs, ranges } = this.#passages[index] ?? { runs: [], ranges: [] };
    if (runs.length === 0 || !this.#isIntact(runs[0].node)) return;
    const [{ node, start, end }] = runs;
    register(CURRENT, ranges, PAINTS.length);
    if (node instanceof Text) scrollToText(node, start);
    else selectInField(node, start, end);
  }

  #show() {
    CSS.highlights.delete(CURRENT);
    for (const [priority, paint] of PAINTS.entries()) {
      const ranges = this.#passages.flatMap((passage) => (passage.paint === paint ? passage.ranges : []));
      register(`wmlens-${paint}`, ranges, priority);
    }
  }

  /** @param {Run["node"]} node */
  #isIntact(node) {
    return node.isConnected && textOf(node) === this.#held.get(node);
  }

  /**
   * One run for each node: a range cannot cross a shadow root's edge, and would take in hidden text.
   * @param {number} start
   * @param {number} end
   */
  #runs(start, end) {
    /** @type {Run[]} */
    const runs = [];
    for (const piece of this.#pieces) {
      const shift = piece.start - piece.at;
      const [from, to] = [Math.max(piece.start, start + shift), Math.min(piece.end, end + shift)];
      const last = runs.at(-1);
      if (from >= to) continue;
      if (last?.node === piece.node) last.end = to;
      else runs.push({ node: piece.node, start: from, end: to });
    }
    return runs;
  }
}

/**
 * @param {string} name
 * @param {AbstractRange[]} ranges
 * @param {number} priority
 */
function register(name, ranges, priority) {
  CSS.highlights.delete(name);
  if (ranges.length === 0) return;
  const highlight = new Highlight();
  for (const range of ranges) highlight.add(range);
  highlight.priority = priority;
  CSS.highlights.set(name, highlight);
}

/**
 * Few browsers can give a range inside a field's value.
 * @param {Run} run
 * @returns {AbstractRange[]}
 */
function rangeOf({ node, start, end }) {
  if (node instanceof Text) return [textRange(node, start, end)];
  const field = /** @type {{createValueRange?: (start: number, end: number) => AbstractRange}} */ (node);
  return field.createValueRange ? [field.createValueRange(start, end)] : [];
}

/**
 * @param {Text} node
 * @param {number} start
 * @param {number} end
 */
function textRange(node, start, end) {
  const range = document.createRange();
  range.setStart(node, start);
  range.setEnd(node, end);
  return range;
}

/**
 * Only elements can be scrolled to, and one element can hold a whole essay.
 * @param {Text} node
 * @param {number} start
 */
function scrollToText(node, start) {
  const range = textRange(node, start, start + 1);
  const ancestors = [...ancestorsOf(node)];
  ancestors
    .find((element) => element.checkVisibility())
    ?.scrollIntoView({ block: "center", behavior: "instant" });
  const offCentre = (/** @type {number} */ middle) => range.getBoundingClientRect().top - middle;
  for (const element of ancestors) {
    if (element === document.scrollingElement || !/auto|scroll/.test(getComputedStyle(element).overflowY))
      continue;
    const { top, height } = element.getBoundingClientRect();
    element.scrollBy({ top: offCentre(top + height / 3), behavior: "instant" });
  }
  scrollBy({ top: offCentre(innerHeight / 3), behavior: "instant" });
}

/**
 * @param {Text | Element} node
 * @returns {Generator<Element>}
 */
function* ancestorsOf(node) {
  const { assignedSlot, parentElement, parentNode } = node;
  const parent = assignedSlot ?? parentElement ?? (parentNode instanceof ShadowRoot ? parentNode.host : null);
  if (!parent) return;
  yield parent;
  yield* ancestorsOf(parent);
}

/**
 * @param {HTMLTextAreaElement | HTMLInputElement} field
 * @param {number} start
 * @param {number} end
 */
function selectInField(field, start, end) {
  field.scrollIntoView({ block: "center", behavior: "instant" });
  // Taking the focus is what scrolls a field to its caret.
  field.blur();
  field.setSelectionRange(start, start);
  field.focus();
  field.setSelectionRange(start, end);
}
