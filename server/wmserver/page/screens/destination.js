/** Where a text goes when it is checked. Every screen that can start a check says so. */

import { el, listed } from "../view/dom.js";
import { icon } from "../view/icons.js";

/** @import { State } from "../state.js" */

/** @param {State} state */
export function destination({ server }) {
  const sentence = el("span");
  const update = () => {
    const remotes = server.remotes.map(({ name, url }) => `“${name}” at ${url}`);
    sentence.textContent = server.isMember
      ? `Texts are sent to ${location.host} and checked there. None is stored. Signed in as ${server.member}.`
      : remotes.length > 0
        ? `Texts are checked on this computer, and sent to ${listed(remotes)}.`
        : "Texts are checked on this computer. None is stored.";
  };
  return { element: el("p", { class: "destination soft small with-icon" }, icon("lock"), sentence), update };
}
