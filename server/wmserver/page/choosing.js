/** Getting files from the user: through a dialog, or dropped anywhere on the page. */

import { byName } from "./entries.js";
import { complain } from "./notices.js";
import { button, el } from "./view/dom.js";

/** @import { Chosen } from "./classroom.js" */

/**
 * A button that opens the browser's file dialog.
 * @param {string} label
 * @param {(files: Chosen[]) => unknown} onFiles
 * @param {{style?: string, folder?: boolean, multiple?: boolean}} [options]
 */
export function chooser(label, onFiles, { style = "button", folder = false, multiple = true } = {}) {
  const input = el("input", { type: "file", hidden: true, multiple, webkitdirectory: folder });
  input.addEventListener("change", () => {
    const files = Array.from(input.files ?? [], (file) => ({
      file,
      path: file.webkitRelativePath || file.name,
    }));
    input.value = "";
    onFiles(inOrder(files));
  });
  return [button(label, () => input.click(), style), input];
}

/** @type {WeakMap<EventTarget, (files: Chosen[]) => unknown>} */
const takers = new WeakMap();

/**
 * Files that are dropped on this element go to `onFiles`, and nowhere else.
 * @template {HTMLElement} E
 * @param {E} element
 * @param {(files: Chosen[]) => unknown} onFiles
 */
export function takesDrops(element, onFiles) {
  takers.set(element, onFiles);
  return element;
}

/** @param {(files: Chosen[]) => unknown} onFiles For those that no part of the page takes. */
export function acceptDrops(onFiles) {
  const targetOf = (/** @type {DragEvent} */ event) =>
    /** @type {HTMLElement} */ (event.composedPath().find((each) => takers.has(each)) ?? document.body);
  const highlight = (/** @type {HTMLElement | undefined} */ target) => {
    for (const other of document.querySelectorAll(".dropping"))
      other.classList.toggle("dropping", other === target);
    target?.classList.add("dropping");
  };
  const hasFiles = (/** @type {DragEvent} */ event) => event.dataTransfer?.types.includes("Files");
  document.addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    highlight(targetOf(event));
  });
  document.addEventListener("dragleave", (event) => {
    if (!event.relatedTarget) highlight(undefined);
  });
  document.addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    highlight(undefined);
    // The items must be read before this listener returns.
    const dropped = Array.from(event.dataTransfer?.items ?? [], (item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      return entry?.isDirectory ? filesIn(entry) : file ? [{ file, path: file.name }] : [];
    });
    const take = takers.get(targetOf(event)) ?? onFiles;
    Promise.all(dropped)
      .then((files) => take(inOrder(files.flat())))
      .catch(complain);
  });
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<Chosen[]>}
 */
async function filesIn(entry) {
  if (entry.isFile) {
    const file = await new Promise((...settle) => /** @type {FileSystemFileEntry} */ (entry).file(...settle));
    return [{ file, path: entry.fullPath.slice(1) }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const children = [];
  for (;;) {
    /** @type {FileSystemEntry[]} A hundred at most. */
    const batch = await new Promise((...settle) => reader.readEntries(...settle));
    if (batch.length === 0) return (await Promise.all(children.map(filesIn))).flat();
    children.push(...batch);
  }
}

/** @param {Chosen[]} files */
function inOrder(files) {
  return files.sort((a, b) => byName(a.path, b.path));
}
