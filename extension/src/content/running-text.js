/** Sets runs of a page as running text, and remembers where each came from. */

import { textOf } from "./visible.js";

/** @import { Piece, Run } from "./types.js" */

export const [SPACE, LINE, PARAGRAPH] = [" ", "\n", "\n\n"];
const STRENGTH = ["", SPACE, LINE, PARAGRAPH];
const WORDS = /[^ \t\r\n\f]+(?: [^ \t\r\n\f]+)*/g;
const WRAPPED_SOURCE = /[\p{L},]\n\s*\p{Ll}/u;

export class RunningText {
  #text = "";
  /** @type {Piece[]} */
  pieces = [];
  /** What each line begins with, inside a list or a quotation. */
  indent = "";
  #gap = "";
  #gapIsFixed = false;
  /** Symbols that wait for some text to stand before. */
  #opening = "";
  #openingIndent = "";
  /** Symbols that wait too, since an editor may have cut one bold phrase into several elements. */
  #closing = "";
  #last = "";

  get text() {
    return this.#text + this.#closing;
  }

  /**
   * Asks for white space before the next text. The strongest request wins.
   * @param {string} gap
   */
  gap(gap) {
    if (!this.#gapIsFixed && STRENGTH.indexOf(gap) > STRENGTH.indexOf(this.#gap)) this.#gap = gap;
  }

  /**
   * Overrules every other request before the next text.
   * @param {string} gap
   */
  onlyGap(gap) {
    [this.#gap, this.#gapIsFixed] = [gap, true];
  }

  /** Unlike gaps, two of these make a blank line. */
  lineBreak() {
    this.gap(this.#gap === LINE ? PARAGRAPH : LINE);
  }

  /**
   * Puts symbols round whatever `write` writes, unless that is nothing.
   * @param {string} before
   * @param {() => void} write
   * @param {string} [after]
   */
  between(before, write, after = "") {
    const [length, waiting, closing] = [this.#text.length, this.#opening, this.#closing];
    if (!waiting) this.#openingIndent = this.indent;
    if (closing === before && !waiting && !this.#gap) this.#closing = "";
    else this.#opening += before;
    write();
    if (this.#text.length === length) [this.#opening, this.#closing] = [waiting, closing];
    else this.#closing += after;
  }

  /** @param {string} symbols Text that stands nowhere in the page. */
  symbols(symbols) {
    this.#begin();
    this.#append(symbols);
  }

  /** @param {Run} run Its white space is kept as it is. */
  verbatim(run) {
    if (run.start >= run.end) return;
    this.#begin();
    this.pieces.push({ ...run, at: this.#text.length });
    this.#append(textOf(run.node).slice(run.start, run.end));
  }

  /** @param {Run} run Each stretch of its white space becomes one gap. */
  words({ node, start, end }) {
    const text = textOf(node).slice(start, end);
    const keepsLines = !WRAPPED_SOURCE.test(text);
    let done = 0;
    for (const { 0: words, index } of text.matchAll(WORDS)) {
      this.#space(text.slice(done, index), keepsLines);
      done = index + words.length;
      this.verbatim({ node, start: start + index, end: start + done });
    }
    this.#space(text.slice(done), keepsLines);
  }

  /**
   * A browser shows a line end inside a Markdown paragraph as a space, but the model wrote a line end.
   * @param {string} space
   * @param {boolean} keepsLines
   */
  #space(space, keepsLines) {
    if (space)
      this.gap(space === LINE && keepsLines && /[.:!?*]/.test(this.#closing || this.#last) ? LINE : SPACE);
  }

  #begin() {
    this.#append(this.#closing);
    const indent = this.#opening ? this.#openingIndent : this.indent;
    const gap = this.#last === LINE && this.#gap !== SPACE ? this.#gap.slice(1) : this.#gap;
    if (this.#text) this.#append(gap.endsWith(LINE) ? gap + indent : gap);
    this.#append(this.#opening);
    [this.#gap, this.#gapIsFixed, this.#opening, this.#closing] = ["", false, "", ""];
  }

  /** @param {string} text */
  #append(text) {
    this.#text += text;
    this.#last = text.at(-1) ?? this.#last;
  }
}
