/** Saving the printable report from the panel. */

import { withDaemon } from "../common/connection.js";
import { noticeOf } from "../common/trouble.js";
import { button, el, fill } from "../view/dom.js";
import { save } from "../view/files.js";
import { icon } from "../view/icons.js";
import { troubleCard } from "./notices.js";

/** @import { Result } from "../view/types.js" */

/**
 * A button, and the place where its failure is told.
 * @param {Result[]} results
 * @param {string} name
 */
export function saveButton(results, name) {
  const failure = el("div", { role: "alert", class: "failure" });
  const onclick = () =>
    withDaemon((daemon) => daemon.report(results)).then(
      (report) => {
        fill(failure);
        save(report, `Watermark report - ${name.slice(0, 80)}.html`);
      },
      (error) =>
        fill(failure, troubleCard({ ...noticeOf(error), headline: "The report could not be made." })),
    );
  return { button: button([icon("save"), "Save report"], onclick), failure };
}
