import { createHash } from "node:crypto";

import * as vscode from "vscode";

import type { Status } from "./protocol";

/** A webview would give quotations the theme's background, which can be as dark as the report's ink. */
const REPORT_STYLE = "blockquote { background: none; }";

export interface Page {
  kind: "report" | "quotations";
  title: string;
  html: string;
  document: vscode.TextDocument;
  /** Of the document, when the page was asked for. */
  version: number;
}

interface Tab {
  panel: vscode.WebviewPanel;
  page: Page;
  status: Status | undefined;
  isOld: boolean;
}

/** The pages beside the text: one of each kind for a document. A page that is out of date says so. */
export class Tabs implements vscode.Disposable {
  private readonly tabs = new Map<string, Tab>();

  constructor(private readonly statusOf: (document: vscode.TextDocument) => Status | undefined) {}

  open(page: Page): void {
    const name = `${page.kind} ${page.document.uri.toString()}`;
    const panel = this.tabs.get(name)?.panel ?? this.newPanel(name, page.kind);
    this.tabs.set(name, { panel, page, status: this.statusOf(page.document), isOld: false });
    panel.title = page.title;
    panel.webview.html = page.kind === "report" ? withStyle(page.html, REPORT_STYLE) : page.html;
    panel.reveal(undefined, true);
    this.refresh();
  }

  refresh(): void {
    for (const tab of this.tabs.values()) {
      const why = tab.isOld ? undefined : whyOld(tab, this.statusOf(tab.page.document));
      if (!why) continue;
      tab.isOld = true;
      tab.panel.title = `Out of date: ${tab.page.title}`;
      const notice = `<h1 role="alert">Out of date</h1><p><b>${why} Run the command again.</b></p><hr>`;
      tab.panel.webview.html = tab.panel.webview.html.replace("<body>", `<body>${notice}`);
    }
  }

  dispose(): void {
    for (const { panel } of [...this.tabs.values()]) panel.dispose();
  }

  private newPanel(name: string, kind: Page["kind"]): vscode.WebviewPanel {
    const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    const options = { enableScripts: false, localResourceRoots: [] };
    const panel = vscode.window.createWebviewPanel(`wmlens.${kind}`, "", place, options);
    panel.onDidDispose(() => this.tabs.delete(name));
    return panel;
  }
}

function whyOld({ page, status: then }: Tab, now: Status | undefined): string | undefined {
  if (page.document.version !== page.version) return "The text has been edited since this page was made.";
  if (!now || !then) return "The text is no longer being watched for changes.";
  if (now.generation !== then.generation) return "Your keys, remotes or settings have changed since then.";
  if (page.kind === "quotations" && now.comparison !== then.comparison) return "The sources have changed.";
  return undefined;
}

/** The page's policy admits a style by its hash. */
function withStyle(html: string, style: string): string {
  return html
    .replace("style-src", `style-src 'sha256-${createHash("sha256").update(style).digest("base64")}'`)
    .replace("</head>", `<style>${style}</style></head>`);
}
