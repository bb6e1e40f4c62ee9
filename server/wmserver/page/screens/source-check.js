/** What the screens for a quote and for a story share: the form, the outcome, and its signed record. */

import { announce, attempt } from "../notices.js";
import { button, el, fill } from "../view/dom.js";
import { destination } from "./destination.js";
import { outdatedNotice, outOfDate } from "./outdated.js";

/** @import { State } from "../state.js" */
/** @import { Dated } from "../view/types.js" */

/**
 * @template Result
 * @param {State} state
 * @param {{result?: Result}} held Its result is taken away at each edit, by `forget`.
 * @param {object} job
 * @param {string} job.label
 * @param {() => Promise<Result>} job.check
 * @param {(result: Result) => HTMLElement} job.view
 * @param {(result: Result) => string} job.headline
 * @param {(result: Result) => (Dated | null | undefined)[]} job.reports
 * @param {(result: Result) => (() => Promise<void>) | undefined} job.recorder
 */
export function sourceCheck(state, held, job) {
  const { server } = state;
  let edits = 0;
  const forget = () => {
    edits += 1;
    held.result = undefined;
    state.edited();
  };
  const submit = attempt(async () => {
    const asked = edits;
    announce("Checking.");
    await server.beforeSending();
    const result = await job.check();
    if (edits !== asked || !outcome.isConnected) return;
    held.result = result;
    state.edited();
    update();
    announce(job.headline(result));
    outcome.scrollIntoView({ block: "nearest" });
  });
  const goesTo = destination(state);
  const notice = outdatedNotice(submit);
  const body = el("div");
  const record = button(
    "Save signed record",
    attempt(async () => {
      await server.beforeSending();
      await server.exporting(held.result && job.recorder(held.result));
    }),
  );
  const outcome = el("div", { class: "stack" }, notice.element, body, el("div", {}, record));

  /** @type {Result | undefined} */
  let shown;
  const update = () => {
    const { result } = held;
    const reports = result ? job.reports(result) : [];
    const why = reports.map((report) => server.whyOutdated(report)).find(Boolean) ?? "";
    if (result !== shown) fill(body, result && job.view(result));
    shown = result;
    goesTo.update();
    notice.say(outOfDate(why));
    body.classList.toggle("outdated", Boolean(why));
    record.hidden = server.isMember || !result || !job.recorder(result);
    record.disabled = Boolean(why);
  };
  /** @param {HTMLElement[]} fields */
  const form = (...fields) =>
    el(
      "form",
      { class: "card stack", onsubmit: submit },
      el("div", { class: "two-columns" }, fields),
      el(
        "div",
        { class: "buttons apart" },
        el("button", { class: "button primary" }, job.label),
        goesTo.element,
      ),
    );
  return { form, outcome, forget, update };
}
