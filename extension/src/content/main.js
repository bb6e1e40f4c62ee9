/**
 * The script that is put into a page when the user asks for a check. It is told offsets and nothing else: no
 * token, key or p-value comes near the page.
 *
 * A browser injects only classic scripts, so the modules of this folder are joined into one when the extension
 * is assembled. They may use `import { … } from "./…"` and `export` before a declaration, and no other form.
 */

import { exportAddress, exported } from "./google-docs.js";
import { Painting } from "./painting.js";
import { read, survey } from "./reading.js";

/** @import { PageScript } from "../common/types.js" */

const WATCH_MS = 400;

/** @type {{id: string, address?: string, painting: Painting} | undefined} */
let latest;

/** @type {PageScript} */
const script = {
  survey() {
    script.clear();
    return survey();
  },

  async read({ id, part, symbols, longest }) {
    const address = part === "google-doc" ? exportAddress() : undefined;
    const written = address ? undefined : read(part, { symbols });
    const text = address ? await exported(address) : (written?.text ?? "");
    latest = { id, address, painting: new Painting(written?.pieces ?? []) };
    return typeof text === "string" && text.length > longest ? { refused: "too-long" } : text;
  },

  paint({ id, passages }) {
    return latest?.id === id && latest.painting.paint(passages);
  },

  clear() {
    latest?.painting.paint([]);
  },
};

/**
 * The panel holds a port while it shows the check that the port is named for. Hanging up tells it that the
 * page no longer shows that text.
 * @param {chrome.runtime.Port} port
 */
function serve(port) {
  const watch = () => {
    if (latest?.id === port.name && latest.address === exportAddress() && latest.painting.isCurrent) return;
    clearInterval(timer);
    latest?.painting.dropEdited();
    port.disconnect();
  };
  const timer = setInterval(watch, WATCH_MS);
  port.onDisconnect.addListener(() => clearInterval(timer));
  port.onMessage.addListener((/** @type {number} */ passage) => latest?.painting.goTo(passage));
  watch();
}

// A symbol, since any element with an id shows as a global of that name, even from here.
if (!(Symbol.for("wmlens") in globalThis)) {
  Reflect.set(globalThis, Symbol.for("wmlens"), script);
  chrome.runtime.onConnect.addListener(serve);
  addEventListener("input", () => latest?.painting.dropEdited(), true);
}
