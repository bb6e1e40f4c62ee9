/** The panel's screen for one tab's check. */

import { documentView } from "../view/document-view.js";
import { button, counted, el, fill } from "../view/dom.js";
import { quoteView } from "../view/quote-view.js";
import { heading, note, troubleCard, working } from "./notices.js";
import { saveButton } from "./save-button.js";
import { allowButton, remedy } from "./remedies.js";

/** @import { Check, LeftOut, Reading } from "../common/types.js" */
/** @import { Freshness } from "./freshness.js" */
/** @import { Submission } from "../view/types.js" */

/**
 * @typedef {object} Controls
 * @property {Freshness} freshness
 * @property {() => void} again
 * @property {(chosen: LeftOut["chosen"]) => void} checkInstead
 * @property {() => void} clear
 * @property {(passage: number) => void} goTo
 */

/** @type {Record<Reading["part"], string>} */
const PARTS = {
  selection: "Your selection",
  copied: "Your selection",
  article: "The page’s main text",
  editor: "The text box",
  page: "The whole page",
  rest: "The page, apart from your selection",
  "google-doc": "The whole document, with any comments",
  pdf: "The PDF",
};
/** Firefox hands over no more of a selection than this, in UTF-16 units. */
const LONGEST_COPY = 16_384;
const MOST_LEFT_OUT = 3;
const ANOTHER_PAGE =
  "If the source is another page, right-click that page and choose “Look for the last quote in this page”.";
const SIGNED_ON_A_PAGE =
  "A page adds headings and spacing of its own to a signed text, which can be enough to make it differ. " +
  "Check the signed file itself.";

/**
 * @param {Check} check
 * @param {Controls} controls
 */
export function resultScreen(check, controls) {
  const { title, url, reading, result, quoted, trouble, doing, notes } = check;
  const saving =
    result &&
    reading &&
    saveButton([result], title, controls.freshness, { part: PARTS[reading.part], address: url });
  const leftOut = ((result || quoted) && reading?.leftOut) || [];
  const words = result ? ` · ${counted(result.report.words, "word")}` : "";
  return [
    heading(title || "This page", reading && PARTS[reading.part] + words),
    el(
      "div",
      { class: "buttons" },
      !doing && saving?.button,
      !doing && (result || quoted) && button("Check again", controls.again),
      (doing || result || quoted) && button(doing ? "Stop" : "Clear", controls.clear),
    ),
    saving?.failure,
    doing && working(doing),
    trouble && troubleCard(trouble, remedy(trouble, controls.again)),
    ...notes.map((words) => note(words)),
    result && cutShort(check, result),
    (result || quoted) && reading?.unread && unreadFrame(reading.part, reading.unread.site, controls),
    ...leftOut.slice(0, MOST_LEFT_OUT).map((text) => leftOutNote(text, controls)),
    differsFromSigned(check) && note(SIGNED_ON_A_PAGE),
    result && view(check, result, controls),
    quoted && quoteView(quoted),
    quoted?.location && check.painted && button("Show it in the page", () => controls.goTo(0), "link-button"),
    check.ask.quote !== undefined && !doing && el("p", { class: "soft" }, ANOTHER_PAGE),
  ];
}

/** @param {Check} check */
function differsFromSigned({ result, quoted }) {
  return (result ?? quoted)?.report?.signature?.state === "differs";
}

/**
 * @param {LeftOut} text
 * @param {Controls} controls
 */
function leftOutNote({ opening, chosen }, { checkInstead }) {
  const what = opening
    ? ["Other text on this page was left out: “", el("bdi", {}, opening), "…” "]
    : "A document in a frame was left out. ";
  const label = chosen.isWholePage ? "Check the whole page" : "Check that instead";
  return note(
    el(
      "p",
      {},
      what,
      button(label, () => checkInstead(chosen), "link-button"),
    ),
  );
}

/**
 * @param {Reading["part"]} part
 * @param {string | undefined} site
 * @param {Controls} controls
 */
function unreadFrame(part, site, controls) {
  if (!site) return note("A frame could not be read. To check its text, select that and right-click it.");
  const why =
    part === "copied"
      ? "The selection is in a frame from another site, so it cannot be highlighted there, and the panel may not notice when that frame shows another text."
      : "A frame from another site was not read.";
  return note(why, allowButton(site, controls.again, "link-button"));
}

/**
 * @param {Check} check
 * @param {Submission} result
 */
function cutShort({ reading, ask }, { text }) {
  if (reading?.part !== "copied" || location.protocol !== "moz-extension:") return undefined;
  const cure = "To check all of it, download it and drop the file here.";
  if (text.length >= LONGEST_COPY)
    return note(`Firefox handed over only the start of the selection. ${cure}`);
  // A whole tab that no script can enter is its PDF viewer.
  return (
    ask.clicked?.frameId === 0 &&
    note(`Firefox hands over only the pages of a PDF that it has drawn. ${cure}`)
  );
}

/**
 * The text is repeated here when the page cannot show what was found in it.
 * @param {Check} check
 * @param {Submission} result
 * @param {Controls} controls
 */
function view({ painted }, result, { goTo }) {
  const holder = el("div", { class: "stack" });
  const draw = (/** @type {boolean} */ showText) =>
    fill(
      holder,
      documentView(result, { showText, onPassage: goTo }),
      !showText && button("Show the text that was checked", reveal, "link-button"),
    );
  const reveal = () => {
    draw(true);
    const sheet = /** @type {HTMLElement} */ (holder.querySelector(".wm-sheet"));
    sheet.tabIndex = -1;
    sheet.focus();
  };
  draw(!painted || result.report.hidden.length > 0);
  return holder;
}
