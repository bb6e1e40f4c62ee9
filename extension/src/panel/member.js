/** Under a managed policy: where texts go, and the member's token for that server. */

import { membership, sharedServer, signIn, signOut } from "../common/membership.js";
import { noticeOf, Trouble } from "../common/trouble.js";
import { button, el, fill } from "../view/dom.js";

/** Stays empty when there is no shared server. */
export function memberLine() {
  const holder = el("div", { class: "member" });
  const draw = async () => {
    const server = await sharedServer().catch(() => undefined);
    if (!server) return fill(holder);
    const member = await membership(server);
    fill(
      holder,
      `Texts that you check go to ${new URL(server).host}`,
      member
        ? [", as ", el("bdi", {}, member.name), ". ", button("Forget my token", signOut, "link-button")]
        : ".",
    );
  };
  chrome.storage.onChanged.addListener((_, area) => area !== "session" && draw());
  draw();
  return holder;
}

/** @param {() => void} onSignedIn */
export function tokenForm(onSignedIn) {
  const input = el("input", { type: "password", required: true, autocomplete: "off" });
  const failure = el("p", { role: "alert", class: "failure" });
  const onsubmit = async (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    try {
      const server = await sharedServer();
      if (server) await signIn(server, input.value.trim());
      onSignedIn();
    } catch (error) {
      const { headline, advice } = noticeOf(error);
      failure.textContent = error instanceof Trouble ? headline : advice;
    }
  };
  return el(
    "form",
    { class: "stack", onsubmit },
    el("label", {}, "Your token", input),
    failure,
    el("p", {}, el("button", { class: "button primary" }, "Use this token")),
  );
}
