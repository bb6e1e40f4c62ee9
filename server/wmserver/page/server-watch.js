/** What the server says now: its keys, remotes and helper model, and so which results are out of date. */

import { inTurn } from "./in-turn.js";
import { listed } from "./view/dom.js";

/** @import { Daemon, Problem } from "./view/daemon.js" */
/** @import { Basis, Dated, HelperState, KeyList, RemoteSummary, Settings } from "./view/types.js" */

/** @typedef {{settings: Settings, reports: Dated[]}} Shown Reports, and the settings that they ought to rest on. */

const POLL_MS = 10_000;
const BUSY_POLL_MS = 1_000;
const CHANGES = {
  keys: "The keys or the helper model have changed since the check.",
  remotes: "The remotes have changed since the check.",
  ignore: "The text to ignore has changed since the check.",
};
const PARTS = /** @type {const} */ (["keys", "remotes", "ignore"]);

/** The user would rather not send the text. */
export class Declined extends Error {}

/**
 * It fires `change` when anything that it holds has changed, `contact` whenever the server has answered, and
 * `return` when it answers again after trouble.
 */
export class ServerWatch extends EventTarget {
  /** @type {KeyList | undefined} */
  keys;
  /** @type {HelperState | undefined} */
  helper;
  /** @type {RemoteSummary[]} */
  remotes = [];
  /** The name under which a shared server knows the user. */
  member = "";
  /** @type {Problem | undefined} Why the server cannot be used just now. */
  trouble;

  #daemon;
  #shown;
  /** @type {WeakMap<Dated, string>} */
  #outdated = new WeakMap();
  /** @type {WeakMap<Dated, string>} The text to ignore of each report that the server once found to be current. */
  #ignored = new WeakMap();
  /** @type {Set<string> | undefined} The addresses that the user knows her texts go to. */
  #told;
  #poll = 0;
  /** @type {Promise<void> | undefined} */
  #asking;

  /**
   * @param {Daemon} daemon
   * @param {boolean} isMember
   * @param {() => Shown[]} shown
   */
  constructor(daemon, isMember, shown) {
    super();
    this.#daemon = daemon;
    this.isMember = isMember;
    this.#shown = shown;
  }

  /**
   * @param {Dated | null | undefined} report
   * @returns {string} Empty if it is not out of date.
   */
  whyOutdated(report) {
    return (report && this.#outdated.get(report)) ?? "";
  }

  /** Fails unless the token works. On the user's own computer it never waits for the keys to load. */
  async greet() {
    if (this.isMember) {
      const { name, keys } = await this.#daemon.call("GET", "/v1/member");
      return this.#take({ member: name, keys });
    }
    const { remotes, seed } = await this.#daemon.call("GET", "/v1/tab");
    this.#daemon.seed = seed;
    this.#told ??= new Set(remotes.map((/** @type {RemoteSummary} */ { url }) => url));
    this.#take({ remotes });
  }

  /** Every screen names the remotes that the page began with. One that was added since is asked about first. */
  async beforeSending() {
    if (!this.isMember)
      await (this.#asking ??= this.#askAboutNewRemotes().finally(() => (this.#asking = undefined)));
  }

  /** Resolves once the answers to questions asked after this call are in. It also goes on asking by itself. */
  refresh = inTurn(() => this.#look());

  async fetchCatalogue() {
    await this.#daemon.call("POST", "/v1/catalogue/fetch");
    if (this.keys) this.#take({ keys: { ...this.keys, downloading: true } });
    await this.refresh();
  }

  /**
   * The server refuses to save or sign what is out of date. The screen then shows why.
   * @param {(() => Promise<void>) | undefined} work
   */
  async exporting(work) {
    try {
      await work?.();
    } catch (error) {
      this.refresh();
      throw error;
    }
  }

  async #askAboutNewRemotes() {
    await this.greet();
    const added = this.remotes.filter(({ url }) => !this.#told?.has(url));
    if (added.length === 0) return;
    const places = listed(added.map(({ name, url }) => `“${name}” at ${url}`));
    if (!confirm(`A remote was added since this page was opened. Send the text to ${places}?`)) {
      throw new Declined("The check was called off, and no text was sent to the new remote.");
    }
    for (const { url } of added) this.#told?.add(url);
  }

  async #look() {
    clearTimeout(this.#poll);
    try {
      await this.greet();
      const wasAway = Boolean(this.trouble);
      this.#take({ trouble: undefined });
      if (wasAway) this.dispatchEvent(new Event("return"));
      this.dispatchEvent(new Event("contact"));
      if (!this.isMember) {
        const [keys, helper] = await Promise.all(
          ["/v1/keys", "/v1/helper"].map((path) => this.#daemon.call("GET", path)),
        );
        this.#take({ keys, helper });
      }
      for (const shown of this.#shown()) await this.#judge(shown);
    } catch (error) {
      this.#take({ trouble: /** @type {Problem} */ (error) });
      for (const shown of this.#shown()) this.#judgeAlone(shown);
    }
    const isBusy =
      this.keys?.downloading || this.helper?.state === "installing" || this.trouble?.status === 0;
    this.#poll = setTimeout(() => this.refresh(), isBusy ? BUSY_POLL_MS : POLL_MS);
  }

  /**
   * Only reports that were here before the question are judged by its answer.
   * @param {Shown} shown
   */
  async #judge({ settings, reports }) {
    const full = reports.filter(({ basis, preliminary }) => basis && !preliminary);
    if (full.length === 0) return;
    /** @type {Basis} */
    const now = await this.#daemon.call("POST", "/v1/basis", settings);
    for (const report of full) {
      const part = PARTS.find((part) => report.basis?.[part] !== now[part]);
      this.#mark(report, part ? CHANGES[part] : "");
      if (!part) this.#ignored.set(report, settings.ignore ?? "");
    }
  }

  /**
   * While the server is away, only a change in the text to ignore can be seen.
   * @param {Shown} shown
   */
  #judgeAlone({ settings: { ignore = "" }, reports }) {
    for (const report of reports) {
      if ((this.#ignored.get(report) ?? ignore) !== ignore) this.#mark(report, CHANGES.ignore);
    }
  }

  /**
   * @param {Dated} report
   * @param {string} why
   */
  #mark(report, why) {
    if (why === this.whyOutdated(report)) return;
    this.#outdated.set(report, why);
    this.dispatchEvent(new Event("change"));
  }

  /**
   * What has not changed stays the same object, so that a screen need not draw it again.
   * @param {Partial<ServerWatch>} news
   */
  #take(news) {
    const known = /** @type {Record<string, unknown>} */ (this);
    const changed = Object.entries(news).filter(
      ([name, now]) => JSON.stringify(now) !== JSON.stringify(known[name]),
    );
    Object.assign(this, Object.fromEntries(changed));
    if (changed.length > 0) this.dispatchEvent(new Event("change"));
  }
}
