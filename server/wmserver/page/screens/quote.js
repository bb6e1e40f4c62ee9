/** Checking a quote against the text or file that it is said to come from. */

import { chooser } from "../choosing.js";
import { announce, attempt } from "../notices.js";
import { button, el, fill } from "../view/dom.js";
import { save } from "../view/files.js";
import { quoteView } from "../view/quote-view.js";
import { field, textBox } from "./fields.js";
import { intro } from "./headings.js";

/** @import { Chosen } from "../classroom.js" */
/** @import { Screen, State } from "../state.js" */

/**
 * @param {State} state
 * @returns {Screen}
 */
export function quoteScreen({ daemon, quoting }) {
  const quote = textBox({ id: "quote", rows: 5, required: true }, quoting.quote);
  const source = textBox({ id: "quote-source", rows: 5, required: true }, quoting.text);
  const chosen = el("p", { class: "notice" });
  const outcome = el("div", { class: "stack screen" });
  const request = () => ({
    quote: quoting.quote,
    text: quoting.files ? undefined : quoting.text,
    remotes: true,
  });
  const saveRecord = attempt(async () =>
    save(await daemon.record(request(), quoting.files), "quote.record.json"),
  );

  const show = () => {
    const names = quoting.files?.map(({ path }) => path).join(", ");
    source.hidden = source.disabled = Boolean(names);
    chosen.hidden = !names;
    fill(
      chosen,
      el("bdi", {}, names),
      button("Paste a text instead", () => useFiles(undefined), "link-button"),
    );
    fill(
      outcome,
      quoting.result && quoteView(quoting.result),
      quoting.result?.report && el("div", {}, button("Save signed record", saveRecord)),
    );
  };
  /** A result never stays beside a quote or a source other than its own. */
  const edited = () => {
    Object.assign(quoting, {
      quote: quote.value,
      text: source.value,
      result: undefined,
      edits: quoting.edits + 1,
    });
    show();
  };
  const useFiles = (/** @type {Chosen[] | undefined} */ files) => {
    quoting.files = files?.length ? files : undefined;
    edited();
    if (!quoting.files) source.focus();
  };
  const onsubmit = attempt(async () => {
    const { files, edits } = quoting;
    announce("Checking.");
    const result = await daemon.quote(request(), files);
    if (quoting.edits !== edits) return;
    quoting.result = result;
    show();
    announce(result.wording.quote.headline);
    outcome.scrollIntoView({ block: "nearest" });
  });
  show();

  const element = el(
    "div",
    { class: "stack screen" },
    intro(
      "Check a quote against its source",
      "Most quotes are too short to carry a watermark, and a mark survives a changed word. So compare the " +
        "quote with where it is said to come from.",
    ),
    el(
      "form",
      { class: "card stack", onsubmit, oninput: (event) => event.target.type !== "file" && edited() },
      el(
        "div",
        { class: "two-columns" },
        field("The quote", quote),
        el("div", {}, field("Its source", source), chosen),
      ),
      el(
        "div",
        { class: "buttons apart" },
        el("button", { class: "button primary" }, "Check the quote"),
        chooser("Choose the source’s file", useFiles),
      ),
    ),
    outcome,
  );
  return { title: "Quote", element, onDrop: useFiles };
}
