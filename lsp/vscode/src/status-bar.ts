import * as vscode from "vscode";

import type { State, Status } from "./protocol";

// No tick and no green: finding no mark says nothing about who wrote the text.
const ICONS: Record<State, string> = {
  checking: "sync~spin",
  found: "eye",
  not_found: "circle-large-outline",
  too_short: "ellipsis",
  incomplete: "warning",
  unchecked: "question",
  outdated: "history",
  error: "error",
};

const BACKGROUNDS: Partial<Record<State, string>> = {
  found: "statusBarItem.warningBackground",
  incomplete: "statusBarItem.errorBackground",
  error: "statusBarItem.errorBackground",
};

export class StatusBar implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right, 200);

  constructor() {
    this.item.name = "Watermark Lens";
  }

  show({ state, label, details }: Pick<Status, "state" | "label" | "details">, command: string): void {
    const background = BACKGROUNDS[state];
    const tooltip = new vscode.MarkdownString("**Watermark Lens**");
    for (const paragraph of details) tooltip.appendMarkdown(`\n\n${asText(paragraph)}`);
    this.item.text = `$(${ICONS[state]}) ${label}`;
    this.item.tooltip = tooltip;
    this.item.accessibilityInformation = { label: `Watermark Lens: ${label}` };
    this.item.backgroundColor = background ? new vscode.ThemeColor(background) : undefined;
    this.item.command = command;
    this.item.show();
  }

  hide(): void {
    this.item.hide();
  }

  dispose(): void {
    this.item.dispose();
  }
}

/** `appendText` would leave addresses to become links, and lines unable to wrap. */
function asText(text: string): string {
  return text.replace(/[!-/:-@[-`{-~]/g, "\\$&");
}
