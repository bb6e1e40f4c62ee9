/**
 * Writes visible boxes as simple HTML, in which every style that matters has become a tag. From the tags, the
 * daemon restores the Markdown that a model most likely wrote.
 */

import { descendants, isBox, weight } from "./boxes.js";
import { RunningText, LINE, PARAGRAPH, SPACE } from "./running-text.js";
import { isTextLayer } from "./visible.js";

/** @import { Box, Child } from "./types.js" */

const BOLD = 600;
const LONGEST_CELL = 500;
const PARAGRAPHS = "p, h1, h2, h3, h4, h5, h6, ul, ol, blockquote, pre, table, hr, textarea";

/** @param {Box} box */
export function transcribed(box) {
  const writer = new Writer();
  writer.box(box);
  return writer.written;
}

class Writer {
  written = new RunningText();
  #isInCode = false;
  #isInDataTable = false;
  #layerTop = NaN;
  /** @type {Map<Element, number>} */
  #numbers = new Map();

  /**
   * @param {Box} box
   * @param {Box} [parent]
   */
  box(box, parent) {
    const { element, style } = box;
    if (element.localName === "br") return this.written.lineBreak();
    if (isTextLayer(element, style)) return this.#layerLine(box);
    if (isInline(box)) return this.#inside(emphasis(box, parent), box);
    const gap = gapAround(box, parent);
    this.written.gap(gap);
    this.#block(box, gap);
    this.written.gap(gap);
  }

  /**
   * @param {Box} box
   * @param {string} gap
   */
  #block(box, gap) {
    const name = box.element.localName;
    const [code] = name === "pre" ? descendants(box, "code") : [];
    const wasInDataTable = this.#isInDataTable;
    if (name === "table") this.#isInDataTable = isDataTable(box);
    if (name === "ol") for (const [item, number] of ordinals(box.element)) this.#numbers.set(item, number);
    if (code) this.written.element("pre", () => this.#inside(`code${languageOf(code)}`, code), gap);
    else if (name === "hr") this.written.markup("<hr>");
    else this.#inside(this.#tagOf(box), box, gap);
    this.#isInDataTable = wasInDataTable;
  }

  /**
   * With its attributes. It is empty for a block that only lays out the page.
   * @param {Box} box
   */
  #tagOf(box) {
    const { element, children } = box;
    const name = element.localName;
    if (/^(h[1-6]|blockquote)$/.test(name)) return name;
    if (/^(table|tr|td|th)$/.test(name)) return this.#isInDataTable ? name : "";
    if (name === "ul" || name === "ol") return children.filter(isBox).some(hasMarker) ? name : "";
    if (name === "li") return hasMarker(box) ? `li value="${this.#numbers.get(element) ?? 0}"` : "";
    return name === "p" ? name : "";
  }

  /**
   * @param {string} tag
   * @param {Box} box
   * @param {string} [gap] The white space that the tag stands for.
   */
  #inside(tag, box, gap = "") {
    const wasInCode = this.#isInCode;
    this.#isInCode ||= tag.startsWith("code");
    if (tag) this.written.element(tag, () => this.#children(box), gap);
    else this.#children(box);
    this.#isInCode = wasInCode;
  }

  /** @param {Box} box */
  #children(box) {
    // Beside blocks, white space is the renderer's own, even where the page is set to keep it.
    const keepsSpace =
      box.style.whiteSpaceCollapse !== "collapse" && (this.#isInCode || !box.children.some(isStructure));
    for (const child of box.children) {
      if (isBox(child)) this.box(child, box);
      else if (typeof child === "string") this.written.emoji(child);
      else if (keepsSpace) this.written.verbatim(child);
      else this.written.words(child);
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

/** @param {Child} item */
function isStructure(item) {
  return isBox(item) && item.element.matches(`${PARAGRAPHS}, li, thead, tbody, tr, td, th`);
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
  if (["code", "em", "i", "strong"].includes(name)) return name;
  if (!parent || (name !== "span" && name !== "b")) return "";
  if (Number(style.fontWeight) >= BOLD && Number(parent.style.fontWeight) < BOLD) return "strong";
  return style.fontStyle === "italic" && parent.style.fontStyle !== "italic" ? "em" : "";
}

/** @param {Box} code */
function languageOf({ element }) {
  const language = /\blanguage-[\w+#-]+/.exec(element.className);
  return language ? ` class="${language[0]}"` : "";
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
 * @returns {[Element, number][]}
 */
function ordinals(list) {
  let number = list instanceof HTMLOListElement ? list.start - 1 : 0;
  const items = [...list.children].filter((item) => item instanceof HTMLLIElement);
  return items.map((item) => [item, (number = item.value || number + 1)]);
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
