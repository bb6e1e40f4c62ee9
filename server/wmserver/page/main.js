/** The page's start: signing in, bringing back the tab's work, and keeping both up. */

import { complain, messageOf } from "./notices.js";
import { display, followAddress, wantedEntry } from "./router.js";
import { signedOutScreen } from "./screens/signed-out.js";
import {
  daemonFor,
  helpOtherTabs,
  isSignInLink,
  passFromAnotherTab,
  storedPass,
  storePass,
  useSignInLink,
} from "./session.js";
import { State } from "./state.js";

/** @import { CheckRequest } from "./view/types.js" */

/** How long another tab gets to answer before this one says that it is not signed in. */
const OTHER_TABS_MS = 1_000;
/** Results come in faster than they are worth keeping. */
const BUSY_SAVE_MS = 5_000;

async function start() {
  document.querySelector(".skip")?.addEventListener("click", (event) => {
    event.preventDefault();
    document.querySelector("main")?.focus();
  });
  const check = isSignInLink() ? await useSignInLink("#/") : undefined;
  const state = await signIn();
  await state.kept.restore();
  removeEventListener("hashchange", reloadOnLink);
  followAddress(state);
  keepWork(state);
  staySignedIn(state);
  followDownloads(state);
  state.classroom.carryOn();
  state.server.refresh();
  await openOn(state, check).catch(complain);
}

/** With no pass, or one from before a restart, it waits for a tab that has a good one. */
async function signIn() {
  for (let pass = storedPass(), problem; ;) {
    if (pass) {
      const state = new State(daemonFor(pass), pass.isMember);
      problem = await state.server.greet().catch((error) => error);
      if (!problem) return state;
    }
    const saying = setTimeout(signedOut, OTHER_TABS_MS, problem);
    const other = await passFromAnotherTab(pass ? undefined : wantedEntry());
    clearTimeout(saying);
    storePass(pass?.work ? { token: other.token, isMember: other.isMember } : other);
    pass = storedPass();
  }
}

/**
 * @param {State} state
 * @param {CheckRequest} [check]
 */
async function openOn(state, check) {
  if (!check) return;
  if (check.ignore) state.setIgnore(check.ignore);
  await state.checkText(check);
}

/** @param {State} state */
function keepWork(state) {
  const { kept, server, classroom } = state;
  // If the server is away, the banner says so, and leaving the page asks first.
  const save = () => kept.save().catch(() => {});
  let waiting = 0;
  state.addEventListener("change", () => {
    if (!classroom.busy) return void (server.trouble || save());
    waiting ||= setTimeout(() => {
      waiting = 0;
      save();
    }, BUSY_SAVE_MS);
  });
  server.addEventListener("contact", () => {
    kept.renew().catch(() => {});
    classroom.resume();
  });
  server.addEventListener("return", () => classroom.finishBrokenOff());
  addEventListener("beforeunload", (event) => {
    if (state.hasWork && (server.trouble || !kept.isSaved)) event.preventDefault();
  });
}

/** @param {State} state */
function staySignedIn(state) {
  const { daemon, server, kept, classroom } = state;
  const use = (/** @type {string} */ token) => {
    daemon.token = token;
    return server.refresh();
  };
  let isAsking = false;
  server.addEventListener("contact", () => storePass({ token: daemon.token }));
  server.addEventListener("change", async () => {
    if (server.trouble?.status !== 401 || isAsking) return;
    isAsking = true;
    const { token } = await passFromAnotherTab();
    isAsking = false;
    if (server.trouble) await use(token);
  });
  addEventListener("hashchange", async ({ oldURL }) => {
    if (!isSignInLink()) return;
    try {
      const check = await useSignInLink(oldURL);
      await use(storedPass()?.token ?? "");
      await openOn(state, check);
    } catch (error) {
      complain(error);
    }
  });
  addEventListener("focus", () => server.refresh());
  helpOtherTabs(async (entry) => {
    if (entry && !classroom.entries.some(({ id }) => id === entry)) return false;
    // This also proves that the page which asks came from the real server.
    return server
      .greet()
      .then(() => kept.renew())
      .then(
        () => (storePass({ token: daemon.token }), true),
        () => false,
      );
  });
}

/**
 * When the published keys or the helper model have arrived, the results follow, unless that would send text away.
 * @param {State} state
 */
function followDownloads({ server, classroom }) {
  let wasFetching = false;
  server.addEventListener("change", async () => {
    const isFetching = Boolean(server.keys?.downloading) || server.helper?.state === "installing";
    const hasEnded = wasFetching && !isFetching;
    wasFetching = isFetching;
    if (!hasEnded || server.isMember || server.remotes.length > 0) return;
    await server.refresh();
    classroom.checkAgain(classroom.due);
  });
}

function reloadOnLink() {
  if (isSignInLink()) location.reload();
}

/** @param {unknown} [error] */
async function signedOut(error) {
  // Only a shared server has this address.
  const health = await fetch("healthz").catch(() => undefined);
  const isShared = [200, 503].includes(health?.status ?? 0);
  if (document.querySelector("nav")?.hidden)
    display(signedOutScreen(isShared, error ? messageOf(error) : ""));
}

addEventListener("hashchange", reloadOnLink);
start().catch(signedOut);
