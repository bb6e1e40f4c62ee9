/** Checks files that were dropped on the panel or chosen in it. */

import { withDaemon } from "../common/connection.js";
import { noticeOf, Trouble } from "../common/trouble.js";
import { documentView } from "../view/document-view.js";
import { button, counted, el, fill } from "../view/dom.js";
import { heading, troubleCard, working } from "./notices.js";
import { saveButton } from "./save-button.js";
import { remedy } from "./remedies.js";

/** @import { Daemon } from "../view/daemon.js" */
/** @import { Overview, Result } from "../view/types.js" */

/**
 * @param {File[]} files
 * @param {AbortSignal} signal
 * @param {() => void} close
 */
export function filesScreen(files, signal, close) {
  const title = files.length === 1 ? files[0].name : counted(files.length, "file");
  const closing = button("Close", close);
  const actions = el("div", { class: "buttons" }, closing);
  const body = el("div", { class: "stack" });
  const onProgress = (/** @type {string} */ doing) => fill(body, working(doing));
  const show = async () => {
    fill(actions, closing);
    const results = await checkAll(files, signal, onProgress);
    const saving = saveButton(results, title);
    fill(body, saving.failure, results.length === 1 ? outcome(results[0]) : await classList(results, signal));
    const isIncomplete = results.some(
      (result) => "report" in result && result.report.verdict === "incomplete",
    );
    fill(actions, saving.button, isIncomplete && button("Check again", attempt), closing);
  };
  /** @type {() => Promise<void>} */
  const attempt = () =>
    show().catch((error) => {
      const trouble = noticeOf(error);
      if (!signal.aborted) fill(body, troubleCard(trouble, remedy(trouble, attempt)));
    });
  attempt();
  return [heading(title), actions, body];
}

/**
 * @param {File[]} files
 * @param {AbortSignal} signal
 * @param {(doing: string) => void} doing
 */
function checkAll(files, signal, doing) {
  const chosen = files.map((file) => ({ file, path: file.name }));
  const check = async (/** @type {Daemon} */ daemon) => {
    const results = [];
    doing("Checking…");
    for await (const event of daemon.checkFiles(chosen, { remotes: true }, signal)) {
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
    const { student, labels } = overview.rows[n];
    const label = "error" in result ? "Not checked" : result.report.wording.label;
    const row = el("details", { class: "file" }, el("summary", {}, el("bdi", {}, student), `: ${label}`));
    const open = () => row.append(outcome(result, { labels, classChance: overview.chance }));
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
