/** Saving the printable report from the panel. */

import { withDaemon } from "../common/connection.js";
import { noticeOf } from "../common/trouble.js";
import { button, el, fill } from "../view/dom.js";
import { save } from "../view/files.js";
import { icon } from "../view/icons.js";
import { SETTINGS } from "./freshness.js";
import { troubleCard } from "./notices.js";

/** @import { Freshness } from "./freshness.js" */
/** @import { Result } from "../view/types.js" */

/**
 * A button, and the place where its failure is told. A result that is out of date is not saved.
 * @param {Result[]} results
 * @param {string} name
 * @param {Freshness} freshness
 * @param {{part: string, address: string}} [origin] Where the text was taken from, unless it is a file.
 */
export function saveButton(results, name, freshness, origin) {
  const failure = el("div", { role: "alert", class: "failure" });
  // A shared server of release 0.1.0 gives no basis, and would refuse these settings.
  const hasBasis = results.some((result) => "report" in result && result.report.basis);
  const options = hasBasis ? { current: SETTINGS, origin } : {};
  const onclick = async () => {
    try {
      if (!(await freshness.isCurrent())) return;
      const report = await withDaemon((daemon) => daemon.report(results, options));
      fill(failure);
      save(report, `Watermark report - ${name.slice(0, 80)}.html`);
    } catch (error) {
      fill(failure, troubleCard({ ...noticeOf(error), headline: "The report could not be made." }));
    }
  };
  return { button: button([icon("save"), "Save report"], onclick, "button save"), failure };
}
