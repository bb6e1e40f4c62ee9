/** Finds the daemon, through the native host, which starts it and hands over its port and token. */

import { Daemon, Problem } from "../view/daemon.js";
import { sharedServer, withSharedServer } from "./membership.js";
import { Trouble } from "./trouble.js";

/** @typedef {{port: number, token: string, version: string, started: boolean}} Pairing */

const HOST = "local.wmlens.host";
const UNREGISTERED = /not found|forbidden|No such native application|does not have permission/i;

/**
 * @typedef {object} Listener
 * @property {(doing: string) => void} [doing]
 * @property {(note: string) => void} [note]
 */

/**
 * Runs `work` with the shared server if there is one. Else with the daemon, and once more if that has gone.
 * @template T
 * @param {(daemon: Daemon) => Promise<T>} work
 * @param {Listener} [listener]
 * @returns {Promise<T>}
 */
export async function withDaemon(work, listener = {}) {
  const server = await sharedServer();
  if (server) return withSharedServer(server, work);
  const known = await lastPairing();
  try {
    return await work(daemonAt(known ?? (await pair(listener)), listener));
  } catch (error) {
    if (!hasGone(error)) throw error;
  }
  const pairing = await pair(listener);
  listener.note?.(
    pairing.started
      ? "Watermark Lens had stopped on this computer, and was started again."
      : "Watermark Lens had restarted on this computer, and was connected again.",
  );
  return work(daemonAt(pairing, listener)).catch((error) => {
    throw hasGone(error)
      ? new Trouble("no-daemon", { headline: "Watermark Lens stopped answering." })
      : error;
  });
}

/** The daemon that was last used, which may have gone since. It is not started. */
export async function runningDaemon() {
  const known = (await sharedServer()) ? undefined : await lastPairing();
  return known && daemonAt(known, {});
}

async function lastPairing() {
  return /** @type {Pairing | undefined} */ ((await chrome.storage.session.get("pairing")).pairing);
}

/** @param {unknown} error */
function hasGone(error) {
  return error instanceof Problem && [0, 401].includes(error.status);
}

/**
 * @param {Pairing} pairing
 * @param {Listener} listener
 */
function daemonAt({ port, token, version }, listener) {
  const own = chrome.runtime.getManifest().version;
  if (version !== own) {
    const cure = "Run “wmlens install browser” and reload the extension, or update it from its store.";
    listener.note?.(`This extension is version ${own}, and Watermark Lens is ${version}. ${cure}`);
  }
  return new Daemon(port, token);
}

/**
 * @param {Listener} listener
 * @returns {Promise<Pairing>}
 */
async function pair(listener) {
  listener.doing?.("Starting Watermark Lens…");
  const reply = await chrome.runtime.sendNativeMessage(HOST, {}).catch((error) => {
    throw new Trouble(UNREGISTERED.test(error.message) ? "not-installed" : "no-daemon");
  });
  if (reply.error)
    throw new Trouble("no-daemon", { advice: `${reply.error} For more, run this in a terminal:` });
  await chrome.storage.session.set({ pairing: reply });
  return reply;
}
