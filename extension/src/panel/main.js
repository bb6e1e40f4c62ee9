/** The side panel. It follows its window's active tab, and shows that tab's latest check. */

import { checkOf, onChange } from "../common/checks.js";
import { goTo } from "../common/pages.js";
import { Trouble } from "../common/trouble.js";
import { button, el, fill } from "../view/dom.js";
import { filesScreen } from "./dropped.js";
import { Freshness } from "./freshness.js";
import { memberLine } from "./member.js";
import { troubleCard } from "./notices.js";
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
    const [id, freshness] = [tabId, new Freshness(showOutdated, signal)];
    const { report } = check.result ?? check.quoted ?? {};
    if (check.result || check.quoted) freshness.watchPage(id, check);
    if (report && !check.doing) freshness.watchKeys([report]);
    if (check.doing) watchBackground(signal);
    return resultScreen(check, {
      freshness,
      again: () => send({ type: "check", tabId, ask: check.ask }),
      checkInstead: (chosen) => send({ type: "check", tabId, ask: { ...check.ask, chosen } }),
      clear: () => send({ type: "clear", tabId }),
      goTo: (passage) => freshness.why || goTo(id, check, passage),
    });
  });
}

/** @param {Request} request */
function send(request) {
  // Nothing is sent back, which Firefox and Chrome report differently.
  chrome.runtime.sendMessage(request).catch(() => {});
}

/**
 * Connecting wakes the background script, which then says that its check was interrupted.
 * @param {AbortSignal} signal
 */
function watchBackground(signal) {
  const port = chrome.runtime.connect();
  port.onDisconnect.addListener(() => {
    void chrome.runtime.lastError; // Chrome logs it unless it is read.
    setTimeout(() => signal.aborted || watchBackground(signal), 200);
  });
  signal.addEventListener("abort", () => port.disconnect());
}

/** @param {string | undefined} why The result on the screen is out of date, unless this is undefined. */
function showOutdated(why) {
  const words = why ? `Out of date. ${why}` : "";
  const shown = main.querySelector(".outdated");
  if (words === (shown?.textContent ?? "")) return;
  shown?.remove();
  main.classList.toggle("stale", Boolean(why));
  if (why) main.querySelector("header")?.after(el("strong", { class: "note outdated" }, words));
  main.querySelector("button.save")?.toggleAttribute("disabled", Boolean(why));
  status.textContent = words;
}

/** @param {Iterable<File> | null | undefined} chosen */
function showFiles(chosen) {
  const files = [...(chosen ?? [])];
  if (files.length === 0) return;
  show((signal) =>
    filesScreen(files, signal, { close: showActiveTab, again: () => showFiles(files), showOutdated }),
  );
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
