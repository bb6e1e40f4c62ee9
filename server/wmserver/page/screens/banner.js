/** What stands in the way of every check, shown above every screen until it is mended. */

import { attempt } from "../notices.js";
import { button, el, fill } from "../view/dom.js";
import { icon } from "../view/icons.js";

/** @import { State } from "../state.js" */

const KEPT = "Keep this tab open: your work is still in it, and it carries on by itself.";
const REVOKED =
  "Your link to this server no longer works. Ask whoever runs the server for a new one, and open it in this browser.";
const NO_DOWNLOAD =
  "The published keys need a download, and it failed. Until it succeeds, or you add a key of your own, " +
  "nothing can be checked. Look at your internet connection.";

/**
 * @param {State} state
 * @returns {() => void} Brings it up to date.
 */
export function banner(state) {
  const { server } = state;
  const place = /** @type {HTMLElement} */ (document.getElementById("banner"));
  const tryAgain = button(
    "Try again",
    attempt(() => (server.trouble ? server.refresh() : server.fetchCatalogue())),
  );
  let shown = "";
  return () => {
    const said = obstacle(state);
    if (said === shown) return;
    shown = said;
    fill(place, said && el("div", { class: "notice trouble" }, icon("error"), el("p", {}, said), tryAgain));
  };
}

/** @param {State} state */
function obstacle({ server: { trouble, keys, remotes, isMember } }) {
  if (trouble) return `${trouble.status === 401 ? REVOKED : trouble.message} ${KEPT}`;
  if (!keys || isMember || keys.downloading || keys.unavailable.length === 0) return "";
  return [keys.own, keys.catalogue, remotes].every(({ length }) => length === 0) ? NO_DOWNLOAD : "";
}
