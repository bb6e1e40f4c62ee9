/** The box for text that must not count against anyone. */

import { chooser, takesDrops } from "../choosing.js";
import { complain } from "../notices.js";
import { counted, el } from "../view/dom.js";
import { field, textBox } from "./fields.js";

/** @import { Chosen } from "../classroom.js" */
/** @import { State } from "../state.js" */

/** @param {State} state */
export function ignoreBox(state) {
  const box = textBox({ id: "ignore", rows: 4 });
  box.addEventListener("input", () => state.setIgnore(box.value));
  const amount = el("span", { class: "tag" });
  /** @type {string | undefined} */
  let shown;
  const update = () => {
    if (shown === state.ignore) return;
    shown = state.ignore;
    if (box.value !== shown) box.value = shown;
    const words = shown.match(/\S+/g)?.length ?? 0;
    amount.textContent = `Ignoring ${counted(words, "word")}`;
    amount.hidden = words === 0;
  };
  const load = (/** @type {Chosen[]} */ files) =>
    state.daemon.prompt(files).then((text) => {
      state.alsoIgnore(text);
      element.open = true;
    }, complain);
  const hint = "If your prompt or a set source came from a model, everyone who copies it carries its mark.";
  const element = el(
    "details",
    { class: "ignore card" },
    el("summary", {}, "Leave out the assignment prompt or a source ", amount),
    el(
      "div",
      { class: "stack" },
      field("Text to ignore", box, hint),
      el("div", { class: "buttons" }, chooser("Take it from a file", load)),
    ),
  );
  return { element: takesDrops(element, load), update };
}
