// What a click on the status bar offers.

import { commands, window } from "vscode";
import { openSettings } from "./settings";

export async function showMenu(paused: boolean): Promise<void> {
  const command = (name: string) => () => commands.executeCommand(name);
  const choice = await window.showQuickPick(
    [
      paused
        ? { label: "$(debug-start) Resume Suggestions", run: command("jdrift.resume") }
        : { label: "$(debug-pause) Pause Suggestions", run: command("jdrift.pause") },
      { label: "$(mortar-board) Train Adapter", run: command("jdrift.trainAdapter") },
      { label: "$(debug-restart) Restart Server", run: command("jdrift.restart") },
      { label: "$(output) Open Log", run: command("jdrift.openLog") },
      { label: "$(gear) Open Settings", run: () => openSettings("@ext:jdrift.jdrift") },
    ],
    { title: "jdrift" },
  );
  await choice?.run();
}
