// The `jdrift train` commands. The running server serves what passes the gate by itself.

import { ProgressLocation, window, workspace } from "vscode";
import { reportJdrift } from "./program";
import type { Server } from "./server";

export const OWN_CODE = "Train on This Workspace";
export const PUBLIC_CODE = "Train on Public Code";

export async function trainAdapter({ phase }: Server): Promise<void> {
  const uri = window.activeTextEditor?.document.uri;
  const java = uri && phase.kind === "running" ? (await phase.connection.status(uri)).java : null;
  if (!uri || !java) {
    void window.showErrorMessage("Open a Java file whose level is known, and try again.");
    return;
  }
  const folder = workspace.getWorkspaceFolder(uri)?.uri.fsPath;
  const choices = folder ? [OWN_CODE, PUBLIC_CODE] : [PUBLIC_CODE];
  const choice = await window.showQuickPick(choices, { title: `Train an Adapter for Java ${java}` });
  if (choice) await trainLevel(java, choice === OWN_CODE ? folder : undefined);
}

/** Those of the open file's workspace folder. */
export async function trainLevels(): Promise<void> {
  const uri = window.activeTextEditor?.document.uri;
  const folder = (uri && workspace.getWorkspaceFolder(uri)) ?? workspace.workspaceFolders?.[0];
  if (folder) await train(["train", "levels", "--", folder.uri.fsPath], "Training adapters for this workspace's levels");
  else void window.showErrorMessage("Open a Java project's folder, and try again.");
}

export function trainLevel(java: number, folder: string | undefined): Promise<void> {
  const parameters = ["train", "adapter", `--java=${java}`, ...(folder ? ["--", folder] : [])];
  return train(parameters, `Training an adapter for Java ${java}`);
}

export function train(parameters: string[], title: string): Promise<void> {
  return reportJdrift(parameters, { location: ProgressLocation.Notification, title, cancellable: true });
}
