/** Google Docs draws its text on a canvas, so the text comes from the document's own export address. */

/** @import { Refusal } from "../common/types.js" */

/** `/u/N/` or `/a/DOMAIN/` says whose cookies count. A published document, under `/d/e/`, is an ordinary page. */
const DOCUMENT = /^(.*\/document\/(?:u\/\d+\/)?d\/[\w-]{2,})(?!.*\/(?:pub|mobilebasic)$)(?:\/|$)/;
const KEPT_PARAMETERS = ["authuser", "resourcekey", "tab"];

/** Undefined on any other page. A school's proxy can serve the editor under a name of its own. */
export function exportAddress() {
  const isEditor = location.hostname === "docs.google.com" || document.querySelector(".kix-appview-editor");
  const path = DOCUMENT.exec(location.pathname)?.[1];
  if (!isEditor || !path) return undefined;
  const address = new URL(`${location.origin}${path}/export?format=txt`);
  for (const [name, value] of new URLSearchParams(location.search)) {
    if (KEPT_PARAMETERS.includes(name)) address.searchParams.set(name, value);
  }
  return address.href;
}

/**
 * @param {string} address
 * @returns {Promise<{text: string} | Refusal>}
 */
export async function exported(address) {
  // The export redirects to another host, which refuses a request that insists on sending cookies there too.
  // The sign-in page is on a third, and shows here only as a failure.
  const response = await fetch(address, { credentials: "same-origin", cache: "no-store" }).catch(() => null);
  if (!response || response.status === 401) return { refused: "docs-sign-in" };
  if (response.status === 403) return { refused: "docs-forbidden" };
  if (!response.ok) return { refused: "docs-failed" };
  if (!response.headers.get("Content-Type")?.startsWith("text/plain")) return { refused: "docs-sign-in" };
  // `text` drops the byte-order mark. An empty paragraph between two others is exported as two blank lines.
  return { text: (await response.text()).replaceAll("\r\n", "\n").replace(/\n{3,}/g, "\n\n") };
}
