/** A story's quotations in one table. Each row opens on the quotation beside its source. */

import { button, counted, el, fill } from "../view/dom.js";
import { icon } from "../view/icons.js";
import { quoteView } from "../view/quote-view.js";
import { verdictCard } from "../view/statements.js";

/** @import { QuoteReport, Story } from "../view/types.js" */

const COLUMNS = ["Quotation", "Result", "Source", "Changes", "Signature and mark"];

/** @param {Story} story */
export function storyTable({ quotations, sources, unread, wording }) {
  const verdicts = quotations.map(({ verdict }) => verdict);
  const worst = /** @type {const} */ (["absent", "altered", "exact"]).find((each) => verdicts.includes(each));
  const heads = COLUMNS.map((name) => el("th", { scope: "col" }, name));
  const table = el(
    "table",
    { class: "story-table", "aria-label": "Quotations" },
    el("thead", {}, el("tr", {}, heads)),
    el("tbody", {}, quotations.flatMap(rows)),
  );
  const failures = unread.map(({ source, error }) => el("li", {}, el("bdi", {}, source), `: ${error}`));
  const searched = sources.map((name) => el("li", {}, el("bdi", {}, name)));
  return el(
    "div",
    { class: "stack" },
    verdictCard(
      worst ?? "absent",
      wording,
      failures.length > 0 && el("ul", { class: "wm-cautions" }, failures),
      el(
        "details",
        {},
        el("summary", {}, `${counted(sources.length, "source")} searched`),
        el("ul", {}, searched),
      ),
    ),
    quotations.length > 0 && el("div", { class: "card flush" }, table),
  );
}

/**
 * @param {QuoteReport} quotation
 * @param {number} at
 */
function rows(quotation, at) {
  const { quote, verdict, source, wording } = quotation;
  const comparison = el("td", { colspan: COLUMNS.length });
  const more = el("tr", { class: "comparison", hidden: true }, comparison);
  const compare = button(
    ["Compare", el("span", { class: "unseen" }, ` quotation ${at + 1}`)],
    () => {
      more.hidden = !more.hidden;
      compare.ariaExpanded = String(!more.hidden);
      fill(comparison, !more.hidden && quoteView(quotation));
    },
    "link-button",
  );
  compare.ariaExpanded = "false";
  const lines = (/** @type {string[]} */ said) => said.map((line) => el("div", {}, line));
  const row = el(
    "tr",
    { "data-verdict": verdict },
    el("th", { scope: "row" }, el("bdi", {}, quote)),
    el("td", {}, el("span", { class: "outcome with-icon" }, icon(verdict), wording.quote.label), compare),
    el("td", { class: "notes" }, el("bdi", {}, source), el("div", {}, wording.place)),
    el("td", { class: "notes" }, lines([...wording.changes, ...wording.quote.cautions])),
    el("td", { class: "notes" }, lines([...new Set([wording.signature.label, wording.mark.label])])),
  );
  return [row, more];
}
