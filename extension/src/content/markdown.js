/**
 * Writes visible boxes as the Markdown that a model most likely wrote. A token's evidence depends on the tokens
 * before it, so each symbol that rendering took away would cost the next few words as well.
 */

import { isBox, weight } from "./article.js";
import { RunningText, LINE, PARAGRAPH, SPACE } from "./running-text.js";
import { isTextLayer } from "./visible.js";

/** @import { Box } from "./types.js" */

const BOLD = 600;
const LONGEST_CELL = 500;
const PARAGRAPHS = "p, h1, h2, h3, h4, h5, h6, ul, ol, blockquote, pre, table, hr, textarea";

/**
 * @param {Box} box
 * @param {{symbols: boolean}} options Without symbols, only the words and the breaks between them.
 */
export function markdown(box, { symbols }) {
  const writer = new Writer(symbols);
  writer.box(box);
  return writer.written;
}

class Writer {
  written = new RunningText();
  #symbols;
  /** @type {Set<string>} The emphasis that is open. */
  #open = new Set();
  #lists = 0;
  #layerTop = NaN;

  /** @param {boolean} symbols */
  constructor(symbols) {
    this.#symbols = symbols;
  }

  /**
   * @param {Box} box
   * @param {Box} [parent]
   */
  box(box, parent) {
    const { element, style } = box;
    if (element.localName === "br") return this.written.lineBreak();
    if (isTextLayer(element, style)) return this.#layerLine(box);
    if (isInline(box)) return this.#inline(box, parent);
    const gap = gapAround(box, parent);
    this.written.gap(gap);
    if (this.#symbols) this.#block(box);
    else this.#children(box);
    this.written.gap(gap);
  }

  /** @param {Box} box */
  #children(box) {
    // Beside blocks, white space is the renderer's own, even where the page is set to keep it.
    const keepsSpace =
      box.style.whiteSpaceCollapse !== "collapse" && (this.#open.has("`") || !box.children.some(isParagraph));
    for (const child of box.children) {
      if (isBox(child)) this.box(child, box);
      else if (typeof child === "string") this.written.symbols(child);
      else if (keepsSpace) this.written.verbatim(child);
      else this.written.words(child);
    }
  }

  /** @param {Box} box */
  #block(box) {
    const name = box.element.localName;
    const code = name === "pre" && descendants(box, "code")[0];
    if (/^h[1-6]$/.test(name)) this.#heading(box, Number(name[1]));
    else if (name === "ul" || name === "ol") this.#list(box);
    else if (name === "blockquote") this.#indented(box, "> ", "> ");
    else if (name === "hr") this.written.symbols("---");
    else if (name === "table" && isDataTable(box)) this.#table(box);
    else if (code) this.#fenced(code);
    else this.#children(box);
  }

  /**
   * @param {Box} box
   * @param {Box} [parent]
   */
  #inline(box, parent) {
    const mark = this.#symbols && emphasis(box, parent);
    if (!mark || this.#open.has(mark) || this.#open.has("`")) return this.#children(box);
    this.#open.add(mark);
    this.written.between(mark, () => this.#children(box), mark);
    this.#open.delete(mark);
  }

  /**
   * @param {Box} box
   * @param {number} level
   */
  #heading(box, level) {
    this.written.between(`${"#".repeat(level)} `, () => this.#children(box));
  }

  /** @param {Box} list */
  #list(list) {
    const numbers = ordinals(list.element);
    if (this.#lists > 0) this.written.onlyGap(LINE);
    this.#lists += 1;
    for (const item of list.children.filter(isBox)) {
      this.written.gap(LINE);
      const marker = list.element.localName === "ol" ? `${numbers.get(item.element)}. ` : "- ";
      if (hasMarker(item)) this.#indented(item, marker, " ".repeat(marker.length));
      else this.box(item, list);
    }
    this.#lists -= 1;
  }

  /**
   * @param {Box} box
   * @param {string} first Begins its first line.
   * @param {string} later Begins the others.
   */
  #indented(box, first, later) {
    const { written } = this;
    const outer = written.indent;
    written.between(first, () => {
      written.indent += later;
      this.#children(box);
    });
    written.indent = outer;
  }

  /** @param {Box} code */
  #fenced(code) {
    const language = /\blanguage-(\S+)/.exec(code.element.className)?.[1] ?? "";
    this.#open.add("`");
    this.written.between("```" + language + LINE, () => this.#children(code));
    this.#open.delete("`");
    this.written.onlyGap(LINE);
    this.written.symbols("```");
  }

  /** @param {Box} table */
  #table(table) {
    const { written } = this;
    for (const caption of descendants(table, "caption")) this.box(caption, table);
    for (const [number, row] of descendants(table, "tr").entries()) {
      const cells = row.children.filter(isBox);
      written.symbols("|");
      for (const cell of cells) {
        written.onlyGap(SPACE);
        this.#children(cell);
        written.onlyGap(SPACE);
        written.symbols("|");
      }
      written.gap(LINE);
      if (number > 0 || !cells.every(({ element }) => element.localName === "th")) continue;
      written.symbols(`|${" --- |".repeat(cells.length)}`);
      written.gap(LINE);
    }
  }

  /** @param {Box} box A line of a viewer's page, or a part of one. The daemon joins wrapped lines. */
  #layerLine(box) {
    const { top, height } = box.element.getBoundingClientRect();
    const drop = Math.abs(top - this.#layerTop) / height;
    if (drop > 0.5) this.written.gap(drop > 1.8 && drop < 6 ? PARAGRAPH : LINE);
    this.#layerTop = top;
    this.#children(box);
  }
}

/** @param {Box["children"][number]} item */
function isParagraph(item) {
  return isBox(item) && item.element.matches(PARAGRAPHS);
}

/** @param {Box} box */
function isInline({ element, style }) {
  return /^(inline|contents|ruby|math)/.test(style.display) && element.localName !== "textarea";
}

/**
 * Editors make a block of each line, and of each blank line. Other blocks show by their spacing.
 * @param {Box} box
 * @param {Box} [parent]
 */
function gapAround({ element, style }, parent) {
  if (element.matches("li, li > ul, li > ol, tr, tbody, thead")) return LINE;
  if (element.matches("td, th")) return SPACE;
  if (element.matches(PARAGRAPHS)) return PARAGRAPH;
  const spacing = [style.marginTop, style.marginBottom, style.paddingBottom, parent?.style.rowGap ?? ""];
  return spacing.some((length) => parseFloat(length) > 0) ? PARAGRAPH : LINE;
}

/**
 * Links stay plain: an editor's are far commoner than a model's.
 * @param {Box} box
 * @param {Box} [parent]
 */
function emphasis({ element, style, children }, parent) {
  const name = element.localName;
  if (children.some((child) => isBox(child) && !isInline(child))) return "";
  if (name === "code") return "`";
  if (name === "em" || name === "i") return "*";
  if (name === "strong") return "**";
  if (!parent || (name !== "span" && name !== "b")) return "";
  if (Number(style.fontWeight) >= BOLD && Number(parent.style.fontWeight) < BOLD) return "**";
  return style.fontStyle === "italic" && parent.style.fontStyle !== "italic" ? "*" : "";
}

/**
 * A list without bullets or numbers is only a way to lay out a page.
 * @param {Box} item
 */
function hasMarker({ element, style }) {
  if (element.localName !== "li") return false;
  return style.listStyleType !== "none" || getComputedStyle(element, "::before").content !== "none";
}

/**
 * From the page, since a selection may begin in the middle of the list.
 * @param {Element} list
 */
function ordinals(list) {
  let number = list instanceof HTMLOListElement ? list.start - 1 : 0;
  const items = [...list.children].filter((item) => item instanceof HTMLLIElement);
  /** @type {Map<Element, number>} */
  const numbers = new Map(items.map((item) => [item, (number = item.value || number + 1)]));
  return numbers;
}

/**
 * As against a table that lays out a page.
 * @param {Box} table
 */
function isDataTable(table) {
  const cells = descendants(table, "td, th");
  const isShort = (/** @type {Box} */ cell) => weight(cell) <= LONGEST_CELL;
  return cells.length > 1 && cells.every(isShort) && descendants(table, "table").length === 0;
}

/**
 * @param {Box} box
 * @param {string} selector
 * @returns {Box[]}
 */
function descendants(box, selector) {
  return box.children
    .filter(isBox)
    .flatMap((child) => [
      ...(child.element.matches(selector) ? [child] : []),
      ...descendants(child, selector),
    ]);
}
