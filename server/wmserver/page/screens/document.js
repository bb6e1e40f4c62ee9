/** One document's result: a member of the class, a pasted text, or the sample. */

import { canBeCompleted, isPending, saidOf } from "../classroom.js";
import { attempt, complain } from "../notices.js";
import { documentView } from "../view/document-view.js";
import { button, counted, el, fill } from "../view/dom.js";
import { printHtml, save } from "../view/files.js";
import { icon } from "../view/icons.js";
import { verdictCard } from "../view/statements.js";
import { title } from "./headings.js";

/** @import { Entry } from "../classroom.js" */
/** @import { Screen, State } from "../state.js" */
/** @import { Child } from "../view/dom.js" */

/**
 * @param {State} state
 * @param {Entry} entry
 * @returns {Screen}
 */
export function entryScreen(state, entry) {
  const { classroom, daemon } = state;
  const name = el("bdi");
  const steps = el("div", { class: "buttons steps" });
  const body = el("div", { class: "stack" });
  const report = () => {
    const { entries, settings } = classroom;
    const options = { only: entries.indexOf(entry), ignored: Boolean(settings.ignore?.trim()) };
    return daemon.report(
      entries.map(({ result }) => result),
      options,
    );
  };
  const record = () => {
    const upload = classroom.uploads.find(({ entries }) => entries.includes(entry));
    return daemon.record(
      { ...classroom.settings, source: entry.source, quick: isPending(entry) },
      upload?.files,
    );
  };
  const actions = reportButtons(report, "report" in entry.result && record, () => entry.student);
  const onIgnore = (/** @type {string} */ passage) => {
    state.alsoIgnore(passage);
    classroom.checkAgain({ ignore: state.ignore });
    location.hash = "#/results";
  };
  const onCheckAgain = () => {
    classroom.checkIncomplete([entry]);
    element.querySelector("h1")?.focus();
  };

  let shown = "";
  const update = () => {
    const { overview, sorted, settings } = classroom;
    const { result, student, labels } = entry;
    const mayComplete = canBeCompleted(entry) && !classroom.busy;
    // Drawing again would lose the reader's place, so it waits for a change that shows.
    const looks = JSON.stringify([
      student,
      labels,
      saidOf(entry),
      overview?.chance,
      Boolean(overview),
      entry.again,
      mayComplete,
    ]);
    if (looks === shown) return;
    shown = looks;
    name.textContent = student;
    fill(steps, neighbours(sorted, entry));
    for (const action of actions) action.disabled = !overview;
    fill(
      body,
      !overview &&
        el(
          "p",
          { class: "notice" },
          "Other files are still being checked, so shared passages are not labelled yet.",
        ),
      entry.again && el("p", { class: "notice" }, "Checking again…"),
      "error" in result
        ? verdictCard("error", {
            headline: "This file could not be checked.",
            meaning: result.error,
            cautions: ["That says nothing about who wrote it."],
          })
        : documentView(result, {
            labels,
            classChance: overview?.chance,
            onIgnore,
            onCheckAgain: mayComplete ? onCheckAgain : undefined,
          }),
    );
    origin.textContent = entry.source + ignoring(settings.ignore);
  };
  const origin = el("bdi", { class: "soft small" });
  const element = frame([back("#/results", "All results"), steps], [title(name), origin], actions, body);
  return { title: "Result", element, update };
}

/**
 * @param {State} state
 * @param {NonNullable<State["single"]>} single
 * @returns {Screen}
 */
export function singleScreen(state, single) {
  const { title: name, request } = single;
  const report = () =>
    state.daemon.report([single.submission], { ignored: Boolean(request?.ignore?.trim()) });
  const onIgnore =
    request &&
    ((/** @type {string} */ passage) => {
      state.ignore = request.ignore ?? "";
      state.alsoIgnore(passage);
      state.checkText({ ...request, ignore: state.ignore }).catch(complain);
    });
  const onCheckAgain = request && attempt(() => state.checkText(request));
  const about = request
    ? `${counted(single.submission.report.words, "word")}${ignoring(request.ignore)}`
    : "Checked with the sample’s own key alone";
  const body = el("div");
  const element = frame(
    [back("#/", "Check something else")],
    [title(el("bdi", {}, name)), el("p", { class: "soft small" }, about)],
    reportButtons(report, request && (() => state.daemon.record(request)), () => name),
    body,
  );
  /** @type {unknown} */
  let shown;
  const update = () => {
    if (shown !== single.submission) fill(body, documentView(single.submission, { onIgnore, onCheckAgain }));
    shown = single.submission;
  };
  return { title: "Result", element, update };
}

/**
 * @param {Child[]} links
 * @param {Child[]} heading
 * @param {Child[]} actions
 * @param {HTMLElement} body
 */
function frame(links, heading, actions, body) {
  return el(
    "div",
    { class: "stack screen close" },
    el("div", { class: "buttons apart" }, links),
    el("div", { class: "title-bar" }, el("div", {}, heading), el("div", { class: "buttons" }, actions)),
    body,
  );
}

/** @param {string} [ignore] */
function ignoring(ignore) {
  return ignore?.trim() ? " · the text to ignore was left out" : "";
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
 * @param {() => Promise<string>} report
 * @param {(() => Promise<Blob>) | false | undefined} record
 * @param {() => string} name
 */
function reportButtons(report, record, name) {
  const saveRecord =
    record && attempt(async () => save(await record(), `${name().slice(0, 80)}.record.json`));
  return [
    ...(saveRecord ? [button("Save signed record", saveRecord)] : []),
    button(
      [icon("save"), "Save report"],
      attempt(async () => save(await report(), `Watermark report - ${name().slice(0, 80)}.html`)),
    ),
    button(
      [icon("print"), "Print report"],
      attempt(async () => printHtml(await report())),
      "button primary",
    ),
  ];
}
