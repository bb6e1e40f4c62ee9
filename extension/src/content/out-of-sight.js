/** Finds what a page draws and yet keeps out of sight: the other slides of a carousel, or the cards under the top one. */

/** @import { View } from "./types.js" */

export const FRAMES = "iframe, frame, embed, object";
export const TRANSPARENT = /^rgba\(.*, 0\)$|\/ 0\)$/;
/** The share of a slide that may peek into view while another is shown. */
const PEEK = 0.15;
const SMALLEST_CARD = 100;

/**
 * As far sideways as the window shows, or can be scrolled.
 * @returns {View}
 */
export function windowView() {
  const { documentElement: root, body, scrollingElement } = document;
  const isClipped = [root, body].some((each) => each && /hidden|clip/.test(getComputedStyle(each).overflowX));
  const { scrollWidth, clientWidth } = scrollingElement ?? root;
  const reach = isClipped ? 0 : scrollWidth - clientWidth;
  const left = isClipped ? 0 : -scrollX - (getComputedStyle(body ?? root).direction === "rtl" ? reach : 0);
  return { left, right: left + innerWidth + reach, top: -Infinity, bottom: Infinity, scrolls: false };
}

/**
 * What limits the sight of an element, given what limits that of its neighbours. Undefined if nothing does.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {View} [view]
 */
export function viewOf(element, style, view) {
  if (style.position === "fixed") return windowView();
  const isLoose = style.position === "absolute" && element instanceof HTMLElement;
  return isLoose && view?.owner && !view.owner.contains(element.offsetParent) ? undefined : view;
}

/**
 * What limits the sight of an element's children. A wide table, or a text in columns, is one text however far it runs.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {View} [outer]
 * @returns {View | undefined}
 */
export function viewInside(element, style, outer) {
  if (style.columnCount !== "auto" || style.columnWidth !== "auto" || style.display === "table")
    return undefined;
  if (!cutsOff(element, style)) return outer;
  const { left, right, top, bottom } = element.getBoundingClientRect();
  const limit = outer && !outer.scrolls ? outer : { left, right };
  const isFixedHeight = /hidden|clip/.test(style.overflowY);
  return {
    left: Math.max(left, limit.left),
    right: Math.min(right, limit.right),
    top: isFixedHeight ? top : -Infinity,
    bottom: isFixedHeight ? bottom : Infinity,
    scrolls: /auto|scroll/.test(style.overflowX),
    owner: element,
  };
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export function cutsOff(element, style) {
  return style.overflowX !== "visible" && hasOwnBox(style) && !element.matches("html, body");
}

/**
 * Whether the element lies on a slide that is not the one on show. Its children may yet reach into view.
 * Text that is merely scrolled away, or cut off under "Read more", is part of what is shown.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {View | undefined} view
 * @param {boolean} parentIsAway
 */
export function isSlidAway(element, style, view, parentIsAway) {
  if (!view || !(hasOwnBox(style) || element.matches(FRAMES))) return parentIsAway;
  const { left, right, top, bottom, width, height } = element.getBoundingClientRect();
  const [viewWidth, viewHeight] = [view.right - view.left, view.bottom - view.top];
  if (width === 0 || viewWidth <= 0) return parentIsAway;
  const isBeside =
    Math.min(right, view.right) - Math.max(left, view.left) < PEEK * Math.min(width, viewWidth);
  const isAboveOrBelow =
    Math.min(bottom, view.bottom) - Math.max(top, view.top) < PEEK * Math.min(height, viewHeight);
  if (isBeside && (parentIsAway || !view.scrolls || width >= viewWidth / 2)) return true;
  return isAboveOrBelow && (parentIsAway || Math.abs(height - viewHeight) <= 2);
}

/**
 * Whether an opaque sibling of its own kind lies over all of it.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export function isCovered(element, style) {
  if (!/absolute|fixed/.test(style.position) && style.gridRowStart === "auto") return false;
  const { left, right, top, bottom, height } = element.getBoundingClientRect();
  if (height < SMALLEST_CARD) return false;
  const [x, y] = [(left + right) / 2, (Math.max(top, 0) + Math.min(bottom, innerHeight)) / 2];
  const onTop = /** @type {Document} */ (element.getRootNode()).elementFromPoint(x, y);
  const cover = [...(element.parentNode?.children ?? [])].find((each) => each.contains(onTop));
  if (!cover || cover === element || cover.localName !== element.localName) return false;
  const over = cover.getBoundingClientRect();
  const { backgroundColor, opacity } = getComputedStyle(cover);
  const isOpaque = opacity === "1" && (cover.matches(FRAMES) || backgroundColor.startsWith("rgb("));
  return (
    isOpaque && Math.max(over.left - left, right - over.right, over.top - top, bottom - over.bottom) <= 1
  );
}

/** @param {CSSStyleDeclaration} style */
function hasOwnBox({ display }) {
  return !/^(inline|contents|ruby.*|math)$/.test(display);
}
