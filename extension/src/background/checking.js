/** One check from start to end: read, ask the daemon, paint, and keep the result for the panel. */

import { allChecks, forget, keep, OTHER_KEYS } from "../common/checks.js";
import { withDaemon } from "../common/connection.js";
import { sharedServer } from "../common/membership.js";
import * as pages from "../common/pages.js";
import { noticeOf, Trouble } from "../common/trouble.js";
import { utf16Index } from "../view/offsets.js";
import { inPlainText } from "./marked-up.js";
import { holdQuote } from "./menus.js";
import { readSource, readTab } from "./reading.js";

/** @import { Ask, Check, Passage, Reading } from "../common/types.js" */
/** @import { Daemon } from "../view/daemon.js" */
/** @import { Settings, Span } from "../view/types.js" */

/** A browser ends a background script that has called it for nothing in 30 seconds. */
const KEEP_AWAKE_MS = 20_000;

/** @type {Map<number, AbortController>} */
const running = new Map();

/** A check that is unfinished when this script starts was ended with the script's last run. */
export const recovered = allChecks().then((checks) => {
  const trouble = new Trouble("interrupted").notice;
  const unfinished = checks.filter(([, check]) => check.doing);
  return Promise.all(
    unfinished.map(([tabId, check]) => keep(tabId, { ...check, doing: undefined, trouble })),
  );
});

/**
 * It takes the place of the tab's earlier check, finished or not.
 * @param {number} tabId
 * @param {Ask} ask
 */
export async function start(tabId, ask) {
  running.get(tabId)?.abort();
  const controller = new AbortController();
  running.set(tabId, controller);
  const [tab] = await Promise.all([chrome.tabs.get(tabId), recovered]);
  const awake = setInterval(() => chrome.runtime.getPlatformInfo(), KEEP_AWAKE_MS);
  try {
    await new Run({ ...tab, id: tabId }, ask, controller.signal).run();
  } finally {
    clearInterval(awake);
  }
}

/** @param {number} tabId */
export async function clear(tabId) {
  running.get(tabId)?.abort();
  running.delete(tabId);
  await recovered;
  await Promise.all([forget(tabId), pages.unpaint(tabId)]);
}

class Run {
  #tab;
  #signal;
  /** @type {Check} */
  #check;
  /** The style sheet goes into the page while the daemon works. */
  #styled = Promise.resolve();
  #hasPaint = false;

  /**
   * @param {chrome.tabs.Tab & {id: number}} tab
   * @param {Ask} ask
   * @param {AbortSignal} signal
   */
  constructor(tab, ask, signal) {
    this.#tab = tab;
    this.#signal = signal;
    this.#check = { id: crypto.randomUUID(), ask, title: tab.title ?? "", url: tab.url ?? "", notes: [] };
  }

  async run() {
    const { id, ask } = this.#check;
    try {
      this.#update({ doing: "Reading the page…" });
      if (ask.quote !== undefined) await holdQuote(ask.quote);
      const reading = await (ask.quote === undefined ? readTab : readSource)(this.#tab, ask, id);
      const { part, frameId, place, watched, unread, leftOut } = reading;
      this.#update({ doing: "Checking…", reading: { part, frameId, place, watched, unread, leftOut } });
      this.#styled = this.#restyle(true);
      await this.#inStages((settings) =>
        ask.quote === undefined
          ? this.#findMarks(reading, settings)
          : this.#findQuote(reading, ask.quote, settings),
      );
    } catch (error) {
      if (!this.#signal.aborted) await this.#update({ doing: undefined, trouble: noticeOf(error) });
    }
    await this.#styled;
    if (!this.#hasPaint && !this.#signal.aborted) await this.#restyle(false);
  }

  /**
   * The user's own keys, then the catalogue, then the helper model. Each result is shown as it comes.
   * @param {(settings: Settings) => Promise<Partial<Check>>} ask
   */
  async #inStages(ask) {
    const reportOf = (/** @type {Partial<Check>} */ { result, quoted }) => (result ?? quoted)?.report;
    // A shared server has one answer for a member, and one of release 0.1.0 would refuse the setting.
    let outcome = await ask((await sharedServer()) ? { quick: true } : { quick: true, own_first: true });
    if (reportOf(outcome)?.preliminary) {
      await this.#update({ ...outcome, doing: OTHER_KEYS });
      outcome = await ask({ quick: true });
    }
    if (reportOf(outcome)?.helper === "pending") {
      await this.#update({ ...outcome, doing: "Taking a closer look…" });
      outcome = await ask({});
    }
    await this.#update({ ...outcome, doing: undefined });
  }

  /**
   * @param {Reading} reading
   * @param {Settings} settings
   * @returns {Promise<Partial<Check>>}
   */
  async #findMarks(reading, settings) {
    const { text, markup } = reading;
    const sent = markup ? /** @type {const} */ ({ text: markup.html, kind: "html" }) : { text };
    const request = { ...sent, ...settings, source: this.#check.title, remotes: true };
    const report = inPlainText(await this.#call((daemon) => daemon.check(request, this.#signal)), reading);
    return { result: { text, report }, painted: await this.#paint(reading, report.spans.map(passageOf)) };
  }

  /**
   * @param {Reading} reading
   * @param {string} quote
   * @param {Settings} settings
   * @returns {Promise<Partial<Check>>}
   */
  async #findQuote(reading, quote, settings) {
    const request = { quote, text: reading.text, source: this.#check.title, ...settings, remotes: true };
    const quoted = await this.#call((daemon) => daemon.quote(request, undefined, this.#signal));
    const { location, report } = quoted;
    /** @type {Passage[]} */
    const found = location ? [{ start: location.start, end: location.end, paint: "quote" }] : [];
    return {
      quoted,
      painted: await this.#paint(reading, [...found, ...(report?.spans ?? []).map(passageOf)]),
    };
  }

  /**
   * @template T
   * @param {(daemon: Daemon) => Promise<T>} work
   */
  #call(work) {
    return withDaemon(work, {
      doing: (doing) => this.#update({ doing }),
      note: (note) => this.#update({ notes: [...new Set([...this.#check.notes, note])] }),
    });
  }

  /**
   * @param {Reading} reading
   * @param {Passage[]} spans In code points.
   */
  async #paint({ text, frameId, part }, spans) {
    if (frameId === undefined || part === "google-doc" || this.#signal.aborted) return false;
    const index = utf16Index(text);
    const passages = spans.map(({ start, end, paint }) => ({ start: index(start), end: index(end), paint }));
    this.#hasPaint = passages.length > 0;
    await this.#styled;
    return pages.paint(this.#tab.id, frameId, { id: this.#check.id, passages });
  }

  /** @param {boolean} wanted */
  async #restyle(wanted) {
    const frameId = this.#check.reading?.frameId;
    if (frameId !== undefined) await pages.restyle({ tabId: this.#tab.id, frameIds: [frameId] }, wanted);
  }

  /** @param {Partial<Check>} changes */
  async #update(changes) {
    if (this.#signal.aborted) return;
    await keep(this.#tab.id, Object.assign(this.#check, changes));
  }
}

/**
 * @param {Span} span
 * @returns {Passage}
 */
function passageOf({ start, end, thin }) {
  return { start, end, paint: thin ? "thin" : "mark" };
}
