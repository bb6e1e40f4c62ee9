/** Where the user's selection and focus are, through shadow roots. */

import { drawnChildren } from "./visible.js";

/** @import { Clip, Run } from "./types.js" */

export function focused() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

/**
 * Every element, those in open shadow roots too.
 * @param {Document | ShadowRoot} [root]
 * @returns {Element[]}
 */
function allElements(root = document) {
  const own = [...root.querySelectorAll("*")];
  return own.concat(own.flatMap(({ shadowRoot }) => (shadowRoot ? allElements(shadowRoot) : [])));
}

/**
 * What is selected in the focused text area or text box. Never in a password's.
 * @returns {Run | undefined}
 */
export function selectedInField() {
  const node = focused();
  const isBox = node instanceof HTMLInputElement && node.type === "text";
  if (!(isBox || node instanceof HTMLTextAreaElement)) return undefined;
  const [start, end] = [node.selectionStart ?? 0, node.selectionEnd ?? 0];
  return start < end ? { node, start, end } : undefined;
}

/**
 * The selection, from the root element down. Firefox keeps a range for each selected cell of a table.
 * @returns {Required<Clip>[]}
 */
export function selectedClips() {
  const selection = getSelection();
  if (!selection || selection.rangeCount === 0) return [];
  const shadowRoots = allElements().flatMap(({ shadowRoot }) => shadowRoot ?? []);
  /** @type {AbstractRange[]} */
  const ranges =
    selection.rangeCount > 1
      ? Array.from({ length: selection.rangeCount }, (_, n) => selection.getRangeAt(n))
      : selection.getComposedRanges({ shadowRoots });
  return ranges
    .filter((range) => !range.collapsed && !isOnlyCaret(range))
    .map((range) => ({
      from: pathToPoint(range.startContainer, range.startOffset),
      to: pathToPoint(range.endContainer, range.endOffset),
    }));
}

/**
 * Chromium gives a caret inside a field as a range round the whole field.
 * @param {AbstractRange} range
 */
function isOnlyCaret({ startContainer, startOffset, endContainer, endOffset }) {
  const isOneNode = startContainer === endContainer && endOffset === startOffset + 1;
  const field = focused();
  return isOneNode && startContainer.childNodes[startOffset] === field && field.matches("textarea, input");
}

/** @returns {Clip[]} Everything that is not selected. */
export function unselectedClips() {
  const run = selectedInField();
  const field = run ? [...pathTo(run.node), 0] : [];
  const clips = run ? [{ from: [...field, run.start], to: [...field, run.end] }] : selectedClips();
  return [...clips, undefined].map((clip, n) => ({ from: clips[n - 1]?.to, to: clip?.from }));
}

/**
 * @param {Node} container
 * @param {number} offset
 */
function pathToPoint(container, offset) {
  if (container instanceof Text || offset === 0) return [...pathTo(container), offset];
  const next = container.childNodes[offset];
  return next ? pathTo(next) : [...pathTo(container), Infinity];
}

/**
 * @param {Node} node
 * @returns {number[]}
 */
function pathTo(node) {
  if (node instanceof ShadowRoot) return pathTo(node.host);
  const parent = /** @type {Element} */ (node).assignedSlot ?? node.parentNode;
  if (!parent || node === document.documentElement) return [];
  return [...pathTo(parent), drawnChildren(parent).indexOf(node)];
}
