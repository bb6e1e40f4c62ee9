import * as path from "node:path";

import * as vscode from "vscode";

import type { Server } from "./server";
import type { Page, Tabs } from "./tabs";

const SOURCES = "sources";
const MOST_LISTED = 500;
const ENDINGS =
  "txt,md,pdf,docx,odt,rtf,html,htm,mht,mhtml,svg,tex,eml,mbox,pptx,odp,epub,srt,vtt,csv,tsv,json,jsonl,gz,parquet,zip";

/** The commands that answer with a page beside the text. */
export class Pages {
  constructor(
    private readonly server: Server,
    private readonly tabs: Tabs,
    private readonly state: vscode.Memento,
  ) {}

  /** Of the range, or without one of the whole file. */
  report(document: vscode.TextDocument, range?: vscode.Range): Promise<void> {
    const title = `Report on ${range && !range.isEmpty ? "a selection of " : ""}${nameOf(document.uri)}`;
    return this.open("report", title, document, () =>
      this.server.run("wmlens.printableReport", document, range),
    );
  }

  async quotations(document: vscode.TextDocument): Promise<void> {
    const sources = await this.chooseSources(document.uri);
    if (!sources?.length) return;
    await this.open("quotations", `Quotations in ${nameOf(document.uri)}`, document, () =>
      this.server.run("wmlens.checkQuotations", document, sources),
    );
  }

  private async open(
    kind: Page["kind"],
    title: string,
    document: vscode.TextDocument,
    make: () => Promise<unknown>,
  ): Promise<void> {
    const { version } = document;
    const html = await vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title }, make);
    if (typeof html === "string") this.tabs.open({ kind, title, html, document, version });
  }

  /** From the workspace's documents, with the story's last sources ticked, or from anywhere on the disk. */
  private async chooseSources(story: vscode.Uri): Promise<vscode.Uri[] | undefined> {
    const key = `${SOURCES} ${story.toString()}`;
    const earlier = story.scheme === "file" ? this.state.get<string[]>(key, []) : [];
    const found = await vscode.workspace.findFiles(`**/*.{${ENDINGS}}`, "**/node_modules/**", MOST_LISTED);
    const listed = new Set([...earlier, ...found.map(String).sort()]);
    listed.delete(story.toString());
    const items = [...listed].map((address) => {
      const uri = vscode.Uri.parse(address);
      return { label: vscode.workspace.asRelativePath(uri), picked: earlier.includes(address), uri };
    });
    const elsewhere = { label: "Other files…", alwaysShow: true, uri: undefined };
    const title = "Choose the sources of the quotations";
    const ticked = items.length
      ? await vscode.window.showQuickPick([...items, elsewhere], { title, canPickMany: true })
      : [elsewhere];
    const browsed = ticked?.includes(elsewhere)
      ? await vscode.window.showOpenDialog({ title, canSelectMany: true, openLabel: "Use as Sources" })
      : [];
    if (!ticked || !browsed) return undefined;
    const sources = [...ticked.flatMap(({ uri }) => uri ?? []), ...browsed];
    if (story.scheme === "file") await this.state.update(key, sources.map(String));
    return sources;
  }
}

function nameOf(uri: vscode.Uri): string {
  return path.posix.basename(uri.path);
}
