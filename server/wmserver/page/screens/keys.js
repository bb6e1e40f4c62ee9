/** The user's keys and the published ones. */

import { announce, attempt } from "../notices.js";
import { button, counted, el, fill } from "../view/dom.js";
import { icon } from "../view/icons.js";
import { helperOffer } from "./helper-offer.js";
import { keyForm } from "./key-form.js";
import { intro } from "./headings.js";

/** @import { Screen, State } from "../state.js" */
/** @import { KeyList } from "../view/types.js" */

/**
 * @param {State} state
 * @returns {Screen}
 */
export function keysScreen(state) {
  const { daemon, server } = state;
  const form = keyForm(state);
  const helper = helperOffer(state, { onlyIfWanted: false });
  helper.element.classList.add("card");
  const heading = el("h2", { tabindex: -1 }, "Your keys");
  const [own, published] = [el("div", {}, "Loading…"), el("div", { class: "stack" }, "Loading…")];
  const element = el(
    "div",
    { class: "stack screen" },
    intro(
      "Keys",
      "A key is the secret by which a model marks its text. Ask whoever runs your model for its key, and " +
        "keep it from students: anyone who holds a key can forge its mark, or remove it.",
    ),
    el(
      "div",
      { class: "two-columns" },
      el(
        "div",
        { class: "stack screen" },
        el("section", { class: "card stack" }, heading, own),
        el("section", { class: "card stack" }, el("h2", {}, "Published keys"), published),
        helper.element,
      ),
      form.element,
    ),
  );

  const remove = async (/** @type {string} */ name) => {
    if (!confirm(`Remove “${name}”? Without a copy of it, its mark can never be found again.`)) return;
    await daemon.call("POST", "/v1/keys/remove", { name });
    await server.refresh();
    announce(`Removed ${name}.`);
    heading.focus();
  };

  /** @type {KeyList | undefined} */
  let shown;
  const update = () => {
    helper.update();
    if (!server.keys || server.keys === shown) return;
    shown = server.keys;
    fill(own, ownKeys(shown, remove, form.identifyStored));
    fill(
      published,
      publishedKeys(shown, () => server.fetchCatalogue()),
    );
  };
  return { title: "Keys", element, update, onDrop: form.load };
}

/**
 * @param {KeyList} keys
 * @param {(name: string) => unknown} remove
 * @param {(name: string) => unknown} identify
 */
function ownKeys({ own, unusable }, remove, identify) {
  if (own.length + unusable.length === 0) return el("p", { class: "soft" }, "You have not added a key yet.");
  /** @type {(label: string, name: string, action: (name: string) => unknown) => HTMLElement} */
  const action = (label, name, act) =>
    button(
      [label, el("span", { class: "unseen" }, ` ${name}`)],
      attempt(() => act(name)),
      "link-button",
    );
  const usable = own.map(({ name, format, tokenizer, published, retired }) =>
    el(
      "li",
      {},
      el(
        "div",
        {},
        el("strong", {}, name),
        el("div", { class: "soft small" }, `${format} · ${tokenizer}`),
        published && el("span", { class: "tag" }, "Published: anyone can forge its mark"),
        retired && el("span", { class: "tag" }, `Retired on ${retired}, and still checked`),
      ),
      el(
        "div",
        { class: "buttons steps" },
        action("Identify", name, identify),
        action("Remove", name, remove),
      ),
    ),
  );
  const broken = unusable.map(({ name, why }) =>
    el(
      "li",
      {},
      el(
        "div",
        {},
        el("strong", { class: "with-icon" }, icon("error"), name),
        el("div", { class: "soft small" }, `Not in use: ${why}`),
      ),
      el("div", { class: "buttons steps" }, action("Remove", name, remove)),
    ),
  );
  return el("ul", { class: "key-list" }, usable, broken);
}

/**
 * @param {KeyList} keys
 * @param {() => unknown} fetchMissing
 */
function publishedKeys({ catalogue, unavailable, downloading }, fetchMissing) {
  const list = (/** @type {string[]} */ lines) =>
    el(
      "ul",
      { class: "plain small" },
      lines.map((line) => el("li", {}, line)),
    );
  return [
    el(
      "p",
      { class: "soft" },
      "Watermarking programs come with a default key, and some operators never change it. Anyone can forge " +
        "the mark of such a key.",
    ),
    catalogue.length > 0
      ? el(
          "details",
          {},
          el("summary", {}, `${counted(catalogue.length, "key")} in use`),
          list(catalogue.map(({ name }) => name)),
        )
      : el("p", {}, "None is in use."),
    downloading &&
      el("p", { class: "with-icon checking" }, icon("waiting"), "Fetching what the others need…"),
    !downloading &&
      unavailable.length > 0 &&
      el(
        "details",
        {},
        el("summary", {}, "Some could not be fetched"),
        el(
          "div",
          { class: "stack" },
          list(unavailable.map(({ name, why }) => `${name}: ${why}`)),
          el("div", {}, button("Try again", attempt(fetchMissing))),
        ),
      ),
  ];
}
