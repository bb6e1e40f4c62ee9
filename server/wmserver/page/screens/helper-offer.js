/** The offer of the helper model, and its progress. */

import { announce, attempt } from "../notices.js";
import { button, el } from "../view/dom.js";

/** @import { State } from "../state.js" */

/**
 * @param {State} state
 * @param {{onlyIfWanted?: boolean}} [options] Whether to hide it if the helper was there to begin with.
 */
export function helperOffer({ server, daemon }, { onlyIfWanted = true } = {}) {
  const heading = el("h2", { tabindex: -1 });
  const about = el("p", { class: "soft" });
  const failure = el("p", { class: "notice trouble" });
  const bar = el("progress", { "aria-label": "Installing the helper model" });
  const begin = async () => {
    await daemon.call("POST", "/v1/helper/install", {});
    await server.refresh();
    heading.focus();
  };
  const install = el("div", {}, button("Install the helper model", attempt(begin)));
  const progress = el("div", { class: "progress" }, bar);
  const element = el("section", { class: "helper-offer stack" }, heading, about, failure, progress, install);

  let isWanted = !onlyIfWanted;
  const update = () => {
    const { helper } = server;
    isWanted ||= Boolean(helper && helper.state !== "installed");
    element.hidden = !helper || !isWanted;
    if (!helper) return;
    const { state, stage, fraction, error, download_bytes } = helper;
    if (state === "installed" && !progress.hidden && bar.value > 0)
      announce("The helper model is installed.");
    heading.textContent =
      state === "installed" ? "The helper model is installed" : "Find more with the helper model";
    about.textContent =
      state === "installing"
        ? `${stage ?? "Starting"}… You can go on checking meanwhile.`
        : state === "installed"
          ? "It runs on this computer, and helps to find short passages."
          : "Without it, short passages are often missed. It runs on this computer, and needs one download " +
            `of about ${Math.round(download_bytes / 1e6)} MB from huggingface.co. No text is sent there.`;
    failure.hidden = !error || state === "installing";
    failure.textContent = error && `It is not installed: ${error.cause}. ${error.cure}`;
    progress.hidden = state !== "installing";
    bar.value = fraction ?? 0;
    install.hidden = state === "installing" || state === "installed";
  };
  return { element, update };
}
