/** Checking a quote against the text or files that it is said to come from. */

import { el } from "../view/dom.js";
import { save } from "../view/files.js";
import { quoteView } from "../view/quote-view.js";
import { field, textBox } from "./fields.js";
import { intro } from "./headings.js";
import { sourceCheck } from "./source-check.js";
import { isEmpty, textOrFiles } from "./text-or-files.js";

/** @import { Screen, State } from "../state.js" */

/**
 * @param {State} state
 * @returns {Screen}
 */
export function quoteScreen(state) {
  const { daemon, quoting } = state;
  const { sources } = quoting;
  const files = () => (sources.files.length > 0 ? sources.files : undefined);
  const request = () => ({ quote: quoting.quote, text: files() ? undefined : sources.text, remotes: true });
  const checking = sourceCheck(state, quoting, {
    label: "Check the quote",
    check: () => {
      if (isEmpty(sources)) throw new Error("Paste the source, or choose its file.");
      return daemon.quote(request(), files());
    },
    view: quoteView,
    headline: ({ wording }) => wording.quote.headline,
    reports: ({ report }) => [report],
    recorder: ({ report }) =>
      report
        ? async () =>
            save(
              await daemon.record({ ...request(), shown: report.basis?.result }, files()),
              "quote.record.json",
            )
        : undefined,
  });

  const quote = textBox({ id: "quote", rows: 5, required: true }, quoting.quote);
  quote.addEventListener("input", () => {
    quoting.quote = quote.value;
    checking.forget();
  });
  const source = textOrFiles(sources, {
    id: "quote-source",
    label: "Its source",
    choose: "Choose the source’s file",
    multiple: true,
    onEdit: checking.forget,
  });
  const element = el(
    "div",
    { class: "stack screen" },
    intro(
      "Check a quote against its source",
      "Most quotes are too short to carry a watermark, and a mark survives a changed word. So compare the " +
        "quote with where it is said to come from.",
    ),
    checking.form(field("The quote", quote), source.element),
    checking.outcome,
  );
  return { title: "Quote", element, update: checking.update, onDrop: source.take };
}
