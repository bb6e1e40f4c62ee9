/** One document's result: a member of the class, a pasted text, or the sample. */

import { canBeCompleted, isQuick, looksOf, reportOf } from "../entries.js";
import { attempt, complain } from "../notices.js";
import { documentView } from "../view/document-view.js";
import { button, counted, el, fill } from "../view/dom.js";
import { printHtml, save } from "../view/files.js";
import { icon } from "../view/icons.js";
import { verdictCard } from "../view/statements.js";
import { title } from "./headings.js";
import { outdatedNotice, outOfDate } from "./outdated.js";

/** @import { Entry } from "../entries.js" */
/** @import { Screen, Single, State } from "../state.js" */
/** @import { Child } from "../view/dom.js" */
/** @import { Report } from "../view/types.js" */

const UNFINISHED = "This check did not finish.";

/**
 * @param {State} state
 * @param {string} id
 * @returns {Screen}
 */
export function entryScreen(state, id) {
  const { classroom, daemon, server } = state;
  /** @type {Entry} A later download puts another entry in its place. */
  let entry;
  const [name, origin] = [el("bdi"), el("bdi", { class: "soft small" })];
  const steps = el("div", { class: "buttons steps" });
  const body = el("div", { class: "stack" });
  const report = () => {
    const { entries } = classroom;
    const results = entries.map(({ result }) => result);
    return daemon.report(results, { only: entries.indexOf(entry), current: state.settings });
  };
  const record = () =>
    daemon.record(
      { ...state.settings, source: entry.source, ...asShown(reportOf(entry)) },
      classroom.filesOf(classroom.uploadOf(entry)),
    );
  const actions = reportButtons(state, report, record, () => entry.row.student);
  const onIgnore = (/** @type {string} */ passage) => {
    state.alsoIgnore(passage);
    classroom.checkAgain(classroom.entries.filter(reportOf));
    location.hash = "#/results";
  };
  const checkAgain = (/** @type {Entry[]} */ entries) => {
    classroom.checkAgain(entries);
    element.querySelector("h1")?.focus();
  };
  const notice = outdatedNotice(() => checkAgain(classroom.due));

  let shown = "";
  const update = () => {
    const found = classroom.entries.find((each) => each.id === id);
    if (!found) return location.replace("#/results");
    entry = found;
    const { overview, sorted } = classroom;
    const { result, row, again, unfinished } = entry;
    const why = server.whyOutdated(reportOf(entry));
    notice.say(again ? "" : outOfDate(why) || (unfinished ? UNFINISHED : ""));
    body.classList.toggle("outdated", Boolean(why));
    actions.update(reportOf(entry), Boolean(overview) && !again);
    // Drawing again would lose the reader's place, so it waits for a change that shows.
    const looks = JSON.stringify([looksOf(entry), overview?.chance, sorted.length, why]);
    if (looks === shown) return;
    shown = looks;
    name.textContent = row.student;
    origin.textContent = entry.source + ignoring(reportOf(entry));
    fill(steps, neighbours(sorted, entry));
    fill(
      body,
      !overview &&
        el(
          "p",
          { class: "notice" },
          "Other files are still being checked, so shared passages are not labelled yet.",
        ),
      again && el("p", { class: "notice" }, "Checking again…"),
      "error" in result
        ? verdictCard("error", {
            headline: "This file could not be checked.",
            meaning: result.error,
            cautions: ["That says nothing about who wrote it."],
          })
        : documentView(result, {
            labels: row.labels,
            common: row.common,
            classChance: overview?.chance,
            onIgnore,
            onCheckAgain: canBeCompleted(entry) && !again && !why ? () => checkAgain([entry]) : undefined,
          }),
    );
  };
  const links = [back("#/results", "All results"), steps];
  const element = frame(links, [title(name), origin], actions.buttons, notice.element, body);
  return { title: "Result", element, update };
}

/**
 * @param {State} state
 * @param {Single} single
 * @returns {Screen}
 */
export function singleScreen(state, single) {
  const { daemon, server } = state;
  const { title: name, request } = single;
  const report = () => daemon.report([single.submission], { current: request && state.settings });
  const record =
    request && (() => daemon.record({ ...request, ...state.settings, ...asShown(single.submission.report) }));
  const actions = reportButtons(state, report, record, () => name);
  const onIgnore =
    request &&
    ((/** @type {string} */ passage) => {
      state.alsoIgnore(passage);
      state.checkText(request).catch(complain);
    });
  const checkAgain = attempt(() => request && state.checkText(request));
  const notice = outdatedNotice(checkAgain);
  const about = request
    ? `${counted(single.submission.report.words, "word")}${ignoring(single.submission.report)}`
    : "Checked with the sample’s own key alone";
  const body = el("div");
  const heading = [title(el("bdi", {}, name)), el("p", { class: "soft small" }, about)];
  const element = frame([back("#/", "Check something else")], heading, actions.buttons, notice.element, body);
  /** @type {unknown[]} */
  let shown = [];
  const update = () => {
    const { submission, checking } = single;
    const why = server.whyOutdated(submission.report);
    notice.say(outOfDate(why) || (isQuick(submission.report) && !checking ? UNFINISHED : ""));
    body.classList.toggle("outdated", Boolean(why));
    actions.update(submission.report, true);
    if (shown[0] === submission && shown[1] === why) return;
    shown = [submission, why];
    fill(
      body,
      documentView(submission, { onIgnore, onCheckAgain: request && !why ? checkAgain : undefined }),
    );
  };
  return { title: "Result", element, update };
}

/**
 * @param {Child[]} links
 * @param {Child[]} heading
 * @param {Child[]} actions
 * @param {HTMLElement[]} content
 */
function frame(links, heading, actions, ...content) {
  return el(
    "div",
    { class: "stack screen close" },
    el("div", { class: "buttons apart" }, links),
    el("div", { class: "title-bar" }, el("div", {}, heading), el("div", { class: "buttons" }, actions)),
    content,
  );
}

/**
 * The server signs only if it comes to this very result again.
 * @param {Report} [report]
 */
function asShown(report) {
  return { quick: isQuick(report), shown: report?.basis?.result };
}

/** @param {Report} [report] */
function ignoring(report) {
  return report?.ignoring ? " · the text to ignore was left out" : "";
}

/**
 * @param {string} href
 * @param {string} label
 */
function back(href, label) {
  return el("a", { href, class: "step" }, icon("back"), label);
}

/**
 * @param {Entry[]} entries
 * @param {Entry} entry
 */
function neighbours(entries, entry) {
  const at = entries.indexOf(entry);
  const [before, after] = [entries[at - 1], entries[at + 1]];
  return [
    before && back(`#/results/${before.id}`, "Previous"),
    entries.length > 1 && el("span", { class: "soft" }, `${at + 1} of ${entries.length}`),
    after && el("a", { href: `#/results/${after.id}`, class: "step" }, "Next", icon("next")),
  ];
}

/**
 * @param {State} state
 * @param {() => Promise<string>} report
 * @param {(() => Promise<Blob>) | undefined} record
 * @param {() => string} name
 */
function reportButtons({ server }, report, record, name) {
  const exporting = (/** @type {() => Promise<void>} */ work) => attempt(() => server.exporting(work));
  const signing = button(
    "Save signed record",
    exporting(async () => {
      await server.beforeSending();
      if (record) save(await record(), `${name().slice(0, 80)}.record.json`);
    }),
  );
  const buttons = [
    signing,
    button(
      [icon("save"), "Save report"],
      exporting(async () => save(await report(), `Watermark report - ${name().slice(0, 80)}.html`)),
    ),
    button(
      [icon("print"), "Print report"],
      exporting(async () => printHtml(await report())),
      "button primary",
    ),
  ];
  /**
   * @param {Report | undefined} shown
   * @param {boolean} isReady
   */
  const update = (shown, isReady) => {
    signing.hidden = !record || !shown || server.isMember;
    for (const each of buttons)
      each.disabled = !isReady || Boolean(shown?.preliminary || server.whyOutdated(shown));
  };
  return { buttons, update };
}
