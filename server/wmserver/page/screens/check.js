/** Where a check begins: drop files, or paste a text. */

import { chooser } from "../choosing.js";
import { announce, attempt } from "../notices.js";
import { button, counted, el, fill } from "../view/dom.js";
import { icon } from "../view/icons.js";
import { destination } from "./destination.js";
import { helperOffer } from "./helper-offer.js";
import { ignoreBox } from "./ignore.js";
import { field, textBox } from "./fields.js";
import { intro } from "./headings.js";
import { whatCanBeChecked, whatCannot } from "./reach.js";

/** @import { Screen, State } from "../state.js" */

/**
 * @param {State} state
 * @returns {Screen}
 */
export function checkScreen(state) {
  const { server } = state;
  const [goesTo, ignoring, helper] = [destination(state), ignoreBox(state), helperOffer(state)];
  const [can, cannot] = [el("section", { class: "stack" }), el("section", { class: "stack" })];
  const aside = el("div", { class: "reach stack" }, cannot, can, helper.element);
  const firstRun = welcome(state);
  const sample = button(
    "Try the sample",
    attempt(() => state.checkSample()),
    "link-button",
  );
  const element = el(
    "div",
    { class: "stack screen" },
    intro(
      "Check writing for a watermark",
      "Some language models leave a hidden mark in their choice of words. Given the mark’s key, " +
        "Watermark Lens shows where it is. It never guesses from style.",
    ),
    firstRun,
    el(
      "div",
      { class: "two-columns aside-first" },
      aside,
      el(
        "div",
        { class: "stack inputs" },
        dropZone(state, goesTo.element),
        pasteBox(state, sample),
        ignoring.element,
      ),
    ),
  );
  /** @type {typeof server.keys} */
  let shown;
  const update = () => {
    const { keys, remotes, isMember } = server;
    for (const part of [goesTo, ignoring, helper]) part.update();
    const isFirstRun = keys?.own.length === 0 && remotes.length === 0 && !isMember;
    firstRun.hidden = !isFirstRun;
    sample.hidden = isFirstRun;
    aside.hidden = !keys;
    if (!keys || keys === shown) return;
    shown = keys;
    fill(cannot, whatCannot(keys));
    fill(can, whatCanBeChecked(keys, isMember));
  };
  return { title: "Check", element, update };
}

/** @param {State} state */
function welcome(state) {
  return el(
    "section",
    { class: "welcome" },
    el(
      "div",
      {},
      el("h2", {}, "New here? See what a result looks like"),
      el("p", {}, "The sample is an unmarked essay with one marked passage in it. It brings its own key."),
    ),
    button(
      "Try the sample",
      attempt(() => state.checkSample()),
    ),
  );
}

/**
 * @param {State} state
 * @param {HTMLElement} goesTo Says where the texts go.
 */
function dropZone(state, goesTo) {
  const check = state.checkFiles.bind(state);
  const earlier = state.classroom.entries.length;
  return el(
    "section",
    { class: "drop-zone" },
    icon("files"),
    el("h2", {}, "Drop essays, a folder or submissions.zip here"),
    el(
      "p",
      { class: "soft" },
      "Word, PDF, OpenDocument, RTF, PowerPoint, EPUB, e-mail, subtitles, tables, HTML, LaTeX, Markdown or plain text",
    ),
    el(
      "div",
      { class: "buttons" },
      chooser("Choose files", check, { style: "button primary" }),
      chooser("Choose a folder", check, { folder: true }),
    ),
    earlier > 0 &&
      el(
        "p",
        { class: "small" },
        "They will join ",
        el("a", { href: "#/results" }, `your ${counted(earlier, "result")}`),
        ".",
      ),
    goesTo,
  );
}

/**
 * @param {State} state
 * @param {HTMLElement} sample
 */
function pasteBox(state, sample) {
  const box = textBox({ id: "paste", rows: 5, required: true }, state.draft);
  box.addEventListener("input", () => {
    state.draft = box.value;
    state.edited();
  });
  const onsubmit = attempt(() => {
    announce("Checking.");
    return state.checkText({ text: box.value, source: "Pasted text" });
  });
  return el(
    "form",
    { class: "card stack", onsubmit },
    field("Or paste a text", box),
    el("div", { class: "buttons apart" }, el("button", { class: "button" }, "Check this text"), sample),
  );
}
