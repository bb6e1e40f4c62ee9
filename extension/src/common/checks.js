/**
 * Each tab's latest check. Session storage outlives the background script, is never written to disk, and
 * cannot be read from a page.
 */

/** @import { Check } from "./types.js" */

export const OTHER_KEYS = "Your own keys are done. Checking the other keys…";
const PREFIX = "check-";

/**
 * @param {number} tabId
 * @returns {Promise<Check | undefined>}
 */
export async function checkOf(tabId) {
  return /** @type {Check | undefined} */ (
    (await chrome.storage.session.get(PREFIX + tabId))[PREFIX + tabId]
  );
}

/** @returns {Promise<[number, Check][]>} */
export async function allChecks() {
  const stored = Object.entries(await chrome.storage.session.get(null));
  return stored
    .filter(([key]) => key.startsWith(PREFIX))
    .map(([key, check]) => [Number(key.slice(PREFIX.length)), /** @type {Check} */ (check)]);
}

/**
 * When the storage is full, other tabs' results make room.
 * @param {number} tabId
 * @param {Check} check
 */
export async function keep(tabId, check) {
  const store = () => chrome.storage.session.set({ [PREFIX + tabId]: check });
  await store().catch(async () => {
    await Promise.all((await allChecks()).map(([other]) => forget(other)));
    await store();
  });
}

/** @param {number} tabId */
export function forget(tabId) {
  return chrome.storage.session.remove(PREFIX + tabId);
}

/** @param {(tabId: number, check: Check | undefined) => void} listener */
export function onChange(listener) {
  chrome.storage.session.onChanged.addListener((changes) => {
    for (const [key, { newValue }] of Object.entries(changes)) {
      if (key.startsWith(PREFIX)) listener(Number(key.slice(PREFIX.length)), /** @type {Check} */ (newValue));
    }
  });
}
