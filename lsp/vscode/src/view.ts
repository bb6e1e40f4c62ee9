import * as vscode from "vscode";

import { Highlights } from "./highlights";
import type { Status } from "./protocol";
import { StatusBar } from "./status-bar";
import { Tabs } from "./tabs";

/** Keeps the latest status of each document, and draws it wherever the document is in sight. */
export class View implements vscode.Disposable {
  private readonly statuses = new Map<string, Status>();
  private readonly highlights = new Highlights();
  private readonly bar = new StatusBar();
  readonly tabs = new Tabs((document) => this.statuses.get(document.uri.toString()));
  private failure: string | undefined;
  private readonly listeners = [
    vscode.window.onDidChangeVisibleTextEditors(() => this.draw()),
    vscode.window.onDidChangeActiveTextEditor(() => this.drawBar()),
    vscode.workspace.onDidCloseTextDocument((document) => {
      this.statuses.delete(document.uri.toString());
      this.tabs.refresh();
    }),
  ];

  update(status: Status): void {
    this.statuses.set(status.uri, status);
    this.draw();
  }

  /** Forgets every result. `failure` says why the server does not run. */
  reset(failure?: string): void {
    this.failure = failure;
    this.statuses.clear();
    this.draw();
  }

  dispose(): void {
    for (const part of [...this.listeners, this.highlights, this.bar, this.tabs]) part.dispose();
  }

  private draw(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const status = this.statuses.get(editor.document.uri.toString());
      // Ranges of an older version would be misplaced. The server answers every edit, so newer ones follow.
      if (!status || status.version === editor.document.version) {
        this.highlights.draw(editor, status?.highlights ?? []);
      }
    }
    this.tabs.refresh();
    this.drawBar();
  }

  private drawBar(): void {
    const uri = vscode.window.activeTextEditor?.document.uri.toString();
    const status = this.statuses.get(uri ?? "");
    if (this.failure) {
      const label = "Watermark Lens is not running";
      this.bar.show({ state: "error", label, details: [this.failure] }, "watermarkLens.restart");
    } else if (status) {
      const needsCheck = ["unchecked", "outdated", "incomplete", "error"].includes(status.state);
      this.bar.show(status, needsCheck ? "watermarkLens.checkFile" : "watermarkLens.openFileReport");
    } else {
      this.bar.hide();
    }
  }
}
