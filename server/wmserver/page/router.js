/** The switch between the page's screens, by the address. */

import { acceptDrops } from "./choosing.js";
import { clearComplaint, complain } from "./notices.js";
import { banner } from "./screens/banner.js";
import { checkScreen } from "./screens/check.js";
import { entryScreen, singleScreen } from "./screens/document.js";
import { keysScreen } from "./screens/keys.js";
import { quoteScreen } from "./screens/quote.js";
import { resultsScreen } from "./screens/results.js";
import { storyScreen } from "./screens/story.js";

/** @import { Screen, State } from "./state.js" */

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const nav = /** @type {HTMLElement} */ (document.querySelector("nav"));

/** @type {Screen} */
let screen;

/** @param {Screen} next */
export function display(next) {
  screen = next;
  // A title goes into the browser's history, so it never names a student.
  document.title = `${screen.title} · Watermark Lens`;
  main.replaceChildren(screen.element);
  screen.update?.();
}

/** @returns {string | undefined} The id of the result that the address names. */
export function wantedEntry() {
  return location.hash.match(/^#\/results\/(.+)/)?.[1];
}

/** @param {State} state */
export function followAddress(state) {
  const updateBanner = banner(state);
  addEventListener("hashchange", ({ oldURL }) => {
    if (!/^(#\/|$)/.test(location.hash)) return;
    clearComplaint();
    route(state);
    scrollTo(0, 0);
    // Back from a document, the reader is returned to its row.
    const rows = main.querySelectorAll("tbody a");
    const row = Array.from(rows).find((link) => link instanceof HTMLAnchorElement && link.href === oldURL);
    /** @type {HTMLElement | null} */ (row ?? main.querySelector("h1"))?.focus();
    state.server.refresh();
  });
  let frame = 0;
  state.addEventListener("change", () => {
    frame ||= requestAnimationFrame(() => {
      frame = 0;
      updateNav(state);
      updateBanner();
      screen.update?.();
    });
  });
  acceptDrops((files) => (screen.onDrop ? screen.onDrop(files) : state.checkFiles(files)));
  route(state);
  // The browser's own attempt comes before there is anything to scroll.
  scrollTo(0, Number(sessionStorage.getItem("scroll")));
  addEventListener("pagehide", () => sessionStorage.setItem("scroll", String(scrollY)));
}

/** @param {State} state */
function route(state) {
  const section = location.hash.split("/")[1];
  const { uploads, entries } = state.classroom;
  const entry = entries.find(({ id }) => id === wantedEntry());
  if (wantedEntry() && !entry) complain("That result is no longer here.");
  if (section === "keys" && !state.server.isMember) display(keysScreen(state));
  else if (section === "quote") display(quoteScreen(state));
  else if (section === "story") display(storyScreen(state));
  else if (section === "text" && state.single) display(singleScreen(state, state.single));
  else if (entry) display(entryScreen(state, entry.id));
  else if (section === "results" && uploads.length > 0) {
    history.replaceState(null, "", "#/results");
    display(resultsScreen(state));
  } else {
    history.replaceState(null, "", "#/");
    display(checkScreen(state));
  }
  updateNav(state);
}

/** @param {State} state */
function updateNav(state) {
  const [check, results, quote, story, keys] = nav.querySelectorAll("a");
  const current = [results, quote, story, keys].find((link) => location.hash.startsWith(link.hash)) ?? check;
  for (const link of nav.querySelectorAll("a")) link.ariaCurrent = link === current ? "page" : null;
  results.hidden = state.classroom.uploads.length === 0;
  keys.hidden = state.server.isMember;
  nav.hidden = false;
}
