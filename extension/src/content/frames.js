/**
 * Names frames so that a parent's `<iframe>` and the script inside it agree, although the two cannot talk:
 * by each window's index in its parent, from the top down.
 */

import { descendants } from "./boxes.js";
import { FRAMES } from "./out-of-sight.js";
import { focused } from "./selection.js";

/** @import { ChildFrame } from "../common/types.js" */
/** @import { Box } from "./types.js" */

const SMALLEST_SIDE = 100;

/**
 * A frame inside a shadow root has no index, and gets -1.
 * @param {Window} view
 * @returns {string}
 */
export function placeOf(view) {
  const { parent } = view;
  if (parent === view) return "top";
  const siblings = Array.from({ length: parent.length }, (_, index) => parent[index]);
  return `${placeOf(parent)}/${siblings.indexOf(view)}`;
}

/**
 * No script can enter an `<embed>`, so no frame has its place.
 * @param {Element} element
 */
export function placeOfFrame(element) {
  const { contentWindow } = /** @type {HTMLIFrameElement} */ (element);
  return contentWindow ? placeOf(contentWindow) : "embedded";
}

/** @param {Element} element */
export function addressOf(element) {
  return ["src", "srcdoc", "data"].map((name) => element.getAttribute(name)).join(" ");
}

/**
 * The frames that are in sight, and large enough to show a text.
 * @param {Box} box
 */
export function framesIn(box) {
  return descendants(box, FRAMES).flatMap(({ element }) => {
    const { width, height } = element.getBoundingClientRect();
    return Math.min(width, height) < SMALLEST_SIDE ? [] : element;
  });
}

/**
 * @param {Box} page
 * @param {Box} [dialog] It lies over the rest of the page.
 * @returns {ChildFrame[]}
 */
export function childFrames(page, dialog) {
  const inFront = framesIn(dialog ?? page);
  return framesIn(page).map((element) => {
    const { width, height } = element.getBoundingClientRect();
    return {
      place: placeOfFrame(element),
      url: addressToAskFor(element),
      area: width * height,
      focused: element === focused(),
      isBehind: !inFront.includes(element),
    };
  });
}

/**
 * A frame that was sent to this very site and yet cannot be read has since gone elsewhere, unless it is
 * sandboxed: the browser may then want the site to be allowed by name.
 * @param {Element} frame
 */
function addressToAskFor(frame) {
  if (!(frame instanceof HTMLIFrameElement || frame instanceof HTMLFrameElement)) return "";
  const isSandboxed = frame.matches("[sandbox]:not([sandbox~=allow-same-origin])");
  return isSandboxed || URL.parse(frame.src)?.origin !== location.origin ? frame.src : "";
}
