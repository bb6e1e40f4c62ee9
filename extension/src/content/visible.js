/** What a reader can see of a page, as a small tree: shadow roots are opened and hidden text is left out. */

import {
  cutsOff,
  FRAMES,
  isCovered,
  isSlidAway,
  TRANSPARENT,
  viewInside,
  viewOf,
  windowView,
} from "./out-of-sight.js";

/** @import { Box, Child, Clip, Run, Surroundings } from "./types.js" */

const NO_PROSE = new Set(
  "audio button canvas datalist input noscript rp rt script select style svg video".split(" "),
);
const SMALLEST_TYPE = 4;
const FAR_AWAY = 500;
const EMOJI = /^(?:\p{Extended_Pictographic}|\p{Regional_Indicator})[^\p{L}\s]*$/u;

/**
 * @param {Clip[]} [clips] The parts to keep. The default is everything.
 * @returns {Box}
 */
export function visibleTree(clips = [{}]) {
  const root = document.documentElement;
  const around = { behind: "rgb(255, 255, 255)", view: windowView(), isSlidAway: false };
  return boxOf(root, getComputedStyle(root), clips, around);
}

/**
 * The children as they are drawn: a shadow root stands in for its host's, and a slot for what it was given.
 * @param {Node} node
 * @returns {Node[]}
 */
export function drawnChildren(node) {
  const slotted = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
  if (slotted.length > 0) return slotted;
  return [...((node instanceof Element && node.shadowRoot) || node).childNodes];
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Clip[]} clips
 * @param {Surroundings} around
 * @returns {Box}
 */
function boxOf(element, style, clips, around) {
  const colour = style.backgroundColor;
  const ground = style.backgroundImage !== "none" ? "" : TRANSPARENT.test(colour) ? around.behind : colour;
  const legible = !around.isSlidAway && isLegible(element, style, ground);
  const inside = { ...around, behind: ground, view: viewInside(element, style, around.view) };
  const children = contentOf(element).flatMap((child, index) => {
    const within = clips.flatMap((clip) => clipOfChild(clip, index));
    if (within.length === 0 || isFolded(element, child)) return [];
    if (child instanceof Text || child === element) return legible ? runsOf(child, within) : [];
    return child instanceof Element ? shown(child, within, inside) : [];
  });
  return { element, style, children };
}

/**
 * A text area stands for its own value.
 * @param {Element} element
 */
function contentOf(element) {
  return element instanceof HTMLTextAreaElement ? [element] : drawnChildren(element);
}

/**
 * @param {Element} element
 * @param {Clip[]} clips
 * @param {Surroundings} outer
 * @returns {Child[]}
 */
function shown(element, clips, outer) {
  if (NO_PROSE.has(element.localName)) return [];
  const style = getComputedStyle(element);
  if (isHidden(element, style) || isCovered(element, style)) return [];
  const view = viewOf(element, style, outer.view);
  const isAway = isSlidAway(element, style, view, outer.isSlidAway);
  if (element.matches(FRAMES))
    return isAway || style.visibility !== "visible" ? [] : [{ element, style, children: [] }];
  if (element instanceof HTMLImageElement) return !isAway && EMOJI.test(element.alt) ? [element.alt] : [];
  if (isAway && cutsOff(element, style)) return [];
  return [boxOf(element, style, clips, { ...outer, view, isSlidAway: isAway })];
}

/**
 * @param {Clip} clip
 * @param {number} index
 * @returns {Clip[]} Empty if the child lies outside it.
 */
function clipOfChild({ from, to }, index) {
  if ((from && index < from[0]) || (to && !(index < to[0] || (index === to[0] && to.length > 1)))) return [];
  return [
    {
      from: from?.[0] === index ? from.slice(1) : undefined,
      to: to?.[0] === index ? to.slice(1) : undefined,
    },
  ];
}

/**
 * @param {Node} holder A text node or a text area.
 * @param {Clip[]} clips
 * @returns {Run[]}
 */
function runsOf(holder, clips) {
  const node = /** @type {Run["node"]} */ (holder);
  const { length } = textOf(node);
  return clips.map(({ from, to }) => ({ node, start: from?.[0] ?? 0, end: to?.[0] ?? length }));
}

/** @param {Run["node"]} node */
export function textOf(node) {
  return node instanceof Text ? node.data : node.value;
}

/**
 * @param {Element} parent
 * @param {Node} child
 */
function isFolded(parent, child) {
  return parent instanceof HTMLDetailsElement && !parent.open && child.nodeName !== "SUMMARY";
}

/**
 * Whether nothing inside the element can be seen.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isHidden(element, style) {
  if (style.display === "none" || style.contentVisibility === "hidden") return true;
  if (style.opacity === "0") return !fadesIn(element, style);
  if (style.display === "contents") return false;
  if (style.clipPath === "inset(50%)" || style.clipPath === "inset(100%)") return true;
  if (style.position === "absolute" && /^rect\(([01]px,? ?){4}\)$/.test(style.clip)) return true;
  if (style.position === "static" && style.overflow === "visible" && style.transform === "none") return false;
  const { width, height } = element.getBoundingClientRect();
  const crushed =
    (style.overflow !== "visible" || style.transform !== "none") && Math.min(width, height) <= 1;
  const away = Math.min(parseFloat(style.left) + width, parseFloat(style.top) + height) < -FAR_AWAY;
  return away || (crushed && !holdsPositioned(element));
}

/**
 * Some articles show each paragraph only as it is scrolled to.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function fadesIn(element, style) {
  const animated = parseFloat(style.transitionDuration) > 0 && style.position !== "absolute";
  return animated && element.getBoundingClientRect().top > innerHeight;
}

/**
 * A web app's outer box often has no height, and its content is laid over the window all the same.
 * @param {Element} element
 */
function holdsPositioned(element) {
  const escapes = (/** @type {Element} */ child) =>
    child instanceof HTMLElement && child.offsetHeight > 1 && child.offsetParent !== element
      ? ["absolute", "fixed"].includes(getComputedStyle(child).position)
      : false;
  return element === document.body || [...element.children].some(escapes);
}

/**
 * Whether the element's own text can be read. Its children may differ.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {string} ground
 */
function isLegible(element, style, ground) {
  if (style.visibility !== "visible" || parseFloat(style.fontSize) < SMALLEST_TYPE) return false;
  if (parseFloat(style.textIndent) < -FAR_AWAY) return false;
  if (TRANSPARENT.test(style.color)) return ground === "" || isTextLayer(element, style);
  return style.color !== ground || !isRecoloured(element, style.color);
}

/**
 * White on white is told from a white theme over a backdrop, which is not seen from here, by where the
 * colour was set: on a few words, or on one paragraph alone.
 * @param {Element} element
 * @param {string} colour
 */
function isRecoloured(element, colour) {
  let origin = element;
  while (origin.parentElement && getComputedStyle(origin.parentElement).color === colour) {
    origin = origin.parentElement;
  }
  const isOddOneOut = [origin.previousElementSibling, origin.nextElementSibling].some(
    (other) => other?.localName === origin.localName && getComputedStyle(other).color !== colour,
  );
  const byHand = origin instanceof HTMLElement && origin.style.color !== "";
  return origin.matches("span, font") || (origin === element && (byHand || isOddOneOut));
}

/**
 * A document viewer draws each page as a picture, and lays the words over it, unseen, to be selected.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export function isTextLayer(element, style) {
  if (style.position !== "absolute" || !TRANSPARENT.test(style.color)) return false;
  const page = element.closest("div:has(> canvas, > img, > * > canvas)");
  return page !== null || element.closest(".textLayer") !== null;
}
