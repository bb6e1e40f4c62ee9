/** The box for text that must not count against anyone. */

import { chooser } from "../choosing.js";
import { complain } from "../notices.js";
import { counted, el } from "../view/dom.js";
import { field, textBox } from "./fields.js";

/** @import { Chosen } from "../classroom.js" */
/** @import { State } from "../state.js" */

/** @param {State} state */
export function ignoreBox(state) {
  const box = textBox({ id: "ignore", rows: 4 }, state.ignore);
  const amount = el("span", { class: "tag" });
  const changed = () => {
    state.ignore = box.value;
    const words = box.value.match(/\S+/g)?.length ?? 0;
    amount.textContent = `Ignoring ${counted(words, "word")}`;
    amount.hidden = words === 0;
    state.changed();
  };
  box.addEventListener("input", changed);
  changed();

  const load = async (/** @type {Chosen[]} */ files) => {
    for (const { file, path } of files) {
      for await (const event of state.daemon.checkFile(file, path, { quick: true })) {
        if (event.event !== "result") continue;
        if ("error" in event.result) throw new Error(`${event.result.source}: ${event.result.error}`);
        state.alsoIgnore(event.result.text);
        box.value = state.ignore;
        changed();
      }
    }
  };
  const hint = "If your prompt or a set source came from a model, everyone who copies it carries its mark.";
  return el(
    "details",
    { class: "ignore card" },
    el("summary", {}, "Leave out the assignment prompt or a source ", amount),
    el(
      "div",
      { class: "stack" },
      field("Text to ignore", box, hint),
      el(
        "div",
        { class: "buttons" },
        chooser("Take it from a file", (files) => load(files).catch(complain)),
      ),
    ),
  );
}
