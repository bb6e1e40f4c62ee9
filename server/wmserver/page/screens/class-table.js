/** The table of the class, which fills in as results arrive. */

import { gapsOf, groupOf, isQuick, looksOf, reportOf } from "../entries.js";
import { announce } from "../notices.js";
import { button, counted, el } from "../view/dom.js";
import { icon } from "../view/icons.js";

/** @import { Upload } from "../classroom.js" */
/** @import { Entry } from "../entries.js" */
/** @import { State } from "../state.js" */

/** @param {State} state */
export function classTable({ classroom, server }) {
  const body = el("tbody");
  const sortable = /** @type {const} */ ([
    ["student", "Student"],
    ["result", "Result"],
  ]).map(([by, label]) => {
    const sort = () => {
      classroom.sort(by);
      update();
    };
    return { by, head: el("th", { scope: "col" }, button(label, sort, "sort")) };
  });
  const heads = [
    ...sortable.map(({ head }) => head),
    el("th", { scope: "col" }, "Notes"),
    el("th", { scope: "col", class: "number words" }, "Words"),
    el("th", { scope: "col", class: "removing" }, el("span", { class: "unseen" }, "Remove")),
  ];

  const remove = (/** @type {Entry} */ entry) => {
    const row = drawn.get(entry)?.row;
    (row?.nextElementSibling ?? row?.previousElementSibling)?.querySelector("a")?.focus();
    classroom.remove(entry);
    announce(`Removed ${entry.row.student}.`);
  };

  /** @type {WeakMap<Entry | Upload, {looks: string, row: HTMLElement}>} */
  const drawn = new WeakMap();
  /**
   * A row that has not changed stays the same element, so that focus and selection stay in it.
   * @param {Entry | Upload} item
   */
  const rowOf = (item) => {
    const isOutdated = "id" in item && Boolean(server.whyOutdated(reportOf(item)));
    const looks = "id" in item ? item.id + isOutdated + looksOf(item) : JSON.stringify([item.now]);
    let known = drawn.get(item);
    if (known?.looks !== looks)
      drawn.set(
        item,
        (known = { looks, row: "id" in item ? entryRow(item, isOutdated, remove) : waitingRow(item) }),
      );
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

/**
 * @param {Entry} entry
 * @param {boolean} isOutdated
 * @param {(entry: Entry) => void} remove
 */
function entryRow(entry, isOutdated, remove) {
  const { id, source, again } = entry;
  const { student } = entry.row;
  const report = reportOf(entry);
  const label = report?.wording.label ?? "Not checked";
  const isOpen = again || isOutdated || (report?.preliminary && report.verdict !== "found");
  const shown = isOutdated && !again ? "outdated" : isOpen ? "waiting" : groupOf(entry);
  const removing = button(icon("remove"), () => remove(entry), "icon-button");
  removing.title = removing.ariaLabel = `Remove ${student}`;
  return el(
    "tr",
    { "data-verdict": shown, class: !isOpen && report?.spans.some(({ quoted }) => !quoted) && "unexplained" },
    who(el("a", { href: `#/results/${id}` }, el("bdi", {}, student)), source),
    outcome(
      icon(shown),
      again ? "Checking again" : isOutdated ? "Out of date" : isOpen ? "Still checking" : label,
    ),
    el(
      "td",
      { class: "notes" },
      isOutdated || again ? `Before: ${label}` : !isOpen && [notes(entry), otherNotes(entry)].flat(),
    ),
    el("td", { class: "number words soft" }, report?.words.toLocaleString("en")),
    el("td", { class: "removing" }, removing),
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
    el("td", { class: "removing" }),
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
function notes({ result, row: { labels, own_words } }) {
  if ("error" in result) return result.error;
  const { verdict, spans, wording } = result.report;
  if (verdict === "incomplete") return el("div", { class: "gap", title: wording.headline }, wording.headline);
  if (verdict === "too_short") return el("div", {}, wording.headline);
  if (verdict === "not_found") return "";
  const keys = [...new Set(spans.map(({ key }) => key))].join("”, “");
  const what = spans.every(({ thin }) => thin) ? "Spread through the text" : counted(spans.length, "passage");
  const names = [...new Set(labels.flat().map(({ name }) => name))];
  const unlabelled = labels.filter((own) => own.length === 0).length;
  return [
    el("div", {}, `${what}, key “${keys}”`),
    ...names.map((name) => el("span", { class: "tag" }, name)),
    own_words > 0 &&
      el("strong", { class: "own-part" }, `About ${counted(own_words, "marked word")} that nobody else has`),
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
    isQuick(entry.result.report) && "Quick check only",
  ];
  return tags.map((name) => name && el("span", { class: "tag" }, name));
}
