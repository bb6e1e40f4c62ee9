/** What a report rests on: what was checked, what could not be, and the numbers. */

import { counted, el } from "./dom.js";

/** @import { KeyResult, NotChecked, Report } from "./types.js" */

const LISTED = 4;

/** @param {Report} report */
export function checked({ keys }) {
  if (keys.length === 0) return el("p", {}, "No key could be checked.");
  const own = keys.filter((key) => !key.published).map((key) => key.name);
  const published = keys.filter((key) => key.published).map((key) => key.name);
  return el(
    "ul",
    { class: "wm-list" },
    own.length > 0 && named(counted(own.length, "private key"), own),
    published.length > 0 && named(counted(published.length, "published key"), published),
  );
}

/**
 * Only the small print is ever folded away.
 * @param {Report} report
 */
export function notChecked({ not_checked, wording }) {
  // A shared server of release 0.1.0 gives no footnotes.
  const { footnotes = [] } = wording;
  const smallKinds = new Set(footnotes.map(({ kind }) => kind));
  const weighty = not_checked.filter(({ kind }) => !smallKinds.has(kind));
  if (footnotes.length <= 1) return reasons([...weighty, ...footnotes]);
  const summary = el("summary", {}, `${footnotes.length} more, about settings and published keys`);
  return el(
    "div",
    { class: "stack" },
    reasons(weighty),
    el("details", { class: "wm-reasons" }, summary, reasons(footnotes)),
  );
}

/** @param {NotChecked[]} entries */
function reasons(entries) {
  const items = entries.map(({ name, why }) => el("li", {}, name, el("div", { class: "soft" }, why)));
  return el("ul", { class: "wm-list" }, items);
}

/** @param {Report} report */
export function numbers(report) {
  const facts = [
    ["p-value of the whole result", power(report.log10_p)],
    ["Reported as found at or below", power(Math.log10(report.false_alarm))],
    ["Words", report.words.toLocaleString("en")],
    ...report.spans.map((span, n) => [`p-value of passage ${n + 1}`, power(span.log10_p)]),
  ];
  const keyRow = (/** @type {KeyResult} */ key) => {
    const guessed = Object.entries(key.guessed).map(([setting, value]) => `${setting} = ${value}`);
    return el(
      "tr",
      {},
      el(
        "th",
        { scope: "row" },
        key.name,
        guessed.length > 0 && el("div", { class: "soft" }, guessed.join(", ")),
      ),
      el("td", { class: "number" }, key.tokens_scored.toLocaleString("en")),
      el("td", { class: "number" }, power(key.log10_p)),
    );
  };
  const heads = ["Key", "Tokens", "p-value"].map((name, n) =>
    el("th", { scope: "col", class: n > 0 && "number" }, name),
  );
  return el(
    "details",
    { class: "wm-numbers" },
    el("summary", {}, "Details"),
    el(
      "div",
      { class: "stack small" },
      el(
        "p",
        { class: "soft" },
        "A p-value is how often text without the mark would show this much evidence by luck, allowing for " +
          "every key and passage tried. It is not the chance that the writer did nothing wrong. " +
          "One that misses the threshold is no ground for suspicion: every class has some small ones by luck.",
      ),
      el(
        "table",
        { "aria-label": "The result in numbers" },
        el(
          "tbody",
          {},
          facts.map(([name, value]) =>
            el("tr", {}, el("th", { scope: "row" }, name), el("td", { class: "number" }, value)),
          ),
        ),
      ),
      el(
        "table",
        { "aria-label": "Each key" },
        el("thead", {}, el("tr", {}, heads)),
        el("tbody", {}, report.keys.map(keyRow)),
      ),
    ),
  );
}

/**
 * @param {string} title
 * @param {string[]} names
 */
function named(title, names) {
  return el(
    "li",
    {},
    title,
    names.length <= LISTED && el("span", { class: "soft" }, `: ${names.join(", ")}`),
  );
}

/**
 * Written from its logarithm, since the number itself can underflow.
 * @param {number} log10
 */
function power(log10) {
  if (log10 >= -3) return String(Number((10 ** log10).toPrecision(2)));
  const [mantissa, carry] = (10 ** (log10 - Math.floor(log10))).toExponential(1).split("e");
  const exponent = Math.floor(log10) + Number(carry);
  const raised = [...String(-exponent)].map((digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[Number(digit)]).join("");
  return `${mantissa} × 10⁻${raised}`;
}
