/**
 * The script that is put into a page when the user asks for a check. It is told offsets and nothing else: no
 * token, key or p-value comes near the page.
 *
 * A browser injects only classic scripts, so `make bundle` joins this folder into ../../bundled/content.js.
 */

import { exportAddress, exported } from "./google-docs.js";
import { Painting } from "./painting.js";
import { read, survey } from "./reading.js";
import { Snapshot } from "./snapshot.js";
import { visibleTree } from "./visible.js";

/** @import { PageScript, Part } from "../common/types.js" */
/** @import { Box } from "./types.js" */

/** How a signature begins. It is of the very characters that were signed, so no tags may come among them. */
const SIGNATURE = /\ufeff[\ufe00-\ufe0f\u{e0100}-\u{e01ef}]/u;

/** @typedef {{id: string, page: Box, snapshot: Snapshot, painting: Painting}} Checked */

/** @type {Checked | undefined} */
let latest;

/** @type {PageScript} */
const script = {
  survey({ id }) {
    script.clear();
    latest?.snapshot.discard();
    const page = visibleTree();
    latest = { id, page, snapshot: new Snapshot(page), painting: new Painting([]) };
    return survey(page);
  },

  async read({ id, part, longest }) {
    if (latest?.id !== id) return { refused: "interrupted" };
    const address = part === "google-doc" ? exportAddress() : undefined;
    const found = address ? await exported(address) : readPart(part, latest);
    return "text" in found && found.text.length > longest ? { refused: "too-long" } : found;
  },

  paint({ id, passages }) {
    return latest?.id === id && latest.painting.paint(passages);
  },

  goTo({ id, passage }) {
    if (latest?.id === id) latest.painting.goTo(passage);
  },

  stillShows({ id, place }) {
    if (latest?.id !== id) return false;
    const page = visibleTree();
    latest.painting.dropEdited();
    return latest.snapshot.matches(page, place) && latest.painting.isShownIn(page);
  },

  clear() {
    latest?.painting.paint([]);
  },
};

/**
 * @param {Part} part
 * @param {Checked} check
 */
function readPart(part, check) {
  const { written, scope } = read(part, check.page);
  const { text, html, anchors, pieces } = written;
  if (scope) check.snapshot.noteRead(scope, check.page);
  check.painting = new Painting(pieces);
  const isPlain = pieces.length === 1 || SIGNATURE.test(text);
  return isPlain ? { text } : { text, markup: { html, anchors } };
}

// A symbol, since any element with an id shows as a global of that name, even from here.
if (!(Symbol.for("wmlens") in globalThis)) {
  Reflect.set(globalThis, Symbol.for("wmlens"), script);
  addEventListener("input", () => latest?.painting.dropEdited(), true);
}
