/**
 * One checked document: its verdict, its passages, its text, and what the verdict rests on.
 *
 * It needs `theme.css` and `document-view.css`, calls no server, and fits itself to its container: one
 * column in a side panel, two on a page.
 */

import { checked, notChecked, numbers } from "./coverage.js";
import { button, el } from "./dom.js";
import { markedText } from "./marked-text.js";
import { excerpts } from "./offsets.js";
import { hiddenCharacters, section, statement, verdictCard } from "./statements.js";
import { strip } from "./strip.js";

/** @import { Label, Submission } from "./types.js" */

/**
 * @typedef {object} Options
 * @property {Label[][]} [labels] For each span, in place of the report's own: a class adds "shared".
 * @property {number[][]} [common] The stretches that other students have too, which are highlighted more faintly.
 * @property {string} [classChance] The chance of a false alarm anywhere in the class, in words.
 * @property {boolean} [showText] False where the text is already on screen. The default is true.
 * @property {(passage: number) => void} [onPassage] Called with a span's index when the user goes to it.
 * @property {(text: string) => void} [onIgnore] If given, a labelled passage has a button to ignore its text.
 * @property {(event: Event) => unknown} [onCheckAgain] If given, an incomplete result has a button for it.
 */

const EXCERPT_CHARACTERS = 400;

/**
 * Its headings start at level 2.
 * @param {Submission} submission
 * @param {Options} [options]
 * @returns {HTMLElement}
 */
export function documentView(submission, options = {}) {
  const { report } = submission;
  const marked = options.showText === false ? undefined : markedText(submission, options.common);
  const goTo = (/** @type {number} */ passage) => {
    const mark = marked?.starts[passage];
    mark?.focus({ preventScroll: true });
    mark?.scrollIntoView({ block: mark.offsetHeight > innerHeight * 0.8 ? "start" : "center" });
    options.onPassage?.(passage);
  };
  // A shared server of release 0.1.0 gives no group.
  const { group = report.verdict } = report.wording;
  const found = report.spans.length > 0;
  return el(
    "article",
    { class: "wm-document", "data-verdict": report.verdict },
    verdictCard(
      report.preliminary && !found ? "waiting" : group,
      report.wording,
      report.verdict === "incomplete" &&
        options.onCheckAgain &&
        el("div", {}, button("Check again", options.onCheckAgain, "button primary")),
      (report.helper === "pending" || (report.preliminary && found)) &&
        el("p", { class: "soft" }, "This is a quick result. A closer look may find more."),
      Boolean(marked && options.common?.length) &&
        el(
          "p",
          { class: "soft" },
          "Marked words that other submissions have too are only underlined, with dashes.",
        ),
      found && report.strip.length > 0 && strip(submission, goTo),
    ),
    el(
      "div",
      { class: "wm-columns" },
      found && section("wm-passages", "Marked passages", passages(submission, options, goTo)),
      el(
        "div",
        { class: "wm-facts" },
        report.wording.signature &&
          section("wm-signature", report.wording.signature.label, ...statement(report.wording.signature)),
        report.hidden.length > 0 &&
          section("wm-hiding", "Hidden characters", ...hiddenCharacters(report.wording.hidden)),
        report.keys.length > 0 &&
          section(
            "wm-chance",
            "The chance of a false alarm",
            el("p", {}, report.wording.chance),
            options.classChance && el("p", {}, options.classChance),
          ),
        section("wm-checked", "What was checked", checked(report)),
        report.not_checked.length > 0 &&
          section("wm-unchecked", "What could not be checked", notChecked(report)),
        report.keys.length > 0 && numbers(report),
      ),
      marked &&
        el("section", { class: "wm-sheet card" }, el("h3", { class: "unseen" }, "The text"), marked.element),
    ),
  );
}

/**
 * @param {Submission} submission
 * @param {Options} options
 * @param {(passage: number) => void} goTo
 */
function passages({ text, report }, { labels = report.wording.labels, onIgnore }, goTo) {
  const items = excerpts(text, report.spans).map((excerpt, n) =>
    el(
      "li",
      { class: "stack" },
      button(
        [
          el("span", { class: "unseen" }, "Go to passage "),
          el("span", { class: "wm-number" }, String(n + 1)),
          el("span", { class: "wm-excerpt", dir: "auto" }, excerpt.slice(0, EXCERPT_CHARACTERS)),
        ],
        () => goTo(n),
        "wm-goto",
      ),
      el(
        "p",
        { class: "soft" },
        `Key “${report.spans[n].key}”. ${report.spans.length > 1 ? report.wording.passages[n].chance : ""}`,
      ),
      labels[n].map(({ name, meaning }) =>
        el("div", {}, el("span", { class: "tag" }, name), el("p", {}, meaning)),
      ),
      onIgnore && labels[n].length > 0 && ignoreButton(excerpt, labels[n], n, onIgnore),
    ),
  );
  return el("ol", {}, items);
}

/**
 * Of a shared passage, only the shared words are ignored: the rest may still carry a mark of its own.
 * @param {string} excerpt
 * @param {Label[]} labels
 * @param {number} passage
 * @param {(text: string) => void} onIgnore
 */
function ignoreButton(excerpt, labels, passage, onIgnore) {
  const part = labels.every(({ text }) => text) && labels[0].text;
  const name = `Ignore ${part ? "the shared words" : "this quotation"} and check again`;
  const which = el("span", { class: "unseen" }, ` (passage ${passage + 1})`);
  return button([name, which], () => onIgnore(part || excerpt), "link-button");
}
