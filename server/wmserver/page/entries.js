/** One row of the class, and what can be told from it. */

/** @import { Count, Report, Result, Row } from "./view/types.js" */

/**
 * @typedef {object} Entry
 * @property {string} id Random, so that an old address never opens another student.
 * @property {string} source
 * @property {Result} result
 * @property {Row} row What the comparison with the class has made of it.
 * @property {boolean} [again] It waits for another check, which the user asked for.
 * @property {boolean} [unfinished] Its failure is no fault of the file, so another check may succeed.
 * @property {boolean} [isRest] It stands for whatever its upload holds that has no row yet.
 */

export const byName = new Intl.Collator(undefined, { numeric: true }).compare;
/** @type {Record<Count["group"], number>} What most needs a look comes first. */
const RANKS = { found: 0, vendor_marked: 1, incomplete: 2, error: 3, too_short: 4, not_found: 5 };
const NO_KEY = /^There is no key to check with/i;

/** @type {Record<"student" | "result", (a: Entry, b: Entry) => number>} */
export const COMPARISONS = {
  student: (a, b) => byName(a.row.student, b.row.student),
  result: (a, b) => RANKS[groupOf(a)] - RANKS[groupOf(b)] || COMPARISONS.student(a, b),
};

/**
 * @param {Result} result
 * @param {string} student
 * @returns {Entry}
 */
export function newEntry(result, student) {
  return { id: crypto.randomUUID(), source: sourceOf(result), ...withResult(result, student) };
}

/**
 * The fields of an entry that a new result replaces.
 * @param {Result} result
 * @param {string} student
 */
export function withResult(result, student) {
  const labels = "report" in result ? result.report.wording.labels : [];
  const row = { student, labels, shared_with: [], common: [], own: [], own_words: 0 };
  // The reasons are the same for every file, and the page gives them once.
  const unfinished = "error" in result && NO_KEY.test(result.error);
  const shown = unfinished ? { ...result, error: "There was no key to check it with." } : result;
  return { result: shown, row, again: false, unfinished };
}

/**
 * @param {string} source
 * @param {string} error
 * @returns {Result}
 */
export function failure(source, error) {
  return { source, id: null, verdict: "error", error };
}

/** @param {Result} result */
export function sourceOf(result) {
  return "report" in result ? result.report.source : result.source;
}

/**
 * @param {Entry} entry
 * @returns {Report | undefined}
 */
export function reportOf({ result }) {
  return "report" in result ? result.report : undefined;
}

/** @param {Entry} entry */
export function gapsOf(entry) {
  return reportOf(entry)?.not_checked.filter(({ is_gap }) => is_gap) ?? [];
}

/**
 * Whether another check could finish it. A scanned page would be just as unreadable the next time.
 * @param {Entry} entry
 */
export function canBeCompleted(entry) {
  const report = reportOf(entry);
  if (report?.verdict !== "incomplete") return false;
  return report.keys.length === 0 || gapsOf(entry).some(({ kind }) => kind !== "content");
}

/**
 * Whether a full check is still to follow.
 * @param {Report | undefined} report
 */
export function isQuick(report) {
  return Boolean(report?.preliminary) || report?.helper === "pending";
}

/**
 * A quick check leaves the published keys or the shared server to the full one. Where that never comes,
 * "No mark found" must not stay.
 * @param {Entry} entry
 * @param {string} cause
 */
export function giveUpFullCheck(entry, cause) {
  const report = reportOf(entry);
  entry.again = false;
  if (!report || !isQuick(report)) return;
  entry.unfinished = true;
  const missed = report.preliminary
    ? "Only your own keys were checked."
    : report.not_checked.some(({ kind }) => kind === "remote") &&
      "Your shared server has not checked this file.";
  if (missed && ["not_found", "too_short"].includes(groupOf(entry))) {
    entry.result = failure(entry.source, `${cause} ${missed} Check again.`);
  }
}

/**
 * @param {Entry} entry
 * @returns {Count["group"]}
 */
export function groupOf({ result }) {
  return "report" in result ? result.report.wording.group : result.verdict;
}

/**
 * What shows of an entry, by which a screen knows when to draw it again.
 * @param {Entry} entry
 */
export function looksOf({ result, row, again }) {
  if ("error" in result) return JSON.stringify([row, again, result.error]);
  const { basis, helper, preliminary, wording } = result.report;
  return JSON.stringify([row, again, basis?.result, helper, preliminary, wording.headline]);
}
