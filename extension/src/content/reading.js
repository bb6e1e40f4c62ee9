/** Decides what the user means in this frame, and reads it. */

import { mainText, weight } from "./article.js";
import { RunningText } from "./running-text.js";
import { childFrames, placeOf } from "./frames.js";
import { exportAddress } from "./google-docs.js";
import { markdown } from "./markdown.js";
import { focused, selectedClips, selectedInField, unselectedClips } from "./selection.js";
import { visibleTree } from "./visible.js";

/** @import { Part, Survey } from "../common/types.js" */
/** @import { Box } from "./types.js" */

/** Characters. With less, a focused editor is more likely the teacher's comment than the essay. */
const ESSAY = 400;

/**
 * What this frame has to offer. None of its text leaves it yet.
 * @returns {Survey}
 */
export function survey() {
  const place = placeOf(window);
  if (document.contentType === "application/pdf") return { place, part: "pdf", weight: 0, frames: [] };
  if (exportAddress()) return { place, part: "google-doc", weight: 0, frames: [] };
  if (selection()) return { place, part: "selection", weight: 0, frames: childFrames() };
  const editor = focusedEditor();
  const isEssay = editor !== undefined && weight(editor) >= ESSAY;
  const box = isEssay ? editor : mainText(page());
  return { place, part: isEssay ? "editor" : "article", weight: weight(box), frames: childFrames() };
}

/**
 * @param {Part} part
 * @param {{symbols: boolean}} options
 * @returns {RunningText}
 */
export function read(part, options) {
  if (part === "selection") return selection(options) ?? new RunningText();
  if (part === "rest") return markdown(visibleTree(document.documentElement, unselectedClips()), options);
  return markdown(
    (part === "editor" && focusedEditor()) || (part === "page" ? page() : mainText(page())),
    options,
  );
}

function page() {
  return visibleTree(document.documentElement);
}

/** @returns {Box | undefined} */
function focusedEditor() {
  const element = focused();
  const isRich = element instanceof HTMLElement && element.isContentEditable;
  return isRich || element instanceof HTMLTextAreaElement ? visibleTree(element) : undefined;
}

function selection(options = { symbols: false }) {
  const [run, written] = [selectedInField(), new RunningText()];
  if (run) {
    written.verbatim(run);
    return written;
  }
  const clips = selectedClips();
  const selected =
    clips.length > 0 ? markdown(visibleTree(document.documentElement, clips), options) : written;
  return selected.text.trim() ? selected : undefined;
}
