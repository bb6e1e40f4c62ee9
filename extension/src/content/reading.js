/** Decides what the user means in this frame, and reads it. */

import { dialogIn, leftOver, mainText, SUBSTANTIAL } from "./article.js";
import { descendants, openingOf, weight, without } from "./boxes.js";
import { childFrames, placeOf } from "./frames.js";
import { exportAddress } from "./google-docs.js";
import { transcribed } from "./markup.js";
import { RunningText } from "./running-text.js";
import { focused, selectedClips, selectedInField, unselectedClips } from "./selection.js";
import { visibleTree } from "./visible.js";

/** @import { Part, Survey } from "../common/types.js" */
/** @import { Box, Scope } from "./types.js" */

/** An editor that has the caret is read alone only if it holds this many times as much as the text round it. */
const FAR_LONGER = 2;

/**
 * What this frame has to offer. Only the first words of its text leave it yet.
 * @param {Box} page
 * @returns {Survey}
 */
export function survey(page) {
  const bare = { place: placeOf(window), weight: 0, opening: "", frames: [] };
  if (document.contentType === "application/pdf") return { ...bare, part: "pdf" };
  if (exportAddress()) return { ...bare, part: "google-doc" };
  const editor = focusedEditor()(page);
  const around = editor && mainText(without(page, (child) => child === editor));
  const isEssay = editor && around && weight(editor) >= Math.max(SUBSTANTIAL, FAR_LONGER * weight(around));
  const box = isEssay ? editor : mainText(page);
  const rest = leftOver(page, box);
  return {
    ...bare,
    part: selection() ? "selection" : isEssay ? "editor" : "article",
    weight: weight(box),
    opening: weight(box) >= SUBSTANTIAL ? openingOf(box) : "",
    rest: weight(rest) >= SUBSTANTIAL ? openingOf(rest) : undefined,
    frames: childFrames(page, dialogIn(page)),
  };
}

/**
 * @param {Part} part
 * @param {Box} page
 * @returns {{written: RunningText, scope?: Scope}} `scope` finds the same part again. A selection has none.
 */
export function read(part, page) {
  if (part === "selection") return { written: selection() ?? new RunningText() };
  if (part === "rest") return { written: transcribed(visibleTree(unselectedClips())) };
  const editor = focusedEditor();
  /** @type {Scope} */
  const scope = part === "editor" && editor(page) ? editor : part === "page" ? (whole) => whole : mainText;
  return { written: transcribed(scope(page) ?? page), scope };
}

/** @returns {Scope} */
function focusedEditor() {
  const element = focused();
  const isRich = element instanceof HTMLElement && element.isContentEditable;
  if (!isRich && !(element instanceof HTMLTextAreaElement)) return () => undefined;
  return (page) => descendants(page, element.localName).find((box) => box.element === element);
}

function selection() {
  const [run, written] = [selectedInField(), new RunningText()];
  if (run) {
    written.verbatim(run);
    return written;
  }
  const clips = selectedClips();
  const selected = clips.length > 0 ? transcribed(visibleTree(clips)) : written;
  return selected.text.trim() ? selected : undefined;
}
