/** Signing in: with a ticket from the launcher, with a member's link, or through another tab of this page. */

import { inPageWords } from "./page-words.js";
import { Daemon, request } from "./view/daemon.js";

/** @import { CheckRequest } from "./view/types.js" */

/**
 * @typedef {{token: string, isMember: boolean, key?: string, work?: string}} Pass
 *   `work` names the tab's parcels, and `key` opens them. A browser may write a pass to disk, so it holds no text.
 */

const tabs = new BroadcastChannel("sign-in");
const SIGNED_IN = "signed in";

/**
 * The pass lives in the tab's own storage: a cookie would go to every other port on this computer.
 * @returns {Pass | undefined}
 */
export function storedPass() {
  return JSON.parse(sessionStorage.getItem("pass") ?? "null") ?? undefined;
}

/** @param {Partial<Pass>} changes */
export function storePass(changes) {
  sessionStorage.setItem("pass", JSON.stringify({ ...storedPass(), ...changes }));
}

export function isSignInLink() {
  return /^#(ticket|token)=/.test(location.hash);
}

/**
 * Stores the token that the address gives, and takes it out of the address.
 * @param {string} place The address to show in its stead.
 * @returns {Promise<CheckRequest | undefined>} A text that the page was opened on.
 */
export async function useSignInLink(place) {
  const link = new URLSearchParams(location.hash.slice(1));
  history.replaceState(null, "", place);
  const token = link.get("token");
  if (token !== null) return void storePass({ token, isMember: true });
  const body = JSON.stringify({ ticket: link.get("ticket") });
  const session = await (await request("/v1/session", { method: "POST", body })).json();
  storePass({ token: session.token, isMember: false });
  return session.check ?? undefined;
}

/** @param {Pass} pass */
export function daemonFor({ token, isMember }) {
  const daemon = isMember
    ? Daemon.shared(new URL(".", location.href).href, token)
    : new Daemon(Number(location.port), token, "");
  daemon.reviver = inPageWords;
  return daemon;
}

/**
 * Waits until another tab that is signed in hands over its pass, however long that takes.
 * @param {string} [entry] Only the tab that has this result is to answer.
 * @returns {Promise<Pass>}
 */
export function passFromAnotherTab(entry) {
  const question = crypto.randomUUID();
  tabs.postMessage({ question, entry });
  return new Promise((resolve) => {
    tabs.addEventListener("message", function hear({ data }) {
      if (data === SIGNED_IN) tabs.postMessage({ question });
      if (data.answer !== question) return;
      tabs.removeEventListener("message", hear);
      resolve(data.pass);
    });
  });
}

/** @param {(entry?: string) => Promise<boolean>} canHelp Whether this tab has the entry, and a pass that works. */
export function helpOtherTabs(canHelp) {
  tabs.addEventListener("message", async ({ data: { question, entry } }) => {
    if (question && (await canHelp(entry))) tabs.postMessage({ answer: question, pass: storedPass() });
  });
  tabs.postMessage(SIGNED_IN);
}
