/** A whole class at a glance. */

import { chooser } from "../choosing.js";
import { canBeCompleted, groupOf, isPending } from "../classroom.js";
import { announce, attempt } from "../notices.js";
import { button, counted, el, fill, listed } from "../view/dom.js";
import { printHtml, save } from "../view/files.js";
import { icon } from "../view/icons.js";
import { classTable } from "./class-table.js";
import { ignoreBox } from "./ignore.js";
import { title } from "./headings.js";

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
  const table = classTable(classroom);
  const summary = summaryCard(state, heading);
  const exports = exportButtons(state);
  const again = () => {
    classroom.checkAgain({ ignore: state.ignore });
    heading.focus();
  };
  const staleNotice = el(
    "div",
    { class: "notice" },
    el("p", {}, "The check did not finish, or the keys or the text to ignore have changed since."),
    button("Check again", again, "button primary"),
  );
  const startOver = () => {
    if (!confirm("Clear these results? They are not saved anywhere.")) return;
    classroom.clear();
    state.ignore = "";
    location.hash = "#/";
  };
  const element = el(
    "div",
    { class: "stack screen" },
    el(
      "div",
      { class: "title-bar" },
      heading,
      el(
        "div",
        { class: "buttons" },
        chooser("Add files", state.checkFiles.bind(state)),
        exports,
        button("Clear", startOver),
      ),
    ),
    summary.element,
    el("div", { class: "stack" }, ignoreBox(state), staleNotice),
    table.element,
  );
  let wasFinished = Boolean(classroom.overview);
  let announced = classroom.overview?.headline;
  const update = () => {
    const { overview, entries } = classroom;
    if (overview && overview.headline !== announced) announce(overview.headline);
    if (overview && !wasFinished && entries.length === 1) location.hash = `#/results/${entries[0].id}`;
    announced = overview?.headline;
    wasFinished = Boolean(overview);
    staleNotice.hidden = !classroom.stale && state.ignore === classroom.settings.ignore;
    for (const control of exports) control.disabled = !overview || classroom.busy;
    summary.update();
    table.update();
  };
  return { title: "Results", element, update };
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
    classroom.checkIncomplete();
    heading.focus();
  };
  const completing = button("", complete, "button primary");
  const remedy = el("div", {}, completing);
  const cautions = el("p");
  const chance = el("p", { class: "soft small" });
  const update = () => {
    const { overview, uploads, entries, busy } = classroom;
    headline.textContent = overview?.headline ?? `Checking… ${counted(entries.length, "submission")} so far.`;
    const [pending, again] = [entries.filter(isPending).length, entries.filter(({ again }) => again).length];
    const closer = [
      busy && overview && pending > 0 && `Taking a closer look at ${pending} more.`,
      again > 0 && `Checking ${again} again.`,
    ].filter(Boolean);
    const incomplete = entries.filter(canBeCompleted).length;
    completing.textContent = `Check ${counted(incomplete, "incomplete submission")} again`;
    remedy.hidden = busy || incomplete === 0;
    cautions.textContent = [...(overview?.cautions ?? []), ...closer].join(" ");
    const vendors = state.keys?.vendors.map(({ name }) => name) ?? [];
    chance.textContent = `${overview?.chance ?? ""} ${vendors.length > 0 ? `${listed(vendors)} cannot be checked.` : ""}`;
    progress.hidden = !busy;
    // How much a ZIP holds is not known until it is done.
    if (uploads.length === 1 || overview) bar.removeAttribute("value");
    else bar.value = uploads.filter(({ done }) => done).length / uploads.length;
    fill(tally, tallies(classroom));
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
function exportButtons({ classroom, daemon }) {
  const results = () => classroom.sorted.map(({ result }) => result);
  const reports = () => daemon.report(results(), { ignored: Boolean(classroom.settings.ignore?.trim()) });
  return [
    button(
      [icon("save"), "Save CSV"],
      attempt(async () => save(await daemon.csv(results()), "watermark-results.csv")),
    ),
    button(
      [icon("print"), "Print all reports"],
      attempt(async () => printHtml(await reports())),
    ),
  ];
}
