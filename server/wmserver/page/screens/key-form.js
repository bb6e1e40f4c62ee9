/** Adding a key from a key file or an engine's configuration, and identifying its settings from a sample. */

import { attempt, messageOf } from "../notices.js";
import { Problem } from "../view/daemon.js";
import { button, el, fill } from "../view/dom.js";
import { icon } from "../view/icons.js";
import { field, textBox } from "./fields.js";
import { isEmpty, textOrFiles } from "./text-or-files.js";

/** @import { Given, State } from "../state.js" */
/** @import { Identified, KeySummary } from "../view/types.js" */

/** A key file can hold its tokenizer. */
const LARGEST_KEY_MB = 40;
const NAME_TAKEN = 409;

/** @param {State} state */
export function keyForm({ daemon, server }) {
  const line = (/** @type {string} */ id) =>
    el("input", { id, type: "text", autocomplete: "off", spellcheck: "false" });
  const [name, tokenizer] = [line("key-name"), line("key-tokenizer")];
  const format = el("select", { id: "key-format" });
  const formatField = field(
    "Which program runs the model?",
    format,
    "They read these settings alike, but leave different marks.",
  );
  formatField.hidden = true;
  const sample = textBox({ id: "key-sample", rows: 4 });
  const outcome = el("div", { role: "status", class: "key-outcome" });
  const tell = (/** @type {HTMLElement} */ said) => {
    fill(outcome, said);
    outcome.scrollIntoView({ block: "nearest" });
  };

  const forgetFormat = () => {
    fill(format);
    formatField.hidden = true;
  };
  /** @type {Given} A file's secret is never put on the screen. */
  const given = { text: "", files: [] };
  const content = textOrFiles(given, {
    id: "key-content",
    label: "The key",
    hint: "A key file, or the model’s own watermark settings, such as generation_config.json.",
    choose: "Choose its file",
    onEdit: () => {
      forgetFormat();
      fill(outcome);
    },
  });

  /**
   * @param {(request: object) => Promise<string>} send Resolves to what to tell the user.
   * @param {boolean} [replace]
   * @returns {(event: Event) => Promise<void>}
   */
  const submit = (send, replace = false) =>
    attempt(async () => {
      tell(el("p", { class: "with-icon checking" }, icon("waiting"), "Working…"));
      try {
        const message = await send({
          content: given.files.length > 0 ? await textOf(given.files[0].file) : given.text,
          name: name.value.trim(),
          fallback_tokenizer: tokenizer.value.trim(),
          format: format.value,
          replace,
        });
        tell(el("p", { class: "notice" }, message));
        await server.refresh();
      } catch (error) {
        const problem = error instanceof Problem ? error : undefined;
        const isTaken = problem?.status === NAME_TAKEN;
        const offer = isTaken && button("Replace it", submit(send, true));
        const said = isTaken
          ? `${problem.headline} Give this one another name, or replace it.`
          : messageOf(error);
        tell(el("div", { class: "notice trouble" }, icon("error"), el("p", {}, said), offer));
        if (problem?.choices.length) ask(problem.choices);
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
    Object.assign(given, { text: "", files: [] });
    content.show();
    forgetFormat();
  };

  const add = submit(async (request) => {
    if (isEmpty(given)) throw new Error("Choose the key’s file, or paste what is in it.");
    /** @type {KeySummary} */
    const key = await daemon.call("POST", "/v1/keys", request);
    clear();
    return `Added “${key.name}”. It is used from the next check on.`;
  });
  const identify = submit(async (request) => {
    const stored = isEmpty(given) ? name.value.trim() : "";
    const asked = { ...request, sample: sample.value, save: true, keep: true };
    /** @type {Identified} */
    const found = await daemon.call("POST", "/v1/keys/identify", asked);
    if (found.key) clear();
    return identified(found, stored);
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
  const element = el(
    "form",
    { class: "card stack key-form", onsubmit: add },
    el("h2", {}, "Add a key"),
    content.element,
    field("Name", name, "What results will call it. A key file brings its own."),
    field("Model", tokenizer, "Such as Qwen/Qwen2.5-7B-Instruct. It is used only if the key does not say."),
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
  return { element, load: content.take, identifyStored };
}

/**
 * @param {Identified} found
 * @param {string} stored The name of the stored key that was tried, if it was one.
 */
function identified({ key, advice, changed, undecided }, stored) {
  if (!key) return `${advice} Nothing was saved.`;
  const listed = (/** @type {object} */ settings) =>
    Object.entries(settings)
      .map((pair) => pair.join(" = "))
      .join("; ");
  const settings = listed(changed)
    ? `Saved it with ${listed(changed)}.`
    : "Its settings were right, and it is saved.";
  const second = stored && stored !== key.name ? ` It is a second key: “${stored}” is as it was.` : "";
  const doubts =
    listed(undecided) && ` These fit as well, and a longer text may decide: ${listed(undecided)}.`;
  return `This text carries the mark of “${key.name}”. ${settings}${second}${doubts}`;
}

/** @param {File} file */
async function textOf(file) {
  if (file.size > LARGEST_KEY_MB * 1e6)
    throw new Error(`That file is over ${LARGEST_KEY_MB} MB, too large for a key.`);
  // Unlike `file.text()`, a FileReader heeds the byte-order mark of the UTF-16 that PowerShell writes.
  const reader = new FileReader();
  await new Promise((resolve, reject) => {
    reader.onload = resolve;
    reader.onerror = () =>
      reject(new Error("The file was moved or changed after it was chosen. Choose it again."));
    reader.readAsText(file);
  });
  return String(reader.result);
}
