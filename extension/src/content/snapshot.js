/** What this frame showed at a check, to tell later whether it still does. When in doubt, it does not. */

import { dialogIn, mainText } from "./article.js";
import { runsIn, wordsOf } from "./boxes.js";
import { addressOf, framesIn, placeOfFrame } from "./frames.js";
import { exportAddress } from "./google-docs.js";

/** @import { Box, Scope } from "./types.js" */

/** In pixels. A smaller frame is likely an advertisement, which changes by itself. */
const [ESSAY_WIDTH, ESSAY_HEIGHT] = [310, 140];

export class Snapshot {
  #address = location.href;
  #document = exportAddress();
  #dialog;
  #frames;
  #mainWords;
  /** @type {{scope: Scope, words: string} | undefined} */
  #read;
  #listening = new AbortController();

  /** @param {Box} page */
  constructor(page) {
    this.#dialog = dialogIn(page)?.element;
    this.#mainWords = allWords(mainText(page));
    this.#frames = framesIn(page).map((element) => {
      const frame = {
        element,
        place: placeOfFrame(element),
        address: addressOf(element),
        isLarge: isLarge(element),
        hasLoaded: false,
      };
      // This is all that can be seen of a link that is followed inside a frame from another site.
      element.addEventListener("load", () => (frame.hasLoaded = true), { signal: this.#listening.signal });
      return frame;
    });
  }

  /**
   * @param {Scope} scope The part that was read.
   * @param {Box} page
   */
  noteRead(scope, page) {
    this.#read = { scope, words: allWords(scope(page)) };
  }

  discard() {
    this.#listening.abort();
  }

  /**
   * @param {Box} page As it is now.
   * @param {string} [place] Of the frame that was read. Without one the text cannot be seen, so any change counts.
   */
  matches(page, place) {
    if (exportAddress() !== this.#document || dialogIn(page)?.element !== this.#dialog) return false;
    if (this.#read && allWords(this.#read.scope(page)) !== this.#read.words) return false;
    if (!place && (location.href !== this.#address || allWords(mainText(page)) !== this.#mainWords))
      return false;
    return this.#hasSameFrames(framesIn(page), place);
  }

  /**
   * @param {Element[]} shown
   * @param {string} [place]
   */
  #hasSameFrames(shown, place) {
    const matters = (/** @type {boolean} */ large) => large || !place;
    const isNew = (/** @type {Element} */ element) =>
      !this.#frames.some((frame) => frame.element === element);
    if (shown.some((element) => matters(isLarge(element)) && isNew(element))) return false;
    return this.#frames.every(({ element, address, hasLoaded, ...frame }) => {
      // The frame that was read speaks for its own content.
      if (`${place}/`.startsWith(`${frame.place}/`)) return shown.includes(element);
      return (
        !matters(frame.isLarge) || (shown.includes(element) && addressOf(element) === address && !hasLoaded)
      );
    });
  }
}

/** @param {Box} [box] */
function allWords(box) {
  return box ? runsIn(box).map(wordsOf).join("") : "";
}

/** @param {Element} frame */
function isLarge(frame) {
  const { width, height } = frame.getBoundingClientRect();
  return width >= ESSAY_WIDTH && height >= ESSAY_HEIGHT;
}
