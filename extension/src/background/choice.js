/** Chooses the frame that the user means, and finds what that choice leaves out. */

/** @import { ChildFrame, Frame, LeftOut } from "../common/types.js" */

/** About how many square pixels a character of running text takes up, with its share of the spaces. */
const CHARACTER_AREA = 200;
/** Shares of the window. */
const [DOMINANT, NOTICEABLE] = [0.45, 0.1];

/**
 * @typedef {object} Choice
 * @property {Frame} [frame] Absent if the text is in `closed`.
 * @property {ChildFrame} [closed] A frame that cannot be read.
 */

/**
 * @param {Frame} top
 * @param {Frame[]} frames All that can be read.
 * @param {number} windowArea
 * @returns {Choice}
 */
export function choose(top, frames, windowArea) {
  const inside = (/** @type {ChildFrame} */ child) => frames.find(({ place }) => place === child.place);

  /**
   * A selection counts only in the frame that has the focus.
   * @param {Frame} frame
   * @returns {Frame | undefined}
   */
  const pointedAt = (frame) => {
    const child = frame.frames.find(({ focused }) => focused);
    if (child) return ((inner) => inner && pointedAt(inner))(inside(child));
    return frame.part === "selection" ? frame : undefined;
  };

  /**
   * What a frame holds is unknown until it can be read, so its size speaks for it.
   * @param {ChildFrame} child
   * @returns {number}
   */
  const claim = (child) => {
    if (child.isBehind) return 0;
    const frame = inside(child);
    const size = child.area > DOMINANT * windowArea ? Infinity : child.area;
    if (!frame) return child.focused && child.area > NOTICEABLE * windowArea ? Infinity : size;
    if (frame.part === "google-doc" || frame.part === "pdf") return size;
    const text = Math.max(frame.weight * CHARACTER_AREA, ...frame.frames.map(claim));
    return text > 0 && size === Infinity ? size : text;
  };

  /**
   * @param {Frame} frame
   * @returns {Choice}
   */
  const main = (frame) => {
    const [best] = frame.frames.toSorted((a, b) => claim(b) - claim(a) || b.area - a.area);
    if (!best || claim(best) <= frame.weight * CHARACTER_AREA) return { frame };
    const inner = inside(best);
    return inner ? main(inner) : { closed: best };
  };

  const frame = pointedAt(top);
  return frame ? { frame } : main(top);
}

/**
 * A frame, and those that show inside it. A grading tool may keep a hidden frame for each student.
 * @param {Frame} frame
 * @param {Frame[]} frames
 * @returns {Frame[]}
 */
export function inSight(frame, frames) {
  const shown = frames.filter(({ place }) => frame.frames.some((child) => child.place === place));
  return [frame, ...shown.flatMap((inner) => inSight(inner, frames))];
}

/**
 * The largest frame that is in sight and cannot be read, if it is large enough to hold an essay.
 * @param {Frame[]} shown
 * @param {number} windowArea
 */
export function closedAmong(shown, windowArea) {
  return shown
    .flatMap(({ frames }) => frames)
    .filter(
      (child) => child.area > NOTICEABLE * windowArea && !shown.some(({ place }) => place === child.place),
    )
    .sort((a, b) => b.area - a.area)[0];
}

/**
 * @param {Frame} read
 * @param {boolean} isWholePage Whether all of that frame was read, and not just its main text.
 * @param {Frame[]} shown
 * @returns {LeftOut[]}
 */
export function leftOut(read, isWholePage, shown) {
  return shown.flatMap(({ frameId, part, opening, rest }) => {
    const isOther = frameId !== read.frameId;
    const hasText = opening !== "" || part === "google-doc" || part === "pdf";
    if (isOther && hasText) return { opening, chosen: { frameId, isWholePage: false } };
    return rest && (isOther || !isWholePage) ? { opening: rest, chosen: { frameId, isWholePage: true } } : [];
  });
}
