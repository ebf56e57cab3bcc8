// Pop-ups, for the two problems with the server that only the user can mend.

import { commands, window } from "vscode";
import type { Phase } from "./server";
import { openSettings } from "./settings";

const PROGRAM = process.platform === "win32" ? ".venv\\Scripts\\jdrift.exe" : ".venv/bin/jdrift";

export const HOW_TO_INSTALL =
  'In a clone of jdrift, run: pip install ".[cpu]". ' +
  `Then set jdrift.server.path to the full path of the program it installs, such as the clone's ${PROGRAM}.`;

export async function announce(phase: Phase): Promise<void> {
  if (phase.kind === "missing") {
    if (await window.showErrorMessage(`${phase.problem} ${HOW_TO_INSTALL}`, "Open Setting")) {
      await openSettings("jdrift.server.path");
    }
  } else if (phase.kind === "failed") {
    const choice = await window.showErrorMessage(phase.problem, "Open Log", "Restart");
    if (choice) await commands.executeCommand(choice === "Restart" ? "jdrift.restart" : "jdrift.openLog");
  }
}
