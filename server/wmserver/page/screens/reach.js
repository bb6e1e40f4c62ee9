/** What can be checked and what cannot, said before anything is uploaded. */

import { counted, el, listed } from "../view/dom.js";
import { icon } from "../view/icons.js";

/** @import { KeyList } from "../view/types.js" */

const LISTED = 5;

/** @param {KeyList} keys */
export function whatCannot({ vendors }) {
  const applying = vendors.map(({ name, apply, link }) =>
    el(
      "li",
      {},
      el(
        "a",
        { href: link, target: "_blank", rel: "noreferrer" },
        name,
        el("span", { class: "unseen" }, " (opens in a new tab)"),
      ),
      `: ${apply}`,
    ),
  );
  return [
    el("h2", {}, `${listed(vendors.map(({ name }) => name))} cannot be checked here`),
    el(
      "p",
      { class: "soft" },
      "Their makers keep their keys secret, so an essay from one of them shows no mark here. " +
        "A school or newsroom has to ask the maker:",
    ),
    el("ul", { class: "plain" }, applying),
  ];
}

/**
 * @param {KeyList} keys
 * @param {boolean} isMember A member has no say in the keys.
 */
export function whatCanBeChecked({ own, catalogue, models, unusable, remotes, downloading }, isMember) {
  const unusables = `${counted(unusable.length, "key")} cannot be used.`;
  const names = own.slice(0, LISTED).map(({ name }) => name);
  if (own.length > LISTED) names.push(`${own.length - LISTED} more`);
  return [
    el("h2", {}, "What can be checked"),
    el(
      "ul",
      { class: "plain" },
      isMember
        ? el(
            "li",
            {},
            el("strong", {}, "Models that use this server’s keys: "),
            `${listed(names) || "none yet"}.`,
          )
        : el(
            "li",
            {},
            el("strong", {}, own.length > 0 ? "Models that use your keys: " : "Your school’s own model, "),
            own.length > 0 ? `${listed(names)}. ` : "once you have its key. ",
            el("a", { href: "#/keys" }, "Add a key"),
          ),
      remotes.length > 0 &&
        el(
          "li",
          {},
          el("strong", {}, "Models that your remotes know: "),
          `${listed(remotes.map(({ name }) => name))}.`,
        ),
      catalogue.length > 0 &&
        el(
          "li",
          {},
          el("strong", {}, "Open models "),
          `(${listed(models)}), when they are run with one of ${counted(catalogue.length, "published key")}.`,
        ),
      unusable.length > 0 &&
        el(
          "li",
          {},
          isMember ? `${unusables} Tell whoever runs the server.` : el("a", { href: "#/keys" }, unusables),
        ),
    ),
    downloading &&
      el(
        "p",
        { class: "soft with-icon" },
        icon("waiting"),
        "Fetching what the published keys need. This happens once.",
      ),
  ];
}
