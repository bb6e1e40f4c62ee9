/** The side panel. It follows its window's active tab, and shows that tab's latest check. */

import { checkOf, onChange } from "../common/checks.js";
import { Trouble } from "../common/trouble.js";
import { button, el, fill } from "../view/dom.js";
import { filesScreen } from "./dropped.js";
import { memberLine } from "./member.js";
import { note, troubleCard } from "./notices.js";
import { quoteForm } from "./quote-form.js";
import { resultScreen } from "./result.js";
import { welcome } from "./welcome.js";

/** @import { Check, Request } from "../common/types.js" */
/** @import { Child } from "../view/dom.js" */

const [main, footer, status] = ["main", "footer", "#status"].map(
  (selector) => /** @type {HTMLElement} */ (document.querySelector(selector)),
);
const { id: windowId } = await chrome.windows.getCurrent();

let tabId = -1;
let showsFiles = false;
/** Aborted when the screen is replaced. */
let screen = new AbortController();

/** @param {(signal: AbortSignal) => Child[]} draw */
function show(draw) {
  screen.abort();
  screen = new AbortController();
  showsFiles = false;
  main.classList.remove("stale");
  fill(main, draw(screen.signal));
  status.textContent = main.querySelector(".working, h2")?.textContent ?? "";
}

async function showActiveTab() {
  const [tab] = await chrome.tabs.query({ active: true, windowId });
  const id = (tabId = tab.id ?? -1);
  const check = await checkOf(id);
  if (id === tabId) showCheck(check);
}

/** @param {Check} [check] */
function showCheck(check) {
  main.dataset.check = check?.id ?? "";
  if (!check) return show(welcome);
  show((signal) => {
    const page = watchPage(check, signal);
    if (check.doing) watchBackground(signal);
    return resultScreen(check, {
      again: () => send({ type: "check", tabId, ask: check.ask }),
      clear: () => send({ type: "clear", tabId }),
      goTo: (passage) => main.classList.contains("stale") || page?.postMessage(passage),
    });
  });
}

/** @param {Request} request */
function send(request) {
  // Nothing is sent back, which Firefox and Chrome report differently.
  chrome.runtime.sendMessage(request).catch(() => {});
}

/**
 * A grading tool swaps one student's essay for the next, and the old verdict must not be taken for the new one's.
 * @param {Check} check
 * @param {AbortSignal} signal
 */
function watchPage({ id, url, reading, result, quoted }, signal) {
  if (!result && !quoted) return undefined;
  const onStale = () => {
    if (signal.aborted || main.classList.contains("stale")) return;
    const words = "The page has changed since this check. The result is for what it showed before.";
    main.classList.add("stale");
    main.querySelector("header")?.after(note(el("strong", {}, words)));
    status.textContent = words;
  };
  if (reading?.frameId !== undefined) {
    return held(chrome.tabs.connect(tabId, { frameId: reading.frameId, name: id }), onStale, signal);
  }
  const compare = async () => ((await chrome.tabs.get(tabId)).url ?? "") === url || onStale();
  chrome.tabs.onUpdated.addListener(compare);
  signal.addEventListener("abort", () => chrome.tabs.onUpdated.removeListener(compare));
  compare();
  return undefined;
}

/**
 * Connecting wakes the background script, which then says that its check was interrupted.
 * @param {AbortSignal} signal
 */
function watchBackground(signal) {
  held(
    chrome.runtime.connect(),
    () => setTimeout(() => signal.aborted || watchBackground(signal), 200),
    signal,
  );
}

/**
 * @param {chrome.runtime.Port} port
 * @param {() => void} onLost
 * @param {AbortSignal} signal
 */
function held(port, onLost, signal) {
  port.onDisconnect.addListener(() => {
    void chrome.runtime.lastError; // Chrome logs it unless it is read.
    onLost();
  });
  signal.addEventListener("abort", () => port.disconnect());
  return port;
}

/** @param {FileList | null | undefined} chosen */
function showFiles(chosen) {
  const files = [...(chosen ?? [])];
  if (files.length === 0) return;
  show((signal) => filesScreen(files, signal, showActiveTab));
  showsFiles = true;
}

function acceptFiles() {
  const input = el("input", { type: "file", hidden: true, multiple: true });
  input.addEventListener("change", () => {
    showFiles(input.files);
    input.value = "";
  });
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type !== "drop") return;
      const hasFolder = [...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory);
      if (hasFolder) show(() => [troubleCard(new Trouble("folder").notice), button("Close", showActiveTab)]);
      else showFiles(event.dataTransfer.files);
    });
  }
  const choose = button("choose one", () => input.click(), "link-button");
  footer.append(el("p", {}, "To check a file, drop it here or ", choose, "."), input);
}

onChange((changed, check) => changed === tabId && showCheck(check));
chrome.tabs.onActivated.addListener((activated) => {
  if (activated.windowId !== windowId) return;
  if (showsFiles) tabId = activated.tabId;
  else showActiveTab();
});
footer.append(memberLine());
acceptFiles();
footer.append(quoteForm((quote) => send({ type: "check", tabId, ask: { quote } })));
await showActiveTab();
