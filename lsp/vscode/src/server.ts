import { homedir } from "node:os";

import * as vscode from "vscode";
import {
  type ExecuteCommandSignature,
  LanguageClient,
  RevealOutputChannelOn,
  State,
} from "vscode-languageclient/node";

import { findProgram } from "./program";
import { STATUS } from "./protocol";
import type { View } from "./view";

const SCHEMES = ["file", "untitled", "vscode-scm"];
/** A hover's links may run these, and nothing else. */
const LINKED = ["wmlens.disclose", "wmlens.dismiss"];
const STOPPED = "The language server stopped. Its log is in the Output panel, under Watermark Lens.";

function serverSettings(): object {
  const settings = vscode.workspace.getConfiguration("wmlens");
  const names = ["checkAsYouType", "debounceMs", "falseAlarm"];
  return { wmlens: Object.fromEntries(names.map((name) => [name, settings.get(name)])) };
}

/** The server's code actions suit editors that have no place for a page. This one has. */
function inThisWindow(command: string, given: unknown[], next: ExecuteCommandSignature): unknown {
  if (command === "wmlens.checkQuotations")
    return vscode.commands.executeCommand("watermarkLens.checkQuotations");
  if (command !== "wmlens.openReport") return next(command, given);
  return vscode.commands.executeCommand(`watermarkLens.${given[1] ? "openReport" : "openFileReport"}`);
}

class Client extends LanguageClient {
  protected override fillInitializeParams(
    params: Parameters<LanguageClient["fillInitializeParams"]>[0],
  ): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = { wmlensStatus: true };
  }
}

/** The life of `wmlens lsp`. */
export class Server {
  private client: Client | undefined;
  private starting: Promise<void> = Promise.resolve();

  constructor(
    private readonly view: View,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  get isRunning(): boolean {
    return this.client?.isRunning() ?? false;
  }

  restart(): Promise<void> {
    this.starting = this.starting.then(() => this.stop()).then(() => this.start());
    return this.starting;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error: unknown) => this.log.warn(String(error)));
  }

  async reconfigure(): Promise<void> {
    if (!this.client?.isRunning()) return;
    await this.client.sendNotification("workspace/didChangeConfiguration", { settings: serverSettings() });
  }

  /** Runs one of the server's commands on a document, with a range of it or with other files. */
  async run(
    command: string,
    document: vscode.TextDocument,
    more?: vscode.Range | vscode.Uri[],
  ): Promise<unknown> {
    await this.starting;
    if (!this.isRunning) await this.restart();
    if (!this.client?.isRunning()) return;
    if (!SCHEMES.includes(document.uri.scheme)) {
      void vscode.window.showInformationMessage("Copy this text into a new file to check it.");
      return;
    }
    const convert = this.client.code2ProtocolConverter;
    const rest = Array.isArray(more)
      ? more.map((uri) => convert.asUri(uri))
      : (convert.asRange(more) ?? null);
    const parameters = { command, arguments: [convert.asUri(document.uri), rest] };
    return this.client.sendRequest("workspace/executeCommand", parameters);
  }

  private async start(): Promise<void> {
    this.view.reset();
    try {
      this.client = this.clientFor(findProgram(vscode.workspace.getConfiguration("wmlens").get("path", "")));
      await this.client.start();
    } catch (error) {
      void this.explain(error instanceof Error ? error.message : String(error));
    }
  }

  private clientFor(command: string): Client {
    const client = new Client(
      "wmlens",
      "Watermark Lens",
      // Started in the workspace, Python or a version manager could load the workspace's files.
      { command, args: ["lsp"], options: { cwd: homedir() } },
      {
        documentSelector: SCHEMES.map((scheme) => ({ scheme })),
        initializationOptions: serverSettings,
        markdown: { isTrusted: { enabledCommands: LINKED } },
        middleware: { executeCommand: inThisWindow },
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
      },
    );
    client.onNotification(STATUS, (status) => this.view.update(status));
    client.onDidChangeState(({ newState }) => {
      void vscode.commands.executeCommand("setContext", "watermarkLens.running", newState === State.Running);
      if (newState !== State.Running) this.view.reset(newState === State.Starting ? undefined : STOPPED);
    });
    return client;
  }

  private async explain(failure: string): Promise<void> {
    this.view.reset(failure);
    const choices = {
      "How to Install": ["watermarkLens.getStarted"],
      "Open the Setting": ["workbench.action.openSettings", "wmlens.path"],
      "Try Again": ["watermarkLens.restart"],
    } as const;
    const titles = Object.keys(choices) as (keyof typeof choices)[];
    const choice = await vscode.window.showErrorMessage(failure, ...titles);
    if (!choice) return;
    const [command, ...parameters] = choices[choice];
    await vscode.commands.executeCommand(command, ...parameters);
  }
}
