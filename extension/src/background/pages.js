/** Calls the script in a tab's frames, and puts it there first. */

import { LONGEST_TEXT, Trouble } from "../common/trouble.js";

/** @import { Frame, Part, Passage, PageScript } from "../common/types.js" */

const PATIENCE_MS = 30_000;
/** Chrome takes a highlight's background only from an author's sheet. Only a user's reaches into shadow roots. */
const ORIGINS = /** @type {const} */ (["AUTHOR", "USER"]);

/**
 * The frames that the extension may read. The browser leaves the others out.
 * @param {number} tabId
 * @returns {Promise<Frame[]>}
 */
export async function surveyed(tabId) {
  const target = { tabId, allFrames: true };
  await patiently(chrome.scripting.executeScript({ target, files: ["content.js"], injectImmediately: true }));
  const replies = await call(target, "survey");
  return replies.flatMap(({ frameId, result }) => (result ? { ...result, frameId } : []));
}

/**
 * @param {number} tabId
 * @param {number} frameId
 * @param {{id: string, part: Part, symbols: boolean}} asked
 * @returns {Promise<string>}
 */
export async function read(tabId, frameId, asked) {
  const [reply] = await call({ tabId, frameIds: [frameId] }, "read", { ...asked, longest: LONGEST_TEXT });
  const text = reply?.result ?? { refused: "unresponsive" };
  if (typeof text !== "string") throw new Trouble(text.refused);
  return text;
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
