// Tells the user, once, that completions have got worse, and offers the remedy.

import { ProgressLocation, window, workspace, type Memento } from "vscode";
import { rollBackHash } from "./adapters";
import { plainText } from "./labels";
import { reportJdrift } from "./program";
import type { Drift } from "./protocol";
import type { Server } from "./server";

const TOLD = "driftTold";
const OWN_CODE = "Train on This Workspace";
const PUBLIC_CODE = "Train on Public Code";

export async function announceDrift(drift: Drift, memory: Memento): Promise<void> {
  if (drift.verdict !== "drifting" && !drift.worse_adapter) return;
  const key = JSON.stringify([drift.workspace, drift.java, drift.model, drift.adapter, drift.worse_adapter]);
  const told = memory.get<string[]>(TOLD, []);
  if (told.includes(key)) return;
  void memory.update(TOLD, [...told, key]);

  if (drift.worse_adapter) {
    const news = `The adapter for Java ${drift.java} does worse on your code than what it replaced.`;
    const choice = await window.showWarningMessage(news, "Roll Back");
    if (choice) await rollBackHash(drift.worse_adapter, drift.java, drift.workspace);
  } else {
    const news = `Completions for Java ${drift.java} have got worse: ${plainText(drift.summary)} Train an adapter?`;
    const choice = await window.showWarningMessage(news, OWN_CODE, PUBLIC_CODE);
    if (choice) await train(drift.java, choice === OWN_CODE ? drift.workspace : undefined);
  }
}

/** From the command palette. */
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
  if (choice) await train(java, choice === OWN_CODE ? folder : undefined);
}

function train(java: number, folder: string | undefined): Promise<void> {
  return reportJdrift(["train", "adapter", `--java=${java}`, ...(folder ? ["--", folder] : [])], {
    location: ProgressLocation.Notification,
    title: `Training an adapter for Java ${java}`,
    cancellable: true,
  });
}
