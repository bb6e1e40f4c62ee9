/** Adding a key from a key file or an engine's configuration, and identifying its settings from a sample. */

import { chooser } from "../choosing.js";
import { attempt, complain, messageOf } from "../notices.js";
import { Problem } from "../view/daemon.js";
import { button, el, fill } from "../view/dom.js";
import { icon } from "../view/icons.js";
import { field, textBox } from "./fields.js";

/** @import { Chosen } from "../classroom.js" */
/** @import { State } from "../state.js" */
/** @import { Identified, KeySummary } from "../view/types.js" */

const LARGEST_KEY_BYTES = 1_000_000;

/** @param {State} state */
export function keyForm(state) {
  const line = (/** @type {string} */ id) =>
    el("input", { id, type: "text", autocomplete: "off", spellcheck: "false" });
  const content = textBox({ id: "key-content", rows: 4 });
  const [name, tokenizer] = [line("key-name"), line("key-tokenizer")];
  const format = el("select", { id: "key-format" });
  const formatField = field(
    "Which program runs the model?",
    format,
    "They read these settings alike, but leave different marks.",
  );
  formatField.hidden = true;
  const sample = textBox({ id: "key-sample", rows: 4 });
  const outcome = el("div", { role: "status" });

  const forgetFormat = () => {
    fill(format);
    formatField.hidden = true;
  };
  content.addEventListener("input", forgetFormat);

  /** @param {(request: object) => Promise<string>} send Resolves to what to tell the user. */
  const submit = (send) =>
    attempt(async () => {
      fill(outcome, el("p", { class: "with-icon checking" }, icon("waiting"), "Working…"));
      const request = {
        content: content.value,
        name: name.value.trim(),
        tokenizer: tokenizer.value.trim(),
        format: format.value,
      };
      try {
        const message = await send(request);
        await state.loadKeys();
        fill(outcome, el("p", { class: "notice" }, message));
      } catch (error) {
        fill(outcome, el("div", { class: "notice trouble" }, icon("error"), el("p", {}, messageOf(error))));
        if (error instanceof Problem && error.choices.length > 0) ask(error.choices);
      }
    });
  const ask = (/** @type {string[]} */ choices) => {
    fill(
      format,
      el("option", { value: "" }, "Choose…"),
      choices.map((choice) => el("option", {}, choice)),
    );
    formatField.hidden = false;
    format.focus();
  };
  const clear = () => {
    element.reset();
    forgetFormat();
  };

  const add = submit(async (request) => {
    if (!content.value.trim()) throw new Error("Choose the key’s file, or paste what is in it.");
    /** @type {KeySummary} */
    const key = await state.daemon.call("POST", "/v1/keys", request);
    clear();
    return `Added “${key.name}”. It is used from the next check on.`;
  });
  const identify = submit(async (request) => {
    /** @type {Identified} */
    const found = await state.daemon.call("POST", "/v1/keys/identify", {
      ...request,
      sample: sample.value,
      save: true,
    });
    if (found.key) clear();
    return identified(found);
  });

  const identifying = el(
    "details",
    {},
    el("summary", {}, "Mark not found? Identify the key’s settings"),
    el(
      "div",
      { class: "stack" },
      field(
        "Text that this model wrote",
        sample,
        "A few hundred words. Watermark Lens tries the likely settings until the mark shows.",
      ),
      el("div", {}, button("Identify and save", identify)),
    ),
  );
  const load = async (/** @type {Chosen[]} */ [chosen]) => {
    if (!chosen) return;
    content.value = await textOf(chosen.file);
    forgetFormat();
    name.focus();
  };
  const element = el(
    "form",
    { class: "card stack key-form", onsubmit: add },
    el(
      "div",
      { class: "buttons apart" },
      el("h2", {}, "Add a key"),
      chooser("Choose its file", (files) => load(files).catch(complain), { multiple: false }),
    ),
    field(
      "The key",
      content,
      "A key file, or the model’s own watermark settings, such as generation_config.json.",
    ),
    field("Name", name, "What results will call it. A key file brings its own."),
    field("Model", tokenizer, "Such as Qwen/Qwen2.5-7B-Instruct, if the key does not say."),
    formatField,
    el("div", {}, el("button", { class: "button primary" }, "Add key")),
    identifying,
    outcome,
  );

  const identifyStored = (/** @type {string} */ stored) => {
    clear();
    name.value = stored;
    identifying.open = true;
    sample.focus();
  };
  return { element, load, identifyStored };
}

/** @param {Identified} found */
function identified({ key, guesses, changed, undecided }) {
  if (!key) {
    return (
      `This text shows no mark of the key under any of ${guesses.toLocaleString("en")} guesses, so nothing was ` +
      "saved. The secret may be wrong, or the text too short."
    );
  }
  const listed = (/** @type {object} */ settings) =>
    Object.entries(settings)
      .map((pair) => pair.join(" = "))
      .join("; ");
  const settings = listed(changed)
    ? `Saved it with ${listed(changed)}.`
    : "Its settings were right, and it is saved.";
  const doubts =
    listed(undecided) && ` These fit as well, and a longer text may decide: ${listed(undecided)}.`;
  return `This text carries the mark of “${key.name}”. ${settings}${doubts}`;
}

/** @param {File} file */
async function textOf(file) {
  if (file.size > LARGEST_KEY_BYTES) throw new Error("That file is over 1 MB, too large for a key.");
  // Unlike `file.text()`, a FileReader heeds the byte-order mark of the UTF-16 that PowerShell writes.
  const reader = new FileReader();
  await new Promise((resolve, reject) => {
    reader.onload = resolve;
    reader.onerror = () => reject(reader.error);
    reader.readAsText(file);
  });
  return String(reader.result);
}
