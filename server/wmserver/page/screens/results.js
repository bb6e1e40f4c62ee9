/** A whole class at a glance. */

import { chooser } from "../choosing.js";
import { canBeCompleted, groupOf, isQuick, reportOf } from "../entries.js";
import { announce, attempt } from "../notices.js";
import { button, counted, el, fill, listed } from "../view/dom.js";
import { printHtml, save } from "../view/files.js";
import { icon } from "../view/icons.js";
import { classTable } from "./class-table.js";
import { destination } from "./destination.js";
import { ignoreBox } from "./ignore.js";
import { title } from "./headings.js";
import { outdatedNotice } from "./outdated.js";

/** @import { Classroom } from "../classroom.js" */
/** @import { Screen, State } from "../state.js" */
/** @import { Count } from "../view/types.js" */

/** @type {Partial<Record<Count["group"], string>>} For the groups that no one document's meaning speaks for. */
const MEANINGS = {
  vendor_marked: "That is the vendor’s own statement, and how often it is wrong is not known.",
  incomplete: "These have no result yet. Each row says what was not checked.",
  error: "Each row says why.",
};

/**
 * @param {State} state
 * @returns {Screen}
 */
export function resultsScreen(state) {
  const { classroom } = state;
  const heading = title("Results");
  const table = classTable(state);
  const [ignoring, goesTo] = [ignoreBox(state), destination(state)];
  const summary = summaryCard(state, heading);
  const exports = exportButtons(state);
  const again = () => {
    classroom.checkAgain(classroom.due);
    heading.focus();
  };
  const notice = outdatedNotice(again);
  const startOver = () => {
    if (!confirm("Clear these results? They are not saved anywhere.")) return;
    classroom.clear();
    state.setIgnore("");
    location.hash = "#/";
  };
  const element = el(
    "div",
    { class: "stack screen" },
    el(
      "div",
      { class: "title-bar" },
      el("div", {}, heading, goesTo.element),
      el(
        "div",
        { class: "buttons" },
        chooser("Add files", state.checkFiles.bind(state)),
        exports,
        button("Clear", startOver),
      ),
    ),
    notice.element,
    summary.element,
    ignoring.element,
    table.element,
  );
  let wasFinished = Boolean(classroom.overview);
  let announced = headlineOf(state);
  const update = () => {
    const { overview, uploads, entries, due, isFinished } = classroom;
    if (uploads.length === 0) return location.replace("#/");
    if (isFinished && headlineOf(state) !== announced) announce((announced = headlineOf(state)));
    if (overview && !wasFinished && entries.length === 1) location.hash = `#/results/${entries[0].id}`;
    wasFinished = Boolean(overview);
    const why = whyOutdated(state, due);
    notice.say(why ? `${why} Results that are out of date cannot be saved or printed.` : unfinished(due));
    const isExportable = isFinished && !why && !entries.some((entry) => reportOf(entry)?.preliminary);
    for (const control of exports) control.disabled = !isExportable;
    for (const part of [summary, ignoring, table, goesTo]) part.update();
  };
  return { title: "Results", element, update };
}

/**
 * The rest of a ZIP is one row, however many essays it holds.
 * @param {import("../entries.js").Entry[]} due
 */
function unfinished(due) {
  if (due.some(({ isRest }) => isRest)) return "The check broke off, so some essays have no result yet.";
  return due.length > 0 ? `The check of ${counted(due.length, "submission")} did not finish.` : "";
}

/**
 * @param {State} state
 * @param {import("../entries.js").Entry[]} entries
 */
function whyOutdated({ server }, entries) {
  return entries.map((entry) => server.whyOutdated(reportOf(entry))).find(Boolean) ?? "";
}

/**
 * What to say while the class's own headline and counts would be wrong. It is empty once they hold.
 * @param {State} state
 */
function interimHeadline(state) {
  const { overview, entries, busy, due } = state.classroom;
  if (!overview) return `Checking… ${counted(entries.length, "submission")} so far.`;
  if (whyOutdated(state, due)) return "These results are out of date.";
  const again = entries.filter(({ again }) => again).length;
  if (again > 0) return `Checking ${counted(again, "submission")} again…`;
  const found = entries.filter((entry) => groupOf(entry) === "found").length;
  if (!busy || !entries.some((entry) => reportOf(entry)?.preliminary)) return "";
  return `Checking… ${found > 0 ? `A mark was found in ${found}` : "Your own keys have shown no mark"} so far.`;
}

/** @param {State} state */
function headlineOf(state) {
  return interimHeadline(state) || (state.classroom.overview?.headline ?? "");
}

/**
 * @param {State} state
 * @param {HTMLElement} heading Takes the focus when a pressed button goes.
 */
function summaryCard(state, heading) {
  const { classroom } = state;
  const headline = el("h2");
  const tally = el("ul", { class: "tally" });
  const bar = el("progress", { "aria-label": "Files checked" });
  const stop = () => {
    classroom.stop();
    heading.focus();
  };
  const progress = el("div", { class: "progress" }, bar, button("Stop", stop));
  const complete = () => {
    classroom.checkAgain(classroom.entries.filter(canBeCompleted));
    heading.focus();
  };
  const completing = button("", complete, "button primary");
  const remedy = el("div", {}, completing);
  const cautions = el("p");
  const chance = el("p", { class: "soft small" });
  const update = () => {
    const { uploads, entries, busy, replaced } = classroom;
    const overview = interimHeadline(state) ? undefined : classroom.overview;
    headline.textContent = headlineOf(state);
    const pending = entries.filter((entry) => isQuick(reportOf(entry))).length;
    const closer = [
      busy && overview && pending > 0 && `Taking a closer look at ${pending} more.`,
      replaced > 0 &&
        `The files that you added last brought ${counted(replaced, "essay")} again. Each has one row.`,
    ].filter(Boolean);
    const incomplete = entries.filter(canBeCompleted).length;
    completing.textContent = `Check ${counted(incomplete, "incomplete submission")} again`;
    remedy.hidden = busy || !overview || incomplete === 0;
    cautions.textContent = [...(overview?.cautions ?? []), ...closer].join(" ");
    const vendors = state.server.keys?.vendors.map(({ name }) => name) ?? [];
    chance.textContent = `${overview?.chance ?? ""} ${vendors.length > 0 ? `${listed(vendors)} cannot be checked.` : ""}`;
    progress.hidden = !busy;
    // How much a ZIP holds is not known until it is done.
    if (uploads.length <= 1 || classroom.overview) bar.removeAttribute("value");
    else bar.value = uploads.filter(({ done }) => done).length / uploads.length;
    fill(tally, overview && tallies(classroom));
  };
  return {
    element: el(
      "section",
      { class: "card summary stack" },
      el("div", {}, headline, cautions),
      remedy,
      progress,
      tally,
      chance,
    ),
    update,
  };
}

/** @param {Classroom} classroom */
function tallies({ entries, overview }) {
  return (overview?.counts ?? []).map(({ group, label, count }) => {
    const { result } = entries.find((entry) => groupOf(entry) === group) ?? {};
    const meaning = MEANINGS[group] ?? (result && "report" in result && result.report.wording.meaning);
    return el(
      "li",
      { "data-verdict": group },
      el("strong", { class: "with-icon" }, icon(group), `${label}: ${count}`),
      el("p", { class: "soft small" }, meaning),
    );
  });
}

/** @param {State} state */
function exportButtons(state) {
  const { classroom, daemon, server } = state;
  const results = () => classroom.sorted.map(({ result }) => result);
  const saveCsv = async () => save(await daemon.csv(results(), state.settings), "watermark-results.csv");
  const print = async () => printHtml(await daemon.report(results(), { current: state.settings }));
  return [
    button(
      [icon("save"), "Save CSV"],
      attempt(() => server.exporting(saveCsv)),
    ),
    button(
      [icon("print"), "Print all reports"],
      attempt(() => server.exporting(print)),
    ),
  ];
}
