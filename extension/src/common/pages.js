/** Calls the script in a tab's frames, and puts it there first. */

import { LONGEST_TEXT, Trouble } from "./trouble.js";

/** @import { Check, Frame, Part, Passage, PageScript, Transcript } from "./types.js" */

const PATIENCE_MS = 30_000;
/** Chrome takes a highlight's background only from an author's sheet. Only a user's reaches into shadow roots. */
const ORIGINS = /** @type {const} */ (["AUTHOR", "USER"]);

/**
 * The frames that the extension may read. The browser leaves the others out.
 * @param {number} tabId
 * @param {string} id
 * @returns {Promise<Frame[]>}
 */
export async function surveyed(tabId, id) {
  const target = { tabId, allFrames: true };
  await patiently(chrome.scripting.executeScript({ target, files: ["content.js"], injectImmediately: true }));
  const replies = await call(target, "survey", { id });
  return replies.flatMap(({ frameId, result }) => (result ? { ...result, frameId } : []));
}

/**
 * @param {number} tabId
 * @param {number} frameId
 * @param {{id: string, part: Part}} asked
 * @returns {Promise<Transcript>}
 */
export async function read(tabId, frameId, asked) {
  const [reply] = await call({ tabId, frameIds: [frameId] }, "read", { ...asked, longest: LONGEST_TEXT });
  const found = reply?.result ?? { refused: "unresponsive" };
  if (found.refused) throw new Trouble(found.refused);
  return found;
}

/**
 * Whether the tab still shows what a check read. A frame that does not answer has gone elsewhere.
 * @param {number} tabId
 * @param {Check} check
 */
export async function stillShows(tabId, { id, url, reading }) {
  const { watched: frameIds = [], place } = reading ?? {};
  try {
    if (!place && ((await chrome.tabs.get(tabId)).url ?? "") !== url) return false;
    const replies = frameIds.length > 0 ? await call({ tabId, frameIds }, "stillShows", { id, place }) : [];
    return replies.filter(({ result }) => result === true).length === frameIds.length;
  } catch {
    return false;
  }
}

/**
 * @param {number} tabId
 * @param {Check} check
 * @param {number} passage
 */
export function goTo(tabId, { id, reading }, passage) {
  if (reading?.frameId === undefined) return;
  call({ tabId, frameIds: [reading.frameId] }, "goTo", { id, passage }).catch(() => {});
}

/**
 * @param {number} tabId
 * @param {number} frameId
 * @param {{id: string, passages: Passage[]}} asked
 * @returns {Promise<boolean>} Whether every passage shows.
 */
export async function paint(tabId, frameId, asked) {
  const [reply] = await call({ tabId, frameIds: [frameId] }, "paint", asked).catch(() => []);
  return reply?.result === true;
}

/** @param {number} tabId It may have closed, or gone where the extension may not follow. */
export async function unpaint(tabId) {
  const target = { tabId, allFrames: true };
  await Promise.allSettled([call(target, "clear"), restyle(target, false)]);
}

/**
 * Gives frames the paint's style sheet, or takes it away.
 * @param {chrome.scripting.InjectionTarget} target
 * @param {boolean} wanted
 */
export async function restyle(target, wanted) {
  const sheets = ORIGINS.map((origin) => ({ target, files: ["content/highlight.css"], origin }));
  await Promise.allSettled(sheets.map((sheet) => chrome.scripting.removeCSS(sheet)));
  if (wanted) await Promise.allSettled(sheets.map((sheet) => chrome.scripting.insertCSS(sheet)));
}

/**
 * @param {chrome.scripting.InjectionTarget} target
 * @param {keyof PageScript} method
 * @param {unknown} [asked]
 * @returns {Promise<{frameId: number, result?: any}[]>}
 */
function call(target, method, asked = {}) {
  const func = (/** @type {keyof PageScript} */ name, /** @type {any} */ argument) =>
    Reflect.get(globalThis, Symbol.for("wmlens"))?.[name](argument);
  return patiently(
    chrome.scripting.executeScript({ target, func, args: [method, asked], injectImmediately: true }),
  );
}

/**
 * @template T
 * @param {Promise<T>} work
 * @returns {Promise<T>}
 */
function patiently(work) {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Trouble("unresponsive")), PATIENCE_MS);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
