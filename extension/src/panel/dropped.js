/** Checks files that were dropped on the panel or chosen in it. */

import { OTHER_KEYS } from "../common/checks.js";
import { withDaemon } from "../common/connection.js";
import { sharedServer } from "../common/membership.js";
import { noticeOf, Trouble } from "../common/trouble.js";
import { documentView } from "../view/document-view.js";
import { button, counted, el, fill } from "../view/dom.js";
import { Freshness, SETTINGS } from "./freshness.js";
import { heading, troubleCard, working } from "./notices.js";
import { saveButton } from "./save-button.js";
import { remedy } from "./remedies.js";

/** @import { Daemon } from "../view/daemon.js" */
/** @import { Overview, Result, Settings } from "../view/types.js" */

/**
 * @param {File[]} files
 * @param {AbortSignal} signal
 * @param {{close: () => void, again: () => void, showOutdated: (why: string | undefined) => void}} controls
 */
export function filesScreen(files, signal, { close, again, showOutdated }) {
  const title = files.length === 1 ? files[0].name : counted(files.length, "file");
  const closing = button("Close", close);
  const actions = el("div", { class: "buttons" }, closing);
  const body = el("div", { class: "stack" });
  const show = async () => {
    const results = await inStages(files, signal, (...shown) => fill(body, shown));
    const freshness = new Freshness(showOutdated, signal);
    const saving = saveButton(results, title, freshness);
    fill(body, saving.failure, results.length === 1 ? outcome(results[0]) : await classList(results, signal));
    fill(actions, saving.button, button("Check again", again), closing);
    freshness.watchKeys(results.flatMap((result) => ("report" in result ? result.report : [])));
  };
  show().catch((error) => {
    const trouble = noticeOf(error);
    if (!signal.aborted) fill(body, troubleCard(trouble, remedy(trouble, again)));
  });
  return [heading(title), actions, body];
}

/**
 * For one document, the result for the user's own keys is shown while the other keys are checked.
 * @param {File[]} files
 * @param {AbortSignal} signal
 * @param {(...shown: HTMLElement[]) => void} show
 */
async function inStages(files, signal, show) {
  const isOne = files.length === 1 && !/\.zip$/i.test(files[0].name) && !(await sharedServer());
  const settings = isOne ? { ...SETTINGS, own_first: true } : SETTINGS;
  const first = await checkAll(files, settings, signal, (doing) => show(working(doing)));
  if (!first.some((result) => "report" in result && result.report.preliminary)) return first;
  const own = first.length === 1 ? [outcome(first[0])] : [];
  show(working(OTHER_KEYS), ...own);
  return checkAll(files, SETTINGS, signal, () => {});
}

/**
 * @param {File[]} files
 * @param {Settings} settings
 * @param {AbortSignal} signal
 * @param {(doing: string) => void} doing
 */
function checkAll(files, settings, signal, doing) {
  const chosen = files.map((file) => ({ file, path: file.name }));
  const check = async (/** @type {Daemon} */ daemon) => {
    const results = [];
    doing("Checking…");
    for await (const event of daemon.checkFiles(chosen, settings, signal)) {
      if (event.event === "result") results.push(event.result);
      else doing(`Checking ${event.source}…`);
    }
    return results;
  };
  return withDaemon(check, { doing });
}

/**
 * @param {Result[]} results
 * @param {AbortSignal} signal
 */
async function classList(results, signal) {
  /** @type {Overview} */
  const overview = await withDaemon((daemon) => daemon.call("POST", "/v1/class", { results }, signal));
  const rows = results.map((result, n) => {
    const { student, labels, common } = overview.rows[n];
    const label = "error" in result ? "Not checked" : result.report.wording.label;
    const row = el("details", { class: "file" }, el("summary", {}, el("bdi", {}, student), `: ${label}`));
    const open = () => row.append(outcome(result, { labels, common, classChance: overview.chance }));
    row.addEventListener("toggle", open, { once: true });
    return row;
  });
  const cautions = overview.cautions.map((caution) => el("p", { class: "soft" }, caution));
  return [el("div", { class: "wm-verdict card" }, el("h2", {}, overview.headline), cautions), ...rows];
}

/**
 * @param {Result} result
 * @param {import("../view/document-view.js").Options} [options]
 */
function outcome(result, options) {
  if (!("error" in result)) return documentView(result, options);
  return troubleCard(new Trouble("failed", { advice: result.error }).notice);
}
