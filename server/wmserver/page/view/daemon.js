/** The daemon's API from a browser, for its own page and for an extension. */

/** @import { CheckRequest, Chosen, FileEvent, QuoteReport, Report, Result, Settings, Story } from "./types.js" */

/** What went wrong, and what to do about it. */
export class Problem extends Error {
  /**
   * @param {{cause: string, cure: string, choices?: string[]}} problem
   * @param {number} [status] 0 when the daemon was not reached.
   */
  constructor({ cause, cure, choices }, status = 0) {
    const headline = `${cause.charAt(0).toUpperCase()}${cause.slice(1)}.`;
    super(`${headline} ${cure}`);
    this.headline = headline;
    this.choices = choices ?? [];
    this.status = status;
  }
}

const gone = () =>
  new Problem({
    cause: "Watermark Lens has stopped",
    cure: "Open it again from its icon, or as you did before.",
  });

const unreachable = () =>
  new Problem({
    cause: "The shared server could not be reached",
    cure: "Check its address and your connection, or tell its operator.",
  });

const LOOPBACK = ["127.0.0.1", "localhost", "[::1]"];

export class Daemon {
  #url;
  #port;
  #token;
  #isShared = false;
  /** If it is set, a daemon that has started again on this port is recognised, and its token worked out. */
  seed = "";
  /** @type {((name: string, value: unknown) => unknown) | undefined} Applied to every reply, as by `JSON.parse`. */
  reviver;

  /**
   * @param {number} port
   * @param {string} token
   * @param {string} [url]
   */
  constructor(port, token, url = `http://127.0.0.1:${port}`) {
    this.#url = url;
    this.#port = port;
    this.#token = token;
  }

  /**
   * A shared server, for one of its members. TLS proves who it is, so there is no greeting.
   * @param {string} url
   * @param {string} token
   */
  static shared(url, token) {
    const address = URL.canParse(url) ? new URL(url) : undefined;
    const isLocal = address?.protocol === "http:" && LOOPBACK.includes(address.hostname);
    if (!address || !(address.protocol === "https:" || isLocal)) {
      const cure = "It must begin with https://.";
      throw new Problem({ cause: "The shared server's address cannot be used", cure }, 422);
    }
    if (!/^[!-~]+$/.test(token)) {
      const cure = "Paste it as it was given.";
      throw new Problem({ cause: "The token is empty, or holds a space or an accent", cure }, 401);
    }
    const daemon = new Daemon(0, token, address.origin + address.pathname.replace(/\/+$/, ""));
    daemon.#isShared = true;
    return daemon;
  }

  get token() {
    return this.#token;
  }

  set token(token) {
    this.#token = token;
  }

  #gone = () => (this.#isShared ? unreachable() : gone());

  /**
   * @param {CheckRequest} request
   * @param {AbortSignal} [signal] Aborting stops the daemon's work too.
   * @returns {Promise<Report>}
   */
  check(request, signal) {
    return this.call("POST", "/v1/check", request, signal);
  }

  /**
   * Check a document or a ZIP of them.
   * @param {Blob} file
   * @param {string} name
   * @param {Settings} [settings]
   * @param {AbortSignal} [signal]
   * @returns {AsyncGenerator<Exclude<FileEvent, {event: "finished"}>>}
   */
  checkFile(file, name, settings = {}, signal) {
    return this.checkFiles([{ file, path: name }], settings, signal);
  }

  /**
   * Check files that belong together, such as a document and its `.c2pa`.
   * @param {Chosen[]} files
   * @param {Settings} [settings]
   * @param {AbortSignal} [signal]
   * @returns {AsyncGenerator<Exclude<FileEvent, {event: "finished"}>>}
   */
  async *checkFiles(files, settings = {}, signal) {
    const response = await this.send("POST", "/v1/check/files", await form(files, settings), signal);
    for await (const line of lines(response, signal)) {
      /** @type {FileEvent} */
      const event = JSON.parse(line, this.reviver);
      if (event.event === "finished") return;
      yield event;
    }
    throw this.#gone();
  }

  /**
   * Find a quote in its source, which is `request.text`, or else `files`.
   * @param {Partial<CheckRequest> & {quote: string}} request
   * @param {Chosen[]} [files]
   * @param {AbortSignal} [signal]
   * @returns {Promise<QuoteReport>}
   */
  async quote(request, files, signal) {
    return this.#read(await this.#ofTextOrFiles("/v1/quote", request, files, signal));
  }

  /**
   * Find each quotation of a story in `files`. The story is `request.story`, or else the file `request.story_file`.
   * @param {object} request
   * @param {Chosen[]} files
   * @returns {Promise<Story>}
   */
  async story(request, files) {
    return this.#read(await this.#ofTextOrFiles("/v1/story", request, files));
  }

  /**
   * Check a story as `story` does, and sign one record of all its quotations.
   * @param {object} request
   * @param {Chosen[]} files
   */
  async storyRecord(request, files) {
    return (await this.#ofTextOrFiles("/v1/record/story", request, files)).blob();
  }

  /**
   * The text of files that are to be ignored.
   * @param {Chosen[]} files
   * @returns {Promise<string>}
   */
  async prompt(files) {
    return (await this.#read(await this.send("POST", "/v1/class/prompt", await form(files, {})))).text;
  }

  /**
   * Check `request.text`, or else the document `request.source` of `files`, and sign a record of the result.
   * @param {Partial<CheckRequest> & {quote?: string, shown?: string}} request
   * @param {Chosen[]} [files]
   */
  async record(request, files) {
    return (await this.#ofTextOrFiles("/v1/record", request, files)).blob();
  }

  /**
   * @param {string} path
   * @param {object} request
   * @param {Chosen[]} [files]
   * @param {AbortSignal} [signal]
   */
  async #ofTextOrFiles(path, request, files, signal) {
    if (files) return this.send("POST", `${path}/files`, await form(files, request), signal);
    return this.send("POST", path, JSON.stringify(request), signal);
  }

  /**
   * The printable report, as a whole HTML file.
   * @param {Result[]} results
   * @param {{only?: number, current?: Settings, origin?: {part: string, address?: string}}} [options]
   *   With `current`, a result that is out of date is refused.
   */
  async report(results, options = {}) {
    return (await this.send("POST", "/v1/class/report", JSON.stringify({ results, ...options }))).text();
  }

  /**
   * @param {Result[]} results
   * @param {Settings} [current]
   */
  async csv(results, current) {
    return (await this.send("POST", "/v1/class/csv", JSON.stringify({ results, current }))).blob();
  }

  /**
   * Any JSON request.
   * @param {string} method
   * @param {string} path
   * @param {unknown} [message]
   * @param {AbortSignal} [signal]
   * @returns {Promise<any>}
   */
  async call(method, path, message, signal) {
    return this.#read(await this.send(method, path, JSON.stringify(message), signal));
  }

  /** @param {Response} response */
  async #read(response) {
    return JSON.parse(await response.text(), this.reviver);
  }

  /**
   * @param {string} method
   * @param {string} path
   * @param {string | FormData | Uint8Array<ArrayBuffer>} [body]
   * @param {AbortSignal} [signal]
   */
  async send(method, path, body, signal) {
    if (!this.#isShared) await this.#greet(signal);
    const headers = new Headers({ Authorization: `Bearer ${this.#token}` });
    if (typeof body === "string") headers.set("Content-Type", "application/json");
    return request(this.#url + path, { method, headers, body, signal }, this.#gone);
  }

  /**
   * Once the daemon has gone, any program may take its port. It must get neither the token nor any text.
   * @param {AbortSignal} [signal]
   */
  async #greet(signal) {
    const challenge = crypto.randomUUID();
    const hello = await fetch(`${this.#url}/v1/hello?challenge=${challenge}`, { signal, credentials: "omit" })
      .then((response) => response.json())
      .catch(() => signal?.throwIfAborted());
    const tokens = [this.#token];
    if (this.seed && typeof hello?.run === "string")
      tokens.push(`${hello.run}_${await hmac(this.seed, hello.run)}`);
    for (const token of tokens) {
      if (hello?.proof !== (await hmac(token, `${this.#port}:${challenge}`))) continue;
      this.#token = token;
      return;
    }
    throw gone();
  }
}

/**
 * `fetch`, with every failure as a `Problem`.
 * @param {string} url
 * @param {RequestInit} options
 * @param {() => Problem} [unreached]
 */
export async function request(url, options, unreached = gone) {
  const response = await fetch(url, { ...options, credentials: "omit", redirect: "error" }).catch(() => {
    options.signal?.throwIfAborted();
    throw unreached();
  });
  if (response.ok) return response;
  // A proxy in front of a shared server answers with pages of its own.
  const said = await response.json().catch(() => undefined);
  const otherwise = {
    cause: `The server answered with status ${response.status}`,
    cure: "Tell its operator.",
  };
  throw new Problem(typeof said?.cause === "string" ? said : otherwise, response.status);
}

/**
 * @param {Chosen[]} files
 * @param {object} fields
 */
async function form(files, fields) {
  const body = new FormData();
  // As a blob, a field keeps its line ends, on which offsets and a record's hashes rest.
  const add = (/** @type {string} */ name, /** @type {unknown} */ value) =>
    body.append(name, new Blob([String(value)]));
  for (const [name, values] of Object.entries(fields))
    for (const value of [values ?? []].flat()) add(name, value);
  for (const { file, path } of files) {
    await refuseUnreadable(file);
    add("name", path);
    body.append("file", file, "upload");
  }
  return body;
}

/**
 * An upload of a file that has changed on disk fails just as if the daemon had gone.
 * @param {Blob} file
 */
async function refuseUnreadable(file) {
  try {
    await file.slice(0, 1).arrayBuffer();
  } catch {
    throw new Problem(
      { cause: "The file was moved or changed after it was chosen", cure: "Add it again." },
      422,
    );
  }
}

/**
 * @param {Response} response
 * @param {AbortSignal} [signal]
 */
async function* lines(response, signal) {
  if (!response.body) return;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let begun = "";
  for (;;) {
    const chunk = await reader.read().catch(() => signal?.throwIfAborted());
    if (!chunk || chunk.done) return;
    const parts = chunk.value.split("\n");
    parts[0] = begun + parts[0];
    begun = parts.pop() ?? "";
    yield* parts;
  }
}

/**
 * @param {string} secret
 * @param {string} message
 */
async function hmac(secret, message) {
  const encoder = new TextEncoder();
  const algorithm = { name: "HMAC", hash: "SHA-256" };
  const key = await crypto.subtle.importKey("raw", encoder.encode(secret), algorithm, false, ["sign"]);
  const digest = new Uint8Array(await crypto.subtle.sign("HMAC", key, encoder.encode(message)));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
