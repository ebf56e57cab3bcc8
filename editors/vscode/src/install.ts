// Which `jdrift` runs: the user's own if there is one, or else the bundled one, once they have installed it.

import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { ProgressLocation, window, workspace, type ExtensionContext, type LogOutputChannel } from "vscode";
import { BundledServer } from "./bundled";
import { plainText } from "./labels";
import { canRun, locate, type Located } from "./locate";

const MACHINE = { windows: process.platform === "win32", home: homedir(), searchPath: process.env.PATH ?? "", canRun };

let bundled: BundledServer | undefined;
let terminals: ExtensionContext["environmentVariableCollection"] | undefined;
let installing: Thenable<boolean> | undefined;

export function findBundledServer(context: ExtensionContext): void {
  // On Windows, torch's longest paths would not fit below the editor's own storage.
  const short = MACHINE.windows && process.env.LOCALAPPDATA && join(process.env.LOCALAPPDATA, "jdrift");
  bundled = new BundledServer(context.extensionPath, short || context.globalStorageUri.fsPath, MACHINE);
  terminals = context.environmentVariableCollection;
  offerToTerminals();
}

/** Messages name `jdrift` commands, so new terminals should find it. A user's own comes first. */
function offerToTerminals(): void {
  const program = bundled?.program();
  if (program) terminals?.append("PATH", delimiter + dirname(program));
}

export function namedProgram(): string {
  return (workspace.getConfiguration("jdrift").get<string | null>("server.path") ?? "").trim();
}

export function findProgram(): Located {
  const found = locate(namedProgram(), MACHINE);
  const own = "problem" in found && !namedProgram() && bundled?.program();
  return own ? { program: own } : found;
}

export function isBundled(program: string): boolean {
  return program === bundled?.program();
}

/** Resolves to whether it is now installed. */
export function installServer(log: LogOutputChannel, training: boolean): Thenable<boolean> {
  const shown = { location: ProgressLocation.Notification, title: "Installing the jdrift server", cancellable: true };
  installing ??= window.withProgress(shown, async (progress, cancel) => {
    const stop = new AbortController();
    cancel.onCancellationRequested(() => stop.abort());
    try {
      await bundled?.install(training ? ["cpu", "train"] : ["cpu"], (line) => {
        log.info(line);
        progress.report({ message: plainText(line.trim().slice(0, 80)) });
      }, stop.signal);
      offerToTerminals();
      return true;
    } catch (error) {
      const cause = plainText(error instanceof Error ? error.message : String(error));
      if (!stop.signal.aborted) void window.showErrorMessage(`The jdrift server was not installed: ${cause}`);
      return false;
    } finally {
      installing = undefined;
    }
  });
  return installing;
}
