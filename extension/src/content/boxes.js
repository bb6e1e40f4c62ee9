/** Looking through a tree of visible boxes. */

import { textOf } from "./visible.js";

/** @import { Box, Child, Run } from "./types.js" */

const OPENING_CHARACTERS = 60;

/** @type {WeakMap<Box, number>} */
const weights = new WeakMap();

/**
 * @param {Child} item
 * @returns {item is Box}
 */
export function isBox(item) {
  return typeof item !== "string" && "element" in item;
}

/**
 * The number of characters, other than white space and the text of links.
 * @param {Child} item
 * @returns {number}
 */
export function weight(item) {
  if (typeof item === "string") return 0;
  if ("node" in item) return wordsOf(item).replace(/\s+/g, "").length;
  if (item.element.matches("a[href]")) return 0;
  if (!weights.has(item))
    weights.set(
      item,
      item.children.reduce((total, child) => total + weight(child), 0),
    );
  return weights.get(item) ?? 0;
}

/**
 * @param {Box} box
 * @param {string} selector
 * @returns {Box[]}
 */
export function descendants(box, selector) {
  return box.children
    .filter(isBox)
    .flatMap((child) => [
      ...(child.element.matches(selector) ? [child] : []),
      ...descendants(child, selector),
    ]);
}

/**
 * @param {Box} box
 * @param {(child: Box | Run) => boolean} isUnwanted
 * @returns {Box}
 */
export function without(box, isUnwanted) {
  const kept = box.children.filter((child) => typeof child === "string" || !isUnwanted(child));
  return { ...box, children: kept.map((child) => (isBox(child) ? without(child, isUnwanted) : child)) };
}

/**
 * @param {Child} item
 * @returns {Run[]}
 */
export function runsIn(item) {
  return typeof item === "string" ? [] : isBox(item) ? item.children.flatMap(runsIn) : [item];
}

/** @param {Run} run */
export function wordsOf({ node, start, end }) {
  return textOf(node).slice(start, end);
}

/**
 * The first words of its first sentence, by which the user can tell which text is meant.
 * @param {Box} box
 */
export function openingOf(box) {
  const runs = runsIn(box);
  const from = Math.max(
    0,
    runs.findIndex((run) => weight(run) >= OPENING_CHARACTERS),
  );
  const words = runs
    .slice(from, from + OPENING_CHARACTERS)
    .map(wordsOf)
    .join(" ");
  return words.trim().replace(/\s+/g, " ").slice(0, OPENING_CHARACTERS).replace(/ \S*$/, "");
}
