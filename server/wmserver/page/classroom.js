/** The files that the user has added, and their results. A result is only ever replaced by a newer one. */

import {
  COMPARISONS,
  failure,
  giveUpFullCheck,
  groupOf,
  isQuick,
  newEntry,
  reportOf,
  sourceOf,
  withResult,
} from "./entries.js";
import { clearComplaint, complain, messageOf } from "./notices.js";
import { Declined } from "./server-watch.js";

/** @import { Entry } from "./entries.js" */
/** @import { State } from "./state.js" */
/** @import { Overview, Result, Settings, Submission } from "./view/types.js" */

/**
 * @typedef {{file: File, path: string}} Chosen
 *
 * @typedef {object} Upload One document or ZIP, with any signature beside it.
 * @property {string} path
 * @property {string} identity
 * @property {Chosen[]} files Empty if they did not survive a reload.
 * @property {number} batch The same for the files that were added together.
 * @property {Entry[]} entries
 * @property {string[]} removed The documents in it whose rows were taken away.
 * @property {boolean} done Each document in it has a row.
 * @property {{source: string, fraction: number}} [now]
 */

/** A browser keeps six connections to a host. The rest are left for other requests. */
const AT_ONCE = 4;

export class Classroom {
  /** @type {Upload[]} */
  uploads = [];
  /** @type {Overview | undefined} Once every file has had its first check. */
  overview;
  /** @type {{by: "student" | "result", descending: boolean}} */
  order = { by: "student", descending: false };
  /** Grows with every change that is worth keeping. */
  version = 0;
  /** How many rows the latest files took the place of. */
  replaced = 0;
  /** What is still to be done for the class as a whole. */
  #owed = { merging: false, settling: false, comparing: false };

  #state;
  /** @type {Set<Upload>} */
  #running = new Set();
  /** @type {WeakMap<Upload, boolean>} Whether each file that broke off is still to be tried again unasked. */
  #brokenOff = new WeakMap();
  #abort = new AbortController();
  /** @type {AbortController | undefined} */
  #comparing;

  /** @param {State} state */
  constructor(state) {
    this.#state = state;
  }

  get busy() {
    return this.#running.size > 0;
  }

  /** Whether every row has been checked and compared with the others. */
  get isFinished() {
    return Boolean(this.overview) && !this.busy && !this.#owed.comparing;
  }

  /** In the order in which they were added. */
  get entries() {
    return this.uploads.flatMap((upload) => upload.entries);
  }

  /** In the order that the user chose. */
  get sorted() {
    const compare = COMPARISONS[this.order.by];
    return this.entries.sort(this.order.descending ? (a, b) => compare(b, a) : compare);
  }

  /** The rows that are out of date, or whose check did not finish. */
  get due() {
    return this.entries.filter(
      (entry) => !entry.again && (entry.unfinished || this.#state.server.whyOutdated(reportOf(entry))),
    );
  }

  /** @param {Chosen[]} chosen A file that is here already gets back any rows that were taken away. */
  add(chosen) {
    const batch = (this.uploads.at(-1)?.batch ?? 0) + 1;
    const known = new Map(this.uploads.map((upload) => [upload.identity, upload]));
    for (const files of withSidecars(chosen)) {
      const identity = files.map(({ file, path }) => `${file.size}/${file.lastModified}/${path}`).join();
      const twin = known.get(identity);
      if (twin) Object.assign(twin, { files, removed: [], done: twin.done && twin.removed.length === 0 });
      else
        this.uploads.push({
          path: files[0].path,
          identity,
          files,
          batch,
          entries: [],
          removed: [],
          done: false,
        });
    }
    if (this.uploads.some(({ done }) => !done)) this.overview = undefined;
    this.#rowsChanged();
    this.replaced = 0;
    this.#owed.merging = batch > 1;
    this.checkAgain(this.due);
  }

  /**
   * The other results stay as they are, and take nothing more from a shared server's allowance.
   * @param {Entry[]} entries
   */
  checkAgain(entries) {
    for (const entry of entries) entry.again = true;
    for (const upload of this.uploads.filter(({ entries }) =>
      entries.some(({ isRest, again }) => isRest && again),
    )) {
      Object.assign(upload, { done: false, entries: upload.entries.filter(({ isRest }) => !isRest) });
      this.#owed.merging = true;
    }
    this.carryOn();
  }

  /** Starts whatever is waiting, the first checks before the full ones. */
  carryOn() {
    const idle = this.uploads.filter((upload) => !this.#running.has(upload));
    const waiting = [
      ...idle.filter(({ done }) => !done),
      ...idle.filter((each) => each.done && awaited(each).length),
    ];
    for (const upload of waiting.slice(0, AT_ONCE - this.#running.size))
      this.#work(upload, this.#abort.signal);
    const hasRows = this.uploads.length > 0 && this.uploads.every(({ done }) => done);
    const isDue = !this.overview || (this.#owed.comparing && !this.busy);
    if (hasRows && isDue && !this.#comparing) this.#compare();
    this.#changed();
  }

  /** Tries again a comparison that the server was not there for. */
  resume() {
    if (this.#owed.comparing && !this.busy && !this.#comparing) this.carryOn();
  }

  /** Goes on with the files that the server broke off. Each gets one such try, in case it was the cause. */
  finishBrokenOff() {
    const broken = this.uploads.filter((upload) => this.#brokenOff.get(upload));
    if (broken.length === 0) return;
    for (const upload of broken) this.#brokenOff.set(upload, false);
    clearComplaint();
    this.checkAgain(broken.flatMap(({ entries }) => entries.filter(({ isRest }) => isRest)));
  }

  /** Keep the results so far. Each file that was not finished gets a row that says so. */
  stop() {
    this.#halt();
    for (const upload of this.uploads) this.#giveUp(upload, "The check was stopped.");
    this.#rowsChanged();
    this.carryOn();
  }

  /** @param {Entry} entry */
  remove(entry) {
    this.#drop(entry);
    this.#rowsChanged();
    this.carryOn();
  }

  clear() {
    this.#halt();
    Object.assign(this, { uploads: [], overview: undefined, replaced: 0 });
    this.#changed();
  }

  /** @param {Classroom["order"]["by"]} by */
  sort(by) {
    this.order = { by, descending: this.order.by === by && !this.order.descending };
    this.#changed();
  }

  save() {
    return { uploads: this.uploads, overview: this.overview, order: this.order, owed: this.#owed };
  }

  /** @param {ReturnType<Classroom["save"]>} saved */
  restore({ owed, ...rest }) {
    Object.assign(this, rest);
    this.#owed = owed;
    for (const upload of this.uploads) if (upload.files.some(({ file }) => !file)) upload.files = [];
  }

  /** @param {Upload | undefined} upload */
  filesOf(upload) {
    if (upload?.files.length) return upload.files;
    throw new Error(`This tab no longer has the file “${upload?.path}”. Add it again.`);
  }

  /** @param {Entry} entry */
  uploadOf(entry) {
    return this.uploads.find(({ entries }) => entries.includes(entry));
  }

  #changed() {
    this.version += 1;
    this.#state.changed();
  }

  #halt() {
    this.#abort.abort();
    this.#abort = new AbortController();
    this.#running.clear();
    this.#rowsChanged();
  }

  #rowsChanged() {
    this.#comparing?.abort();
    this.#comparing = undefined;
    this.#owed.comparing = true;
  }

  /** @param {Entry} entry */
  #drop(entry) {
    const upload = this.uploadOf(entry);
    if (!upload) return;
    upload.entries = upload.entries.filter((other) => other !== entry);
    upload.removed.push(entry.source);
    this.uploads = this.uploads.filter(({ done, entries }) => !done || entries.length > 0);
    if (this.uploads.length === 0) this.overview = undefined;
  }

  /**
   * @param {Upload} upload
   * @param {AbortSignal} signal
   */
  async #work(upload, signal) {
    this.#running.add(upload);
    try {
      await this.#state.server.beforeSending();
      await (upload.done ? this.#checkInFull(upload, signal) : this.#checkFirst(upload, signal));
    } catch (error) {
      if (signal.aborted) return;
      complain(error);
      if (error instanceof Declined) return this.stop();
      if (!upload.done && !this.#brokenOff.has(upload)) this.#brokenOff.set(upload, true);
      this.#giveUp(upload, messageOf(error));
    }
    if (signal.aborted) return;
    this.#running.delete(upload);
    this.#owed.settling = true;
    // The first comparison names the students, and is worth finishing while the full checks go on.
    if (this.overview || !this.busy) this.#rowsChanged();
    else this.#owed.comparing = true;
    if (!this.busy) this.#state.server.refresh();
    this.carryOn();
  }

  /**
   * The user's own keys come first, and wait for neither the published keys nor the helper model.
   * @param {Upload} upload
   * @param {AbortSignal} signal
   */
  async #checkFirst(upload, signal) {
    upload.now = { source: upload.path, fraction: 0 };
    const skip = [...upload.removed, ...upload.entries.map(({ source }) => source)];
    for await (const { result, student } of this.#results(
      upload,
      { quick: true, own_first: true, skip },
      signal,
    )) {
      upload.entries.push(newEntry(result, student));
    }
    upload.done = true;
    if (upload.entries.length === 0) this.uploads = this.uploads.filter((other) => other !== upload);
  }

  /**
   * @param {Upload} upload
   * @param {AbortSignal} signal
   */
  async #checkInFull(upload, signal) {
    const waiting = Map.groupBy(awaited(upload), ({ source }) => source);
    let cause = "The file no longer holds this document.";
    for await (const { result, student } of this.#results(upload, { only: [...waiting.keys()] }, signal)) {
      const same = waiting.get(sourceOf(result));
      // A ZIP can hold two files of one name.
      const at = Math.max(0, same?.findIndex((entry) => textOf(entry.result) === textOf(result)) ?? 0);
      if (!same) upload.entries.push(newEntry(result, student));
      else if (same[at] && "error" in result && reportOf(same[at])) complain((cause = result.error));
      else
        for (const entry of same.splice(at, 1)) Object.assign(entry, withResult(result, entry.row.student));
    }
    for (const entry of [...waiting.values()].flat()) giveUpFullCheck(entry, cause);
  }

  /**
   * @param {Upload} upload
   * @param {Settings} pass
   * @param {AbortSignal} signal
   */
  async *#results(upload, pass, signal) {
    const settings = { ...this.#state.settings, ...pass, from_folder: upload.path.includes("/") };
    for await (const event of this.#state.daemon.checkFiles(this.filesOf(upload), settings, signal)) {
      signal.throwIfAborted();
      if (event.event === "progress") {
        upload.now = event;
        this.#state.changed();
      } else {
        yield event;
        this.#changed();
      }
    }
  }

  /**
   * @param {Upload} upload
   * @param {string} cause
   */
  #giveUp(upload, cause) {
    for (const entry of awaited(upload)) giveUpFullCheck(entry, cause);
    if (upload.done) return;
    const error = `${upload.entries.length > 0 ? "The rest of this file was not checked. " : ""}${cause}`;
    const name = upload.path.replace(/^.*\//s, "");
    const rest = newEntry(failure(upload.path, error), name);
    upload.entries.push({ ...rest, unfinished: true, isRest: true });
    upload.done = true;
  }

  /** Only the latest comparison counts. One that fails stays owed. */
  async #compare() {
    const { signal } = (this.#comparing = new AbortController());
    const isLast = !this.busy;
    /** @type {(path: string, more?: object) => Promise<[Entry[], any]>} */
    const ask = async (path, more) => {
      const { entries } = this;
      const results = entries.map(({ result }) => result);
      const answer = await this.#state.daemon.call("POST", path, { results, ...more }, signal);
      signal.throwIfAborted();
      return [entries, answer];
    };
    try {
      if (this.#owed.merging) {
        const batches = this.uploads.flatMap(({ entries, batch }) => entries.map(() => batch));
        const [entries, { later }] = await ask("/v1/class/repeats", { batches });
        for (const [at, next] of Object.entries(later)) this.#merge(entries[Number(at)], entries[next]);
        this.#owed.merging = false;
      }
      if (isLast && this.#owed.settling && this.entries.some((entry) => groupOf(entry) === "found")) {
        const [entries, { replaced }] = await ask("/v1/class/settle", { settings: this.#state.settings });
        for (const [at, result] of Object.entries(replaced)) entries[Number(at)].result = result;
        this.#owed.settling = false;
      }
      const compared = this.entries.map(({ result }) => result);
      const [entries, { rows, ...overview }] = await ask("/v1/class");
      for (const [at, entry] of entries.entries()) if (entry.result === compared[at]) entry.row = rows[at];
      this.overview = { ...overview, rows: [] };
      this.#owed.comparing = !isLast;
    } catch (error) {
      if (signal.aborted) return;
      const headline = "The submissions have not been compared with each other yet.";
      this.overview = { rows: [], counts: [], cautions: [messageOf(error)], chance: "", headline };
    }
    this.#comparing = undefined;
    this.#changed();
  }

  /**
   * The later copy takes the row and its address, unless the server could not check the same text this time.
   * @param {Entry} earlier
   * @param {Entry} later
   */
  #merge(earlier, later) {
    const isWorse = groupOf(later) === "incomplete" && textOf(later.result) === textOf(earlier.result);
    later.id = earlier.id;
    this.#drop(isWorse ? later : earlier);
    this.replaced += 1;
  }
}

/**
 * The entries that wait for a full check.
 * @param {Upload} upload
 */
function awaited({ entries }) {
  return entries.filter((entry) => entry.again || (isQuick(reportOf(entry)) && !entry.unfinished));
}

/** @param {Result} result */
function textOf(result) {
  return /** @type {Partial<Submission>} */ (result).text;
}

/**
 * The files in groups that travel together. Only a `.c2pa` signature and the files that it may be for share one.
 * @param {Chosen[]} files
 */
function withSidecars(files) {
  const stem = (/** @type {string} */ path) => path.replace(/\.[^./]*$/, "");
  const signed = new Set(files.filter(({ path }) => /\.c2pa$/i.test(path)).map(({ path }) => stem(path)));
  const group = (/** @type {Chosen} */ chosen) =>
    [chosen.path, stem(chosen.path)].find((name) => signed.has(name)) ?? chosen;
  return [...Map.groupBy(files, group).values()];
}
