/** A box to paste a text into, which gives way to the names of files when some are chosen. */

import { chooser, takesDrops } from "../choosing.js";
import { button, el, fill } from "../view/dom.js";
import { field, textBox } from "./fields.js";

/** @import { Chosen } from "../classroom.js" */
/** @import { Given } from "../state.js" */

/**
 * @param {Given} given It is changed in place.
 * @param {object} options
 * @param {string} options.id
 * @param {string} options.label
 * @param {string} options.choose The button's label.
 * @param {string} [options.hint]
 * @param {boolean} [options.multiple] Files are added to those chosen before.
 * @param {() => void} options.onEdit
 */
export function textOrFiles(given, { id, label, choose, hint, multiple = false, onEdit }) {
  const box = textBox({ id, rows: 5 }, given.text);
  box.addEventListener("input", () => {
    given.text = box.value;
    onEdit();
  });
  const list = el("ul", { class: "chosen plain" });
  const paste = button("Paste a text instead", () => keep([]), "link-button");
  const show = () => {
    box.hidden = given.files.length > 0;
    list.hidden = paste.hidden = !box.hidden;
    box.value = given.text;
    fill(list, given.files.map(listed));
  };
  const listed = (/** @type {Chosen} */ chosen) => {
    const remove = () => keep(given.files.filter((other) => other !== chosen));
    const name = ["Remove", el("span", { class: "unseen" }, ` ${chosen.path}`)];
    return el("li", {}, el("bdi", {}, chosen.path), multiple && button(name, remove, "link-button"));
  };
  const keep = (/** @type {Chosen[]} */ files) => {
    given.files = files;
    show();
    onEdit();
    (box.hidden ? paste : box).focus();
  };
  const take = (/** @type {Chosen[]} */ files) => {
    const others = given.files.filter(({ path }) => !files.some((chosen) => chosen.path === path));
    if (files.length > 0) keep(multiple ? [...others, ...files] : files.slice(0, 1));
  };
  show();
  const element = el(
    "div",
    { class: "stack" },
    field(label, box, hint),
    list,
    el("div", { class: "buttons apart" }, chooser(choose, take, { multiple }), paste),
  );
  return { element: takesDrops(element, take), take, show };
}

/** @param {Given} given */
export function isEmpty({ text, files }) {
  return files.length === 0 && !text.trim();
}
