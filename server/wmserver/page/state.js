/** What the screens share, and the actions that more than one of them offers. */

import { Classroom } from "./classroom.js";
import { isQuick, reportOf } from "./entries.js";
import { KeptWork } from "./kept-work.js";
import { announce, complain } from "./notices.js";
import { ServerWatch } from "./server-watch.js";

/** @import { Chosen } from "./classroom.js" */
/** @import { Shown } from "./server-watch.js" */
/** @import { Daemon } from "./view/daemon.js" */
/** @import { CheckRequest, QuoteReport, Story, Submission } from "./view/types.js" */

/**
 * @typedef {object} Screen
 * @property {string} title
 * @property {HTMLElement} element
 * @property {() => void} [update] Called at first, and whenever the state changes.
 * @property {(files: Chosen[]) => unknown} [onDrop] In place of checking what is dropped.
 *
 * @typedef {{text: string, files: Chosen[]}} Given A text that was pasted, or else the files that were chosen.
 * @typedef {{title: string, submission: Submission, request?: CheckRequest, checking?: boolean}} Single
 */

/** @returns {Given} */
const nothing = () => ({ text: "", files: [] });

export class State extends EventTarget {
  /** What is in the box for pasting. */
  draft = "";
  ignore = "";
  /** @type {Single | undefined} */
  single;
  /** @type {{quote: string, sources: Given, result?: QuoteReport}} */
  quoting = { quote: "", sources: nothing() };
  /** @type {{story: Given, sources: Given, result?: Story}} */
  reporting = { story: nothing(), sources: nothing() };
  /** Grows whenever one of the above changes. */
  #edits = 0;
  /** @type {AbortController | undefined} */
  #checking;

  /**
   * @param {Daemon} daemon
   * @param {boolean} isMember
   */
  constructor(daemon, isMember) {
    super();
    this.daemon = daemon;
    this.server = new ServerWatch(daemon, isMember, () => this.#shown());
    this.classroom = new Classroom(this);
    const { classroom } = this;
    this.kept = new KeptWork(daemon, {
      texts: {
        version: () => this.#edits,
        save: () => this.#save(),
        restore: (saved) => this.#restore(saved),
      },
      class: {
        version: () => classroom.version,
        save: () => classroom.save(),
        restore: (saved) => classroom.restore(saved),
      },
    });
    this.server.addEventListener("change", () => this.changed());
  }

  /** What an explicit check is made with now. */
  get settings() {
    return { ignore: this.ignore.trim() && this.ignore, remotes: true };
  }

  get hasWork() {
    return this.classroom.uploads.length > 0 || Boolean(this.ignore);
  }

  changed() {
    this.dispatchEvent(new Event("change"));
  }

  /** Call this after changing a text or a result that the state itself holds. */
  edited() {
    this.#edits += 1;
    this.changed();
  }

  /** @param {string} text */
  setIgnore(text) {
    this.ignore = text;
    this.edited();
    this.server.refresh();
  }

  /** @param {string} passage */
  alsoIgnore(passage) {
    this.setIgnore([this.ignore.trim(), passage].filter(Boolean).join("\n\n"));
  }

  /** @param {Chosen[]} files */
  checkFiles(files) {
    if (files.length === 0) return complain("There are no documents in that folder.");
    this.classroom.add(files);
    announce("Checking.");
    location.hash = "#/results";
  }

  /**
   * Shows the result for the user's own keys at once, and the full one in its place when that is in.
   * @param {CheckRequest} request
   */
  async checkText(request) {
    this.#checking?.abort();
    const { signal } = (this.#checking = new AbortController());
    const check = async (/** @type {boolean} */ quick) => {
      await this.server.beforeSending();
      const asked = { ...request, ...this.settings, quick, own_first: quick };
      return this.daemon.call("POST", "/v1/check/prose", asked, signal);
    };
    /** @type {Single | undefined} */
    let single;
    try {
      single = { title: request.source || "Text", submission: await check(true), request, checking: true };
      this.show(single);
      if (isQuick(single.submission.report)) single.submission = await check(false);
      announce(single.submission.report.wording.headline);
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      if (single) single.checking = false;
      this.edited();
    }
  }

  async checkSample() {
    this.show({ title: "Sample essay", submission: await this.daemon.call("POST", "/v1/sample") });
  }

  /** @param {Single} single */
  show(single) {
    this.single = single;
    this.edited();
    if (location.hash === "#/text") dispatchEvent(new HashChangeEvent("hashchange"));
    location.hash = "#/text";
  }

  /** @returns {Shown[]} */
  #shown() {
    const essays = [...this.classroom.entries.map(reportOf), this.single?.submission.report];
    const quotes = [this.quoting.result, ...(this.reporting.result?.quotations ?? [])];
    return [
      { settings: this.settings, reports: essays.flatMap((report) => report ?? []) },
      { settings: { remotes: true }, reports: quotes.flatMap((quote) => quote?.report ?? []) },
    ];
  }

  #save() {
    const { draft, ignore, single, quoting, reporting } = this;
    return { draft, ignore, single: single && { ...single, checking: false }, quoting, reporting };
  }

  /** @param {Partial<State>} saved */
  #restore(saved) {
    Object.assign(this, saved);
    for (const given of [this.quoting.sources, this.reporting.story, this.reporting.sources]) {
      given.files = given.files.filter(({ file }) => file);
    }
  }
}
