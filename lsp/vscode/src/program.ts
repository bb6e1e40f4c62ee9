import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";

const NAME = process.platform === "win32" ? "wmlens.exe" : "wmlens";

/** Where uv and pipx put programs. An editor that is started from the desktop often lacks them in PATH. */
const USUAL_FOLDERS = [path.join(homedir(), ".local", "bin"), "/opt/homebrew/bin", "/usr/local/bin"];

const INSTALL =
  "Install it with “uv tool install”, as the README of Watermark Lens shows. " +
  "If it is installed already, put its full path in the user setting wmlens.path.";

/**
 * The absolute path of wmlens. Throws an error that says how to get it.
 *
 * A relative path is never followed, since it could lead into the workspace.
 */
export function findProgram(configured: string): string {
  const wanted = configured.trim().replace(/^~(?=[/\\])/, homedir);
  if (wanted && wanted !== "wmlens") {
    if (!path.isAbsolute(wanted)) throw new Error("The setting wmlens.path must be a full path.");
    if (isProgram(wanted)) return wanted;
    throw new Error(`There is no program where the setting wmlens.path points. ${INSTALL}`);
  }
  const found = [...(process.env.PATH ?? "").split(path.delimiter), ...USUAL_FOLDERS]
    .filter((folder) => path.isAbsolute(folder))
    .map((folder) => path.join(folder, NAME))
    .find(isProgram);
  if (!found) throw new Error(`The program wmlens was not found. ${INSTALL}`);
  return found;
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
