/** The table of the class, which fills in as results arrive. */

import { gapsOf, groupOf, isPending, outcomeOf, saidOf } from "../classroom.js";
import { button, counted, el } from "../view/dom.js";
import { icon } from "../view/icons.js";

/** @import { Classroom, Entry, Upload } from "../classroom.js" */

/** @param {Classroom} classroom */
export function classTable(classroom) {
  const body = el("tbody");
  const sortable = /** @type {const} */ ([
    ["student", "Student"],
    ["result", "Result"],
  ]).map(([by, label]) => {
    const sort = () => {
      classroom.order = { by, descending: classroom.order.by === by && !classroom.order.descending };
      update();
    };
    return { by, head: el("th", { scope: "col" }, button(label, sort, "sort")) };
  });
  const heads = [
    ...sortable.map(({ head }) => head),
    el("th", { scope: "col" }, "Notes"),
    el("th", { scope: "col", class: "number words" }, "Words"),
  ];

  /** @type {WeakMap<Entry | Upload, {looks: string, row: HTMLElement}>} */
  const drawn = new WeakMap();
  /**
   * A row that has not changed stays the same element, so that focus and selection stay in it.
   * @param {Entry | Upload} item
   */
  const rowOf = (item) => {
    const looks = JSON.stringify(
      "id" in item ? [item.student, item.labels, item.again, saidOf(item)] : [item.now],
    );
    let known = drawn.get(item);
    if (known?.looks !== looks)
      drawn.set(item, (known = { looks, row: "id" in item ? entryRow(item) : waitingRow(item) }));
    return known.row;
  };

  function update() {
    const { order, uploads, sorted } = classroom;
    for (const { by, head } of sortable) {
      head.ariaSort = order.by !== by ? null : order.descending ? "descending" : "ascending";
    }
    arrange(body, [...sorted, ...uploads.filter(({ done }) => !done)].map(rowOf));
  }

  const table = el(
    "table",
    { class: "class-table", "aria-label": "Submissions" },
    el("thead", {}, el("tr", {}, heads)),
    body,
  );
  return { element: el("div", { class: "card flush" }, table), update };
}

/**
 * @param {HTMLElement} body
 * @param {HTMLElement[]} rows
 */
function arrange(body, rows) {
  const focused = body.querySelector(":focus")?.getAttribute("href");
  /** @type {Set<Element>} */
  const wanted = new Set(rows);
  for (const row of [...body.children]) if (!wanted.has(row)) row.remove();
  let next = body.firstElementChild;
  for (const row of rows) {
    if (row === next) next = row.nextElementSibling;
    else body.insertBefore(row, next);
  }
  if (focused)
    /** @type {HTMLElement | null} */ (body.querySelector(`[href="${focused}"]`))?.focus({
      preventScroll: true,
    });
}

/** @param {Entry} entry */
function entryRow(entry) {
  const { id, student, source, result } = entry;
  const group = groupOf(entry);
  return el(
    "tr",
    { "data-verdict": group, class: entry.labels.some((own) => own.length === 0) && "unexplained" },
    who(el("a", { href: `#/results/${id}` }, el("bdi", {}, student)), source),
    entry.again ? outcome(icon("waiting"), "Checking again") : outcome(icon(group), outcomeOf(entry)),
    el("td", { class: "notes" }, notes(entry), otherNotes(entry)),
    el("td", { class: "number words soft" }, "report" in result && result.report.words.toLocaleString("en")),
  );
}

/** @param {Upload} upload */
function waitingRow({ path, now }) {
  const percent = now?.fraction ? ` ${Math.round(100 * now.fraction)}%` : "";
  return el(
    "tr",
    { class: now ? "checking soft" : "soft" },
    who("…", now?.source ?? path),
    outcome(icon("waiting"), now ? `Checking${percent}` : "Waiting"),
    el("td", { class: "notes" }),
    el("td", { class: "words" }),
  );
}

/**
 * @param {Node | string} name
 * @param {string} source
 */
function who(name, source) {
  return el(
    "th",
    { scope: "row" },
    name,
    el("bdi", { class: "file soft small", title: source }, source.replace(/^.*\//s, "")),
  );
}

/** @param {(Node | string)[]} content */
function outcome(...content) {
  return el("td", {}, el("span", { class: "outcome with-icon" }, content));
}

/** @param {Entry} entry */
function notes({ result, labels }) {
  if ("error" in result) return result.error;
  const { verdict, spans, words_needed, wording } = result.report;
  if (verdict === "incomplete") return el("div", { class: "gap", title: wording.headline }, wording.headline);
  if (verdict === "too_short") return el("div", {}, `About ${counted(words_needed, "word")} are needed.`);
  if (verdict === "not_found") return "";
  const keys = [...new Set(spans.map(({ key }) => key))].join("”, “");
  const what = spans.every(({ thin }) => thin) ? "Spread through the text" : counted(spans.length, "passage");
  const names = [...new Set(labels.flat().map(({ name }) => name))];
  const unlabelled = labels.filter((own) => own.length === 0).length;
  return [
    el("div", {}, `${what}, key “${keys}”`),
    ...names.map((name) => el("span", { class: "tag" }, name)),
    names.length > 0 && unlabelled > 0 && el("div", {}, `${unlabelled} neither quoted nor shared`),
  ];
}

/** @param {Entry} entry */
function otherNotes(entry) {
  if (!("report" in entry.result)) return [];
  const { verdict, wording } = entry.result.report;
  const { hidden, signature } = wording;
  const tags = [
    verdict === "found" && gapsOf(entry).length > 0 && "Not checked in full",
    hidden.length > 0 && "Hidden characters",
    signature?.label,
    isPending(entry) && "Quick check only",
  ];
  return tags.map((name) => name && el("span", { class: "tag" }, name));
}
