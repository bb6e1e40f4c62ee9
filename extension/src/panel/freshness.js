/** Tells when a result is out of date: the page shows something else, or the keys or remotes have changed. */

import { runningDaemon, withDaemon } from "../common/connection.js";
import { stillShows } from "../common/pages.js";

/** @import { Check } from "../common/types.js" */
/** @import { Daemon } from "../view/daemon.js" */
/** @import { Report } from "../view/types.js" */

/** Those of every check from the browser. */
export const SETTINGS = { remotes: true };
const [PAGE_MS, KEYS_MS] = [400, 2000];
/** A pause lasts at least this many times as long as the look before it, so a long page is not slowed down. */
const PAUSE_RATIO = 8;
const PAGE_CHANGED = "The page has changed since this check. The result is for what it showed before.";
const KEYS_CHANGED = "Your keys or remotes have changed since this check.";

export class Freshness {
  #pageChanged = false;
  #keysChanged = false;
  #onChange;
  #signal;
  /** @type {(() => Promise<void>)[]} */
  #looks = [];

  /**
   * @param {(why: string | undefined) => void} onChange Hears why the result is out of date, if it is.
   * @param {AbortSignal} signal Ends the watch.
   */
  constructor(onChange, signal) {
    this.#onChange = onChange;
    this.#signal = signal;
  }

  get why() {
    return this.#pageChanged ? PAGE_CHANGED : this.#keysChanged ? KEYS_CHANGED : undefined;
  }

  /** Looks at once, as is needed before a result is saved. */
  async isCurrent() {
    await Promise.all(this.#looks.map((look) => look()));
    return !this.why;
  }

  /**
   * A grading tool swaps one student's essay for the next, and the old verdict must not be taken for the new one's.
   * @param {number} tabId
   * @param {Check} check
   */
  watchPage(tabId, check) {
    const look = async () => {
      this.#pageChanged = !(await stillShows(tabId, check));
      this.#tell();
    };
    this.#looks.push(look);
    this.#repeat(look, PAGE_MS);
  }

  /**
   * A daemon that is not running is started for this only when the user comes back to the result.
   * @param {Pick<Report, "basis" | "preliminary">[]} reports
   */
  watchKeys(reports) {
    const bases = reports.flatMap(({ basis, preliminary }) => (basis && !preliminary ? basis : []));
    if (bases.length === 0) return;
    const compare = async (/** @type {Daemon | undefined} */ daemon) => {
      const now = await daemon?.call("POST", "/v1/basis", SETTINGS, this.#signal);
      if (!now) return;
      this.#keysChanged = bases.some(({ keys, remotes }) => keys !== now.keys || remotes !== now.remotes);
      this.#tell();
    };
    // Without an answer nothing is known. Saving asks the daemon too, and then says what is wrong.
    const look = () => withDaemon(compare).catch(() => {});
    const onFocus = (/** @type {number} */ id) => id === chrome.windows.WINDOW_ID_NONE || look();
    chrome.windows.onFocusChanged.addListener(onFocus);
    this.#signal.addEventListener("abort", () => chrome.windows.onFocusChanged.removeListener(onFocus));
    this.#looks.push(look);
    look().then(() =>
      this.#repeat(
        () =>
          runningDaemon()
            .then(compare)
            .catch(() => {}),
        KEYS_MS,
      ),
    );
  }

  /**
   * @param {() => Promise<void>} look
   * @param {number} pause In milliseconds.
   */
  async #repeat(look, pause) {
    while (!this.#signal.aborted) {
      const began = performance.now();
      await look();
      const wait = Math.min(10 * pause, Math.max(pause, PAUSE_RATIO * (performance.now() - began)));
      await new Promise((resume) => setTimeout(resume, wait));
    }
  }

  #tell() {
    if (!this.#signal.aborted) this.#onChange(this.why);
  }
}
