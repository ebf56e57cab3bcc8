// Tells the user, once, that completions have fallen behind, and offers the remedy.

import { window, type Memento } from "vscode";
import { plainText } from "./labels";
import { reportJdrift } from "./program";
import type { Drift, Remedy, Status } from "./protocol";
import { OWN_CODE, PUBLIC_CODE, train, trainLevel, trainLevels } from "./training";

const TOLD = "driftTold";
const BUTTONS: Record<Remedy, string[]> = {
  "train adapter": [OWN_CODE, PUBLIC_CODE],
  "train project": ["Train on This Project"],
  "built-in": ["Turn On Built-in Adapters"],
  rollback: ["Roll Back"],
};

export function advise(status: Status, memory: Memento): void {
  if (status.drift?.remedy) void announceDrift(status.drift, memory);
  // What is trained here would change nothing on a host.
  else if (status.adapter_problem && !status.host) void offerLevels(status, memory);
}

async function announceDrift(drift: Drift, memory: Memento): Promise<void> {
  const { remedy, command, java, workspace } = drift;
  if (!remedy || !command || !isNews(memory, workspace, java, drift.model, drift.adapter, drift.cause)) return;
  const choice = await window.showWarningMessage(plainText(drift.summary), ...BUTTONS[remedy]);
  if (!choice) return;
  if (remedy === "train adapter") await trainLevel(java, choice === OWN_CODE ? workspace : undefined);
  else if (remedy === "train project") await train(command, "Training an adapter for this project");
  else await reportJdrift(command);
}

async function offerLevels({ model, java }: Status, memory: Memento): Promise<void> {
  if (!isNews(memory, model)) return;
  const news = `This model has no adapter for Java ${java}. Train one for each level in this workspace? Each takes about ten minutes.`;
  if (await window.showInformationMessage(news, "Train Adapters")) await trainLevels();
}

function isNews(memory: Memento, ...facts: unknown[]): boolean {
  const key = JSON.stringify(facts);
  const told = memory.get<string[]>(TOLD, []);
  if (told.includes(key)) return false;
  void memory.update(TOLD, [...told, key]);
  return true;
}
