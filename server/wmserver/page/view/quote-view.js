/** A quote beside its source. It needs the same two style sheets as the document view, and calls no server. */

import { el } from "./dom.js";
import { excerpts, utf16Index } from "./offsets.js";
import { hiddenCharacters, section, statement, verdictCard } from "./statements.js";

/** @import { QuoteReport } from "./types.js" */

/**
 * Its headings start at level 2.
 * @param {QuoteReport} result
 * @returns {HTMLElement}
 */
export function quoteView(result) {
  const { verdict, location, wording, unread } = result;
  const changes = location?.changes ?? [];
  const cautions = [
    ...wording.quote.cautions,
    ...unread.map(({ error }) => `Part of the source was not read. ${error}`),
  ];
  const listed = wording.changes.map((sentence, n) =>
    el("li", { class: !changes[n].alters && "soft" }, sentence),
  );
  const inQuote = changes.map(({ quote_start, quote_end, alters }) => ({
    start: quote_start,
    end: quote_end,
    alters,
  }));
  return el(
    "article",
    { class: "wm-document wm-quote", "data-verdict": verdict },
    verdictCard(
      verdict,
      { ...wording.quote, cautions },
      listed.length > 0 && el("ol", { class: "wm-changes" }, listed),
    ),
    el(
      "div",
      { class: "wm-pair" },
      section(
        "card",
        "The quote",
        el("p", { class: "wm-text", dir: "auto" }, changed(result.quote, inQuote, "ins")),
      ),
      location && section("card", "In the source", inContext(location)),
    ),
    el(
      "div",
      { class: "wm-pair wm-facts" },
      section(
        result.marked === "incomplete" ? "wm-marked wm-incomplete" : "wm-marked",
        wording.mark.label,
        ...statement(wording.mark),
      ),
      section("wm-signature", wording.signature.label, ...statement(wording.signature)),
      wording.hidden.length > 0 &&
        section("wm-hiding", "Hidden characters in the quote", ...hiddenCharacters(wording.hidden)),
    ),
  );
}

/** @param {NonNullable<QuoteReport["location"]>} location */
function inContext({ start, before, text, after, changes }) {
  const ranges = changes.map((change) => ({
    ...change,
    start: change.start - start,
    end: change.end - start,
  }));
  // The offsets count any markup, which `text` lacks. A change is shown only where they still fit.
  const there = excerpts(text, ranges);
  const fitting = ranges.filter(({ original }, n) => there[n] === original);
  return el(
    "p",
    { class: "wm-text", dir: "auto" },
    el("span", { class: "soft" }, before),
    el("strong", {}, changed(text, fitting, "del")),
    el("span", { class: "soft" }, after),
  );
}

/**
 * @param {string} text
 * @param {{start: number, end: number, alters: boolean}[]} ranges
 * @param {"ins" | "del"} tag What the quote has put in, or has left out.
 */
function changed(text, ranges, tag) {
  const index = utf16Index(text);
  const parts = [];
  let done = 0;
  for (const range of ranges.toSorted((a, b) => a.start - b.start)) {
    const [start, end] = [Math.max(done, index(range.start)), index(range.end)];
    if (end <= start) continue;
    parts.push(text.slice(done, start), el(tag, { class: range.alters && "alters" }, text.slice(start, end)));
    done = end;
  }
  return [...parts, text.slice(done)];
}
