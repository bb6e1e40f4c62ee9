/** The server's advice names commands. Where the page can do the job, it names the page's own button. */

const ADD = "“Add a key” under Keys";
/** @type {Record<string, string>} */
const BUTTONS = {
  "keys add": ADD,
  "keys import": ADD,
  "keys identify": "“Identify” under Keys",
  "keys fetch": "“Try again” under Keys",
  "keys list": "The Keys screen",
  "helper install": "“Install the helper model” under Keys",
};
const COMMAND = new RegExp(`([Rr]un )?\`wmlens (${Object.keys(BUTTONS).join("|")})\\b[^\`]*\``, "g");
/** The fields of a reply that hold the server's sentences, and never a user's text. */
const SENTENCES = new Set(["why", "error", "cure", "headline", "meaning", "cautions"]);

/** @param {string} sentence */
export function withoutCommands(sentence) {
  return sentence.replace(
    COMMAND,
    (_, run, command) => `${{ "Run ": "Use ", "run ": "use " }[String(run)] ?? ""}${BUTTONS[command]}`,
  );
}

/**
 * For `JSON.parse`.
 * @param {string} name
 * @param {unknown} value
 */
export function inPageWords(name, value) {
  if (!SENTENCES.has(name)) return value;
  if (Array.isArray(value)) return value.map(withoutCommands);
  return typeof value === "string" ? withoutCommands(value) : value;
}
