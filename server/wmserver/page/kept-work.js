/**
 * The tab's work, kept through a reload without being written to a disk.
 *
 * It is encrypted here and left in the server's memory, as parcels. The server never has the key.
 */

import { inTurn } from "./in-turn.js";
import { storedPass, storePass } from "./session.js";

/** @import { Daemon } from "./view/daemon.js" */

/**
 * @typedef {object} Part Some of the work, which changes at its own pace.
 * @property {() => unknown} version Differs whenever `save` would.
 * @property {() => object} save It may hold files.
 * @property {(saved: any) => void} restore A file that could not be kept is null.
 */

/** Files beyond this total have to be added again after a reload. The server's limit for a parcel is just above. */
const FILE_BYTES = 99_000_000;
const NONCE_BYTES = 12;

export class KeptWork {
  #daemon;
  #parts;
  #name = "";
  #key;
  /** @type {Map<string, {version: unknown, files: File[]}>} What the server holds of each part. */
  #saved = new Map();
  /** @type {WeakMap<File, string>} */
  #fileNames = new WeakMap();
  /** @type {Set<string>} The parcels of the files that have been dealt with. */
  #left = new Set();
  #isSaving = false;

  save = inTurn(async () => {
    if (!this.#changed()) return;
    this.#isSaving = true;
    try {
      for (const [name, part] of this.#parts) await this.#savePart(name, part);
      storePass({ work: this.#name });
      await this.#saveFiles();
    } finally {
      this.#isSaving = false;
    }
  });

  /**
   * @param {Daemon} daemon
   * @param {Record<string, Part>} parts
   */
  constructor(daemon, parts) {
    this.#daemon = daemon;
    this.#parts = Object.entries(parts);
    const key = storedPass()?.key ?? btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(32))));
    storePass({ key });
    const bytes = Uint8Array.from(atob(key), (letter) => letter.charCodeAt(0));
    this.#key = crypto.subtle.importKey("raw", bytes, "AES-GCM", false, ["encrypt", "decrypt"]);
  }

  /** Whether a reload would lose nothing. */
  get isSaved() {
    return !this.#isSaving && !this.#changed();
  }

  /** A tab that was opened from another starts with that one's work, and then goes its own way. */
  async restore() {
    const earlier = storedPass()?.work;
    const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (
      performance.getEntriesByType("navigation")
    );
    this.#name = earlier && arrival?.type === "reload" ? earlier : crypto.randomUUID();
    for (const [name, part] of earlier ? this.#parts : []) {
      const parcel = await this.#fetch(`${earlier}.${name}`);
      if (parcel)
        part.restore(await this.#withFiles(await through(parcel, new DecompressionStream("gzip")).text()));
    }
  }

  /** Keeps the parcels from expiring, and leaves again any that a restart has cost. */
  async renew() {
    const parts = [...this.#saved.keys()].map((name) => `${this.#name}.${name}`);
    const missing = await this.#daemon.call("POST", "/v1/parcels/renew", {
      names: [...parts, ...this.#left],
    });
    for (const name of missing.names) this.#left.delete(name);
    if (missing.names.length > 0) this.#saved.clear();
    await this.save();
  }

  #changed() {
    return this.#parts.find(
      ([name, part]) => !this.#saved.has(name) || this.#saved.get(name)?.version !== part.version(),
    );
  }

  /**
   * @param {string} name
   * @param {Part} part
   */
  async #savePart(name, part) {
    const version = part.version();
    if (this.#saved.has(name) && this.#saved.get(name)?.version === version) return;
    /** @type {File[]} */
    const files = [];
    const json = JSON.stringify(part.save(), (_, value) => {
      if (!(value instanceof File)) return value;
      files.push(value);
      if (!this.#fileNames.has(value)) this.#fileNames.set(value, crypto.randomUUID());
      return { parcel: this.#fileNames.get(value) };
    });
    await this.#leave(
      `${this.#name}.${name}`,
      await through(json, new CompressionStream("gzip")).arrayBuffer(),
    );
    this.#saved.set(name, { version, files });
  }

  async #saveFiles() {
    const files = [...this.#saved.values()].flatMap(({ files }) => files);
    const wanted = new Map(files.map((file) => [String(this.#fileNames.get(file)), file]));
    const names = [...this.#left].filter((name) => !wanted.has(name));
    if (names.length > 0) await this.#daemon.call("POST", "/v1/parcels/discard", { names });
    for (const name of names) this.#left.delete(name);
    let room = FILE_BYTES;
    for (const [name, file] of wanted) {
      if (file.size > room) continue;
      room -= file.size;
      if (this.#left.has(name)) continue;
      const content = await file.arrayBuffer().catch(() => undefined);
      if (!content) continue;
      await this.#leave(name, content);
      this.#left.add(name);
    }
  }

  /** @param {string} json */
  async #withFiles(json) {
    /** @type {Map<string, File | null>} */
    const files = new Map();
    JSON.parse(json, (field, value) => (field === "parcel" ? files.set(value, null) : value));
    const bring = async (/** @type {string} */ name) => {
      const content = await this.#fetch(name);
      if (!content) return;
      const file = new File([content], name);
      files.set(name, file);
      this.#fileNames.set(file, name);
      this.#left.add(name);
    };
    await Promise.all([...files.keys()].map(bring));
    return JSON.parse(json, (_, value) => (value?.parcel ? files.get(value.parcel) : value));
  }

  /**
   * @param {string} name
   * @param {BufferSource} content
   */
  async #leave(name, content) {
    const iv = crypto.getRandomValues(new Uint8Array(NONCE_BYTES));
    const sealed = new Uint8Array(
      await crypto.subtle.encrypt({ name: "AES-GCM", iv }, await this.#key, content),
    );
    const parcel = new Uint8Array(NONCE_BYTES + sealed.length);
    parcel.set(iv);
    parcel.set(sealed, NONCE_BYTES);
    await this.#daemon.send("POST", `/v1/parcel?name=${name}`, parcel);
  }

  /** @param {string} name */
  async #fetch(name) {
    const response = await this.#daemon.send("GET", `/v1/parcel?name=${name}`).catch((error) => {
      if (error.status !== 404) throw error;
    });
    if (!response) return undefined;
    const parcel = await response.arrayBuffer();
    const iv = parcel.slice(0, NONCE_BYTES);
    return crypto.subtle.decrypt({ name: "AES-GCM", iv }, await this.#key, parcel.slice(NONCE_BYTES));
  }
}

/**
 * @param {string | ArrayBuffer} content
 * @param {CompressionStream | DecompressionStream} transform
 */
function through(content, transform) {
  return new Response(new Response(content).body?.pipeThrough(transform));
}
