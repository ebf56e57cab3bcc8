// Runs a `jdrift` command to its end.

import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { createInterface } from "node:readline";
import { commands, ProgressLocation, window, type ProgressOptions } from "vscode";
import { findProgram, isBundled } from "./install";
import { plainText } from "./labels";

const MAX_OUTPUT_BYTES = 100_000_000; // Hours of progress lines.
const NEEDS_TRAINING = "jdrift[train]";
const OFFER = "Training needs PyTorch, which can take several gigabytes. Install it?";

type Outcome = { output: string } | { problem: string };

/** Its output; or nothing, once the user has cancelled it or been told why it failed. */
export async function runJdrift(
  parameters: string[],
  shown?: ProgressOptions,
  variables: NodeJS.ProcessEnv = {},
): Promise<string | undefined> {
  const found = findProgram();
  const outcome = await window.withProgress(
    shown ?? { location: ProgressLocation.Window, title: "jdrift" },
    (progress, cancel) =>
      new Promise<Outcome | undefined>((resolve) => {
        if ("problem" in found) {
          resolve(found);
          return;
        }
        // Not in the project's folder, where a hub name could be taken for one of its own.
        const env = { ...process.env, ...variables, PYTHONUTF8: "1" };
        const options = { cwd: homedir(), env, maxBuffer: MAX_OUTPUT_BYTES };
        const child = execFile(found.program, parameters, options, (error, output, log) => {
          if (!error) resolve({ output });
          else if (cancel.isCancellationRequested) resolve(undefined);
          else resolve({ problem: log.trim().split("\n").at(-1) || error.message });
        });
        if (child.stderr) {
          createInterface(child.stderr).on("line", (line) => progress.report({ message: plainText(line) }));
        }
        cancel.onCancellationRequested(() => child.kill("SIGINT")); // Except on Windows, it then tidies up.
      }),
  );
  if (!outcome || "output" in outcome) return outcome?.output;
  // The user's own environment is theirs to change, and the message has the command for it.
  if (outcome.problem.includes(NEEDS_TRAINING) && "program" in found && isBundled(found.program)) {
    const accepted = await window.showInformationMessage(OFFER, "Install");
    if (accepted && (await commands.executeCommand("jdrift.installServer", true))) return runJdrift(parameters, shown);
  } else {
    void window.showErrorMessage(plainText(outcome.problem));
  }
  return undefined;
}

export async function reportJdrift(...command: Parameters<typeof runJdrift>): Promise<void> {
  const output = await runJdrift(...command);
  if (output) void window.showInformationMessage(plainText(output.trim()));
}
