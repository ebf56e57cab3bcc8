// Runs a `jdrift` command to its end.

import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { createInterface } from "node:readline";
import { ProgressLocation, window, type ProgressOptions } from "vscode";
import { findProgram } from "./install";
import { plainText } from "./labels";

const MAX_OUTPUT_BYTES = 100_000_000; // Hours of progress lines.

type Outcome = { output: string } | { problem: string };

/** Its output; or nothing, once the user has cancelled it or been told why it failed. */
export async function runJdrift(parameters: string[], shown?: ProgressOptions): Promise<string | undefined> {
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
        const options = { cwd: homedir(), env: { ...process.env, PYTHONUTF8: "1" }, maxBuffer: MAX_OUTPUT_BYTES };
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
  if (outcome && "problem" in outcome) void window.showErrorMessage(plainText(outcome.problem));
  return outcome && "output" in outcome ? outcome.output : undefined;
}

export async function reportJdrift(parameters: string[], shown?: ProgressOptions): Promise<void> {
  const output = await runJdrift(parameters, shown);
  if (output) void window.showInformationMessage(plainText(output.trim()));
}
