/** Sets runs of a page as running text, and the same words as HTML, and remembers where each came from. */

import { wordsOf } from "./boxes.js";

/** @import { Anchor } from "../common/types.js" */
/** @import { Piece, Run } from "./types.js" */

export const [SPACE, LINE, PARAGRAPH] = [" ", "\n", "\n\n"];
const STRENGTH = ["", SPACE, LINE, PARAGRAPH];
const GAP_IN_HTML = { [SPACE]: " ", [LINE]: "<br>", [PARAGRAPH]: "<p></p>" };
const WORDS = /[^ \t\r\n\f]+(?: [^ \t\r\n\f]+)*/g;
const ESCAPED = /[&<]|[^&<]+/g;

export class RunningText {
  text = "";
  html = "";
  /** @type {Piece[]} */
  pieces = [];
  /** @type {Anchor[]} */
  anchors = [];
  #gap = "";
  /** The white space that the HTML holds already, since its last words. */
  #gapInHtml = "";
  #last = "";

  /**
   * Asks for white space before the next text. The strongest request wins.
   * @param {string} gap
   */
  gap(gap) {
    this.#gap = stronger(gap, this.#gap);
  }

  /** Unlike gaps, two of these make a blank line. */
  lineBreak() {
    this.gap(this.#gap === LINE ? PARAGRAPH : LINE);
  }

  /**
   * Puts tags round whatever `write` writes.
   * @param {string} tag With its attributes.
   * @param {() => void} write
   * @param {string} gap The white space that each of the tags stands for.
   */
  element(tag, write, gap) {
    this.markup(`<${tag}>`, gap);
    write();
    this.markup(`</${tag.split(" ")[0]}>`, gap);
  }

  /** @param {string} html It holds no words. */
  markup(html, gap = "") {
    this.html += html;
    this.#gapInHtml = stronger(gap, this.#gapInHtml);
  }

  /** @param {string} emoji It stands in the page only as a picture. */
  emoji(emoji) {
    this.#begin();
    this.#append(emoji);
  }

  /** @param {Run} run Its white space is kept as it is. */
  verbatim(run) {
    if (run.start >= run.end) return;
    this.#begin();
    this.element('bdi style="white-space: pre-wrap"', () => this.#copy(run), "");
  }

  /** @param {Run} run In the text, each stretch of its white space becomes one space. */
  words(run) {
    const { node, start } = run;
    const text = wordsOf(run);
    let done = 0;
    for (const { 0: words, index } of text.matchAll(WORDS)) {
      this.#space(text.slice(done, index));
      done = index + words.length;
      this.#begin();
      this.#copy({ node, start: start + index, end: start + done });
    }
    this.#space(text.slice(done));
  }

  /** @param {string} space It goes into the HTML unchanged, since a line end in it may be the model's. */
  #space(space) {
    if (!space) return;
    this.gap(SPACE);
    this.markup(space, SPACE);
  }

  #begin() {
    const gap = this.#last === LINE && this.#gap !== SPACE ? this.#gap.slice(1) : this.#gap;
    if (this.text) {
      this.text += gap;
      if (stronger(gap, this.#gapInHtml) !== this.#gapInHtml) this.html += GAP_IN_HTML[gap];
    }
    this.#gap = this.#gapInHtml = "";
  }

  /** @param {Run} run */
  #copy(run) {
    this.pieces.push({ ...run, at: this.text.length });
    this.#append(wordsOf(run));
  }

  /** @param {string} text */
  #append(text) {
    for (const [part] of text.matchAll(ESCAPED)) {
      this.anchors.push([this.html.length, this.text.length, part.length]);
      this.text += part;
      this.html += part === "&" ? "&amp;" : part === "<" ? "&lt;" : part;
    }
    this.#last = text.at(-1) ?? this.#last;
  }
}

/**
 * @param {string} one
 * @param {string} other
 */
function stronger(one, other) {
  return STRENGTH.indexOf(one) > STRENGTH.indexOf(other) ? one : other;
}
