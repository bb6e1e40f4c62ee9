/** Checking every quotation of a story against all of its sources. */

import { el } from "../view/dom.js";
import { save } from "../view/files.js";
import { intro } from "./headings.js";
import { sourceCheck } from "./source-check.js";
import { storyTable } from "./story-table.js";
import { isEmpty, textOrFiles } from "./text-or-files.js";

/** @import { Screen, State } from "../state.js" */

/**
 * @param {State} state
 * @returns {Screen}
 */
export function storyScreen(state) {
  const { daemon, reporting } = state;
  const { story, sources } = reporting;
  const request = () => {
    const [file] = story.files;
    return { remotes: true, ...(file ? { story_file: file.path } : { story: story.text }) };
  };
  const files = () => {
    const pasted = { file: new Blob([sources.text]), path: "Pasted source.txt" };
    const others = sources.files.filter(({ path }) => path !== story.files[0]?.path);
    return [...story.files, ...(sources.files.length > 0 ? others : [pasted])];
  };
  const checking = sourceCheck(state, reporting, {
    label: "Check the story",
    check: () => {
      if (isEmpty(story)) throw new Error("Paste the story, or choose its file.");
      if (isEmpty(sources)) throw new Error("Choose the sources’ files, or paste a source.");
      return daemon.story(request(), files());
    },
    view: storyTable,
    headline: ({ wording }) => wording.headline,
    reports: ({ quotations }) => quotations.map(({ report }) => report),
    recorder: ({ quotations, result }) =>
      quotations.length > 0
        ? async () =>
            save(await daemon.storyRecord({ ...request(), shown: result }, files()), "story.record.json")
        : undefined,
  });

  const onEdit = checking.forget;
  const draft = textOrFiles(story, {
    id: "story",
    label: "The story",
    choose: "Choose the story’s file",
    onEdit,
  });
  const evidence = textOrFiles(sources, {
    id: "story-sources",
    label: "Its sources",
    choose: "Add sources or a ZIP",
    multiple: true,
    onEdit,
  });
  const element = el(
    "div",
    { class: "stack screen" },
    intro(
      "Check a story against its sources",
      "Each quotation in your draft is looked up in all of the sources: documents, slides, subtitles or e-mails.",
    ),
    checking.form(draft.element, evidence.element),
    checking.outcome,
  );
  return { title: "Story", element, update: checking.update, onDrop: evidence.take };
}
