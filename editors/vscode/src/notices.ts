// Pop-ups, for the two problems with the server that only the user can fix.

import { commands, window } from "vscode";
import { namedProgram } from "./install";
import type { Phase } from "./server";
import { openSettings } from "./settings";

const INSTALL = "Install";
const OFFER = "Install the one that comes with this extension? It takes about 600 MB.";

export async function announce(phase: Phase): Promise<void> {
  if (phase.kind === "missing") {
    const choice = namedProgram()
      ? await window.showErrorMessage(phase.problem, "Open Setting")
      : await window.showInformationMessage(`${phase.problem} ${OFFER}`, INSTALL, "Open Setting");
    if (choice === INSTALL) await commands.executeCommand("jdrift.installServer");
    else if (choice) await openSettings("jdrift.server.path");
  } else if (phase.kind === "failed") {
    const choice = await window.showErrorMessage(phase.problem, "Open Log", "Restart");
    if (choice) await commands.executeCommand(choice === "Restart" ? "jdrift.restart" : "jdrift.openLog");
  }
}
