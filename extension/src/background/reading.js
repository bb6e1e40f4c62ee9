/** Gets the text that the user means out of a tab, or says why it cannot. */

import * as pages from "../common/pages.js";
import { Trouble } from "../common/trouble.js";
import { choose, closedAmong, inSight, leftOut } from "./choice.js";

/** @import { Ask, Frame, Part, Reading } from "../common/types.js" */

/**
 * @param {chrome.tabs.Tab & {id: number}} tab
 * @param {Ask} ask
 * @param {string} id Names the reading, for painting it later.
 * @returns {Promise<Reading>}
 */
export async function readTab(tab, ask, id) {
  const { clicked, chosen, fromPanel } = ask;
  const frames = await readableFrames(tab, ask, id);
  const start = frames.find(({ frameId }) => frameId === (clicked?.frameId ?? 0));
  if (clicked?.selection && !fromPanel && start?.part !== "selection" && start?.part !== "google-doc") {
    const isClosedFrame = !start && frames.length > 0 && !frames.some(({ part }) => part === "pdf");
    const site = isClosedFrame ? await askable(clicked.url) : undefined;
    const watched = frames.map(({ frameId }) => frameId);
    return {
      text: clicked.selection,
      part: "copied",
      watched,
      unread: site ? { site } : undefined,
      leftOut: [],
    };
  }
  const frame = await chosenFrame(tab, frames, ask);
  const isChosen = chosen?.frameId === frame.frameId && !isDocument(frame);
  const isInEditor = clicked?.editable && !fromPanel && frame.part === "article";
  const part = isChosen ? (chosen.isWholePage ? "page" : "article") : isInEditor ? "editor" : frame.part;
  const reading = await readFrame(tab, frames, frame, part, id);
  // Someone who points at a text knows what they leave out.
  return part === "selection" || isInEditor ? { ...reading, unread: undefined, leftOut: [] } : reading;
}

/**
 * The text in which to look for a quote: all of it. A selected quote would only find itself.
 * @param {chrome.tabs.Tab & {id: number}} tab
 * @param {Ask} ask
 * @param {string} id
 * @returns {Promise<Reading>}
 */
export async function readSource(tab, ask, id) {
  const frames = await readableFrames(tab, ask, id);
  const frame = await chosenFrame(tab, frames, ask);
  const whole = ask.clicked?.selection ? "rest" : "page";
  return readFrame(tab, frames, frame, isDocument(frame) ? frame.part : whole, id);
}

/** @param {Frame} frame */
function isDocument({ part }) {
  return part === "google-doc" || part === "pdf";
}

/**
 * @param {chrome.tabs.Tab} tab
 * @param {Frame[]} frames
 * @param {Ask} ask
 */
async function chosenFrame(tab, frames, { clicked, chosen, fromPanel }) {
  const numbered = (/** @type {number | undefined} */ id) => frames.find(({ frameId }) => frameId === id);
  const [top, inClicked] = [numbered(0), numbered(clicked?.frameId)];
  if (clicked && !inClicked && !fromPanel && top && top.part !== "pdf") throw await closedFrame(clicked.url);
  const start = inClicked ?? top;
  if (!start) throw closedPage(tab, fromPanel);
  const aimedAt = numbered(chosen?.frameId) ?? (clicked?.editable && !fromPanel ? inClicked : undefined);
  if (aimedAt) return aimedAt;
  const { frame, closed } = choose(start, frames, areaOf(tab));
  if (!frame) throw await closedFrame(closed?.url ?? "");
  return frame;
}

/**
 * Those that are in sight. A frame that has just been clicked in is, however small it may be.
 * @param {chrome.tabs.Tab & {id: number}} tab
 * @param {Ask} ask
 * @param {string} id
 * @returns {Promise<Frame[]>}
 */
async function readableFrames(tab, { clicked, fromPanel }, id) {
  const frames = await pages.surveyed(tab.id, id).catch((error) => {
    if (error instanceof Trouble) throw error;
    return [];
  });
  const roots = frames.filter(({ frameId }) => frameId === 0 || (frameId === clicked?.frameId && !fromPanel));
  return [...new Set(roots.flatMap((root) => inSight(root, frames)))];
}

/**
 * @param {chrome.tabs.Tab & {id: number}} tab
 * @param {Frame[]} frames
 * @param {Frame} frame
 * @param {Part} part
 * @param {string} id
 * @returns {Promise<Reading>}
 */
async function readFrame(tab, frames, frame, part, id) {
  if (part === "pdf") throw new Trouble("pdf");
  const { frameId, place } = frame;
  const transcript = await pages.read(tab.id, frameId, { id, part });
  if (!transcript.text.trim()) throw new Trouble("empty");
  const closed = closedAmong(frames, areaOf(tab));
  return {
    ...transcript,
    part,
    frameId,
    place,
    watched: frames.filter((each) => `${place}/`.startsWith(`${each.place}/`)).map((each) => each.frameId),
    unread: closed && { site: await askable(closed.url) },
    leftOut: leftOut(frame, part === "page" || part === "rest", frames),
  };
}

/** @param {chrome.tabs.Tab} tab */
function areaOf({ width = 0, height = 0 }) {
  return width * height;
}

/**
 * @param {chrome.tabs.Tab} tab The browser shows its address only while the extension is allowed into it.
 * @param {boolean} [fromPanel]
 */
function closedPage({ url }, fromPanel) {
  if (!url && fromPanel) return new Trouble("not-allowed");
  return new Trouble(/\.pdf(?:$|[?#])/i.test(url ?? "") ? "pdf" : "protected");
}

/** @param {string} url */
async function closedFrame(url) {
  const site = await askable(url);
  return site ? new Trouble("frame-site", { site }) : new Trouble("frame-unknown");
}

/**
 * The origin to ask for, unless asking cannot help.
 * @param {string} url
 */
async function askable(url) {
  if (!/^https?:/.test(url)) return undefined;
  const { protocol, hostname } = new URL(url);
  const site = `${protocol}//${hostname}`;
  return (await chrome.permissions.contains({ origins: [`${site}/*`] })) ? undefined : site;
}
