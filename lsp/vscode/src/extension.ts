import * as vscode from "vscode";

import { Pages } from "./pages";
import { Server } from "./server";
import { View } from "./view";

const WELCOMED = "welcomed";

let running: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const view = new View();
  const log = vscode.window.createOutputChannel("Watermark Lens", { log: true });
  const server = (running = new Server(view, log));
  const pages = new Pages(server, view.tabs, context.workspaceState);
  context.subscriptions.push(
    view,
    log,
    ...Object.entries(commands(server, pages, context.extension.id)).map(([name, run]) =>
      vscode.commands.registerCommand(`watermarkLens.${name}`, run),
    ),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("wmlens.path")) void server.restart();
      else if (change.affectsConfiguration("wmlens")) void server.reconfigure();
    }),
  );
  await server.restart();
  if (server.isRunning) void welcome(context.globalState);
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

function commands(server: Server, pages: Pages, extension: string): Record<string, () => unknown> {
  const onFile = (command: string) => inEditor(({ document }) => server.run(command, document));
  const atCursor = (command: string) =>
    inEditor(({ document, selection }) => server.run(command, document, selection));
  return {
    checkSelection: inEditor(({ document, selection }) =>
      selection.isEmpty
        ? vscode.window.showInformationMessage("Select the text to check first.")
        : server.run("wmlens.check", document, selection),
    ),
    checkFile: onFile("wmlens.check"),
    openReport: inEditor(({ document, selection }) => pages.report(document, selection)),
    openFileReport: inEditor(({ document }) => pages.report(document)),
    openInBrowser: atCursor("wmlens.openReport"),
    checkQuotations: inEditor(({ document }) => pages.quotations(document)),
    forgetSources: onFile("wmlens.forgetSources"),
    disclose: atCursor("wmlens.disclose"),
    dismiss: atCursor("wmlens.dismiss"),
    restore: onFile("wmlens.restore"),
    restart: () => server.restart(),
    getStarted: () => openWalkthrough(`${extension}#start`),
  };
}

function inEditor(run: (editor: vscode.TextEditor) => unknown): () => unknown {
  return () => {
    const editor = vscode.window.activeTextEditor;
    return editor ? run(editor) : vscode.window.showInformationMessage("Open a text first.");
  };
}

/** VS Code reads extensions' walkthroughs only once it has been asked for one, so the first call can miss. */
async function openWalkthrough(id: string): Promise<void> {
  await vscode.commands.executeCommand("workbench.action.openWalkthrough", id);
  await vscode.commands.executeCommand("workbench.action.openWalkthrough", id);
}

/** VS Code opens a walkthrough by itself only after an installation from its own window. */
async function welcome(state: vscode.Memento): Promise<void> {
  if (state.get(WELCOMED)) return;
  await state.update(WELCOMED, true);
  const message = "Watermark Lens highlights passages that carry a language model's watermark.";
  if (await vscode.window.showInformationMessage(message, "Get Started")) {
    await vscode.commands.executeCommand("watermarkLens.getStarted");
  }
}
