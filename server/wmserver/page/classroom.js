/** The files that the user has added, and their results. They live in this tab alone. */

import { messageOf } from "./notices.js";
import { Problem } from "./view/daemon.js";

/** @import { Daemon } from "./view/daemon.js" */
/** @import { Count, Label, Overview, Result, Settings, Submission } from "./view/types.js" */

/**
 * @typedef {{file: File, path: string}} Chosen
 * @typedef {{id: number, student: string, source: string, result: Result, labels: Label[][], again?: boolean}} Entry
 *   `again`: it was incomplete, and waits for another check.
 * @typedef {Chosen & {files: Chosen[], entries: Entry[], done: boolean, now?: {source: string, fraction: number}}} Upload
 */

/** A browser keeps six connections to a host. The rest are left for other requests. */
const AT_ONCE = 4;

export class Classroom {
  /** @type {Upload[]} */
  uploads = [];
  /** @type {Overview | undefined} Once every file has had its quick check. */
  overview;
  /** @type {Settings} What these results were checked with. */
  settings = {};
  /** Whether the keys have changed since. */
  stale = false;
  /** @type {{by: "student" | "result", descending: boolean}} */
  order = { by: "student", descending: false };

  #daemon;
  #onChange;
  #onError;
  /** @type {Upload[]} */
  #queue = [];
  #running = 0;
  #lastId = 0;
  #abort = new AbortController();
  /** @type {AbortController | undefined} */
  #comparing;

  /**
   * @param {Daemon} daemon
   * @param {() => void} onChange
   * @param {(error: unknown) => void} onError
   */
  constructor(daemon, onChange, onError) {
    this.#daemon = daemon;
    this.#onChange = onChange;
    this.#onError = onError;
  }

  get busy() {
    return this.#running > 0;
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

  /**
   * @param {Chosen[]} files One that is here already is left as it is.
   * @param {Settings} settings If they differ from the last, every file is checked again.
   */
  add(files, settings) {
    const known = new Set(this.uploads.flatMap((upload) => upload.files).map(identity));
    const added = files.filter((chosen) => !known.has(identity(chosen)));
    if (this.stale || settings.ignore !== this.settings.ignore) added.unshift(...this.#reset());
    const uploads = withSidecars(added).map((files) => ({ ...files[0], files, entries: [], done: false }));
    if (uploads.length === 0) return;
    this.settings = { ...settings, remotes: true };
    this.uploads.push(...uploads);
    this.#queue.splice(this.#queue.filter(({ done }) => !done).length, 0, ...uploads);
    this.#comparing?.abort();
    this.overview = undefined;
    this.#startWork();
  }

  /** @param {Settings} settings */
  checkAgain(settings) {
    this.add(this.#reset(), settings);
  }

  /**
   * The other results stay as they are, and take nothing more from a shared server's allowance.
   * @param {Entry[]} [among]
   */
  checkIncomplete(among = this.entries) {
    if (this.busy) return;
    for (const entry of among) entry.again = canBeCompleted(entry);
    this.#queue.push(...this.uploads.filter(({ entries }) => entries.some(({ again }) => again)));
    this.#startWork();
  }

  /** Keep the results so far. Each file that was not finished gets a row that says so. */
  stop() {
    this.#halt();
    this.stale ||= this.uploads.some(({ done, entries }) => !done || entries.some(isPending));
    for (const entry of this.entries) entry.again = false;
    failUnasked(this.entries, "The check was stopped.");
    for (const upload of this.uploads.filter(({ done }) => !done)) {
      this.#fail(upload, "The check was stopped before this file was finished.");
    }
    this.#onChange();
    this.#compare();
  }

  clear() {
    this.#reset();
    this.#onChange();
  }

  #startWork() {
    while (this.#running < AT_ONCE && this.#queue.length > 0) this.#work(this.#abort.signal);
    this.#onChange();
  }

  #reset() {
    this.#halt();
    this.overview = undefined;
    this.stale = false;
    return this.uploads.splice(0).flatMap((upload) => upload.files);
  }

  #halt() {
    this.#abort.abort();
    this.#comparing?.abort();
    this.#abort = new AbortController();
    this.#queue = [];
    this.#running = 0;
  }

  /**
   * Every file gets a quick check first. One that the helper model could say more about then queues again.
   * @param {AbortSignal} signal
   */
  async #work(signal) {
    this.#running += 1;
    for (let upload; (upload = this.#queue.shift());) {
      const quick = !upload.done;
      if (upload.entries.some(({ again }) => again)) await this.#complete(upload, signal);
      else await this.#check(upload, quick, signal);
      if (signal.aborted) return;
      if (quick && upload.entries.some(isPending)) this.#queue.push(upload);
      if (this.uploads.every(({ done, entries }) => done && !entries.some(({ again }) => again)))
        this.#compare();
      this.#onChange();
    }
    this.#running -= 1;
    this.#onChange();
  }

  /**
   * @param {Upload} upload
   * @param {boolean} quick
   * @param {AbortSignal} signal
   */
  async #check(upload, quick, signal) {
    upload.now = { source: upload.path, fraction: 0 };
    const settings = { ...this.settings, quick, from_folder: upload.path.includes("/") };
    try {
      for await (const event of this.#daemon.checkFiles(upload.files, settings, signal)) {
        signal.throwIfAborted();
        if (event.event === "progress") upload.now = event;
        else if (quick) this.#record(upload, event.result, event.student);
        else refine(upload, event.result);
        this.#onChange();
      }
      upload.done = true;
    } catch (error) {
      if (signal.aborted) return;
      if (quick) this.#fail(upload, messageOf(error));
      if (!quick || !(error instanceof Problem && error.status)) this.#onError(error);
    }
    if (!quick && failUnasked(upload.entries, "The full check failed.")) this.stale = true;
  }

  /**
   * A remote is sent nothing but the prose, so an essay that only a remote missed is checked by its text, without
   * the rest of its ZIP. One that fails again stays incomplete.
   * @param {Upload} upload
   * @param {AbortSignal} signal
   */
  async #complete(upload, signal) {
    const waiting = upload.entries.filter(({ again }) => again);
    const onlyRemotes = waiting.flatMap(gapsOf).every(({ kind }) => kind === "remote");
    if (onlyRemotes && waiting.length < upload.entries.length) {
      for (const entry of waiting) await this.#completeByText(entry, signal);
    } else {
      await this.#check(upload, false, signal);
    }
    if (!signal.aborted) for (const entry of waiting) entry.again = false;
  }

  /**
   * @param {Entry} entry
   * @param {AbortSignal} signal
   */
  async #completeByText(entry, signal) {
    const { result: earlier, source } = entry;
    if (!("report" in earlier)) return;
    try {
      const report = await this.#daemon.check({ ...this.settings, text: earlier.text, source }, signal);
      signal.throwIfAborted();
      // These were read from the file, which the text alone cannot show.
      const { signature, hidden, wording } = earlier.report;
      Object.assign(report, { signature, hidden });
      Object.assign(report.wording, { signature: wording.signature, hidden: wording.hidden });
      replace(entry, { text: earlier.text, report });
      this.#onChange();
    } catch (error) {
      if (!signal.aborted) this.#onError(error);
    }
  }

  /**
   * @param {Upload} upload
   * @param {string} error
   */
  #fail(upload, error) {
    this.#record(upload, { source: upload.path, verdict: "error", error }, upload.file.name);
    upload.done = true;
  }

  /**
   * @param {Upload} upload
   * @param {Result} result
   * @param {string} student
   */
  #record(upload, result, student) {
    const { source } = "report" in result ? result.report : result;
    const labels = "report" in result ? result.report.wording.labels : [];
    upload.entries.push({ id: ++this.#lastId, student, source, result, labels });
  }

  /** Only the latest comparison counts. */
  async #compare() {
    this.#comparing?.abort();
    const { signal } = (this.#comparing = new AbortController());
    const { entries } = this;
    const results = entries.map(({ result }) => result);
    try {
      /** @type {Overview} */
      const overview = await this.#daemon.call("POST", "/v1/class", { results }, signal);
      signal.throwIfAborted();
      for (const [at, { student, labels }] of overview.rows.entries()) {
        if (entries[at].result === results[at]) Object.assign(entries[at], { student, labels });
      }
      this.overview = overview;
    } catch (error) {
      if (signal.aborted) return;
      this.overview = {
        rows: [],
        counts: [],
        cautions: [],
        chance: "",
        headline: "The submissions could not be compared with each other.",
      };
      this.#onError(error);
    }
    this.#onChange();
  }
}

/**
 * Put a full check's result in the place of a quick or an incomplete one.
 * @param {Upload} upload
 * @param {Result} result
 */
function refine({ entries }, result) {
  if (!("report" in result)) return;
  const isSame = (/** @type {Entry} */ entry) =>
    entry.source === result.report.source && "text" in entry.result && entry.result.text === result.text;
  const entry = entries.find((entry) => (isPending(entry) || entry.again) && isSame(entry));
  if (entry) replace(entry, result);
}

/**
 * @param {Entry} entry
 * @param {Submission} result
 */
function replace(entry, result) {
  Object.assign(entry, { result, labels: result.report.wording.labels, again: false });
}

/**
 * A quick check leaves the shared server to the full one. Where that never comes, "No mark found" must not stay.
 * @param {Entry[]} entries
 * @param {string} cause
 * @returns {boolean} Whether there was such an entry.
 */
function failUnasked(entries, cause) {
  const unasked = entries.filter(
    (entry) =>
      isPending(entry) &&
      ["not_found", "too_short"].includes(groupOf(entry)) &&
      notCheckedOf(entry).some(({ kind }) => kind === "remote"),
  );
  for (const entry of unasked) {
    const error = `${cause} Your shared server has not checked this file. Check again.`;
    entry.result = { source: entry.source, verdict: "error", error };
  }
  return unasked.length > 0;
}

/** @param {Entry} entry */
function notCheckedOf({ result }) {
  return "report" in result ? result.report.not_checked : [];
}

/** @param {Entry} entry */
export function gapsOf(entry) {
  return notCheckedOf(entry).filter(({ is_gap }) => is_gap);
}

/**
 * Whether another check could finish it. A scanned page would be just as unreadable the next time.
 * @param {Entry} entry
 */
export function canBeCompleted(entry) {
  const { result } = entry;
  if (!("report" in result) || result.report.verdict !== "incomplete") return false;
  return result.report.keys.length === 0 || gapsOf(entry).some(({ kind }) => kind !== "content");
}

/** @param {Entry} entry */
export function isPending({ result }) {
  return "report" in result && result.report.helper === "pending";
}

/**
 * @param {Entry} entry
 * @returns {Count["group"]}
 */
export function groupOf({ result }) {
  return "report" in result ? result.report.wording.group : result.verdict;
}

/** @param {Entry} entry */
export function outcomeOf({ result }) {
  return "report" in result ? result.report.wording.label : "Not checked";
}

/**
 * What shows of an entry's result, by which a screen knows when to draw it again.
 * @param {Entry} entry
 */
export function saidOf({ result }) {
  return "report" in result ? [result.report.helper, result.report.wording.headline] : [result.error];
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

/** @param {Chosen} chosen */
function identity({ file, path }) {
  return `${file.size}/${file.lastModified}/${path}`;
}

export const byName = new Intl.Collator(undefined, { numeric: true }).compare;
/** @type {Record<Count["group"], number>} What most needs a look comes first. */
const RANKS = { found: 0, vendor_marked: 1, incomplete: 2, error: 3, too_short: 4, not_found: 5 };

/** @type {Record<"student" | "result", (a: Entry, b: Entry) => number>} */
const COMPARISONS = {
  student: (a, b) => byName(a.student, b.student),
  result: (a, b) => RANKS[groupOf(a)] - RANKS[groupOf(b)] || byName(a.student, b.student),
};
