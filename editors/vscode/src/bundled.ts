// The server that comes with the extension, in a Python environment of its own.
// Nothing here is found through, or run in, a workspace.

import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { locate, type Machine } from "./locate";

const PYTHONS = ["python3", "python", "py", "python3.13", "python3.12", "python3.11"];
const IS_RECENT = "import sys; sys.exit(sys.version_info < (3, 11))";
const FINISHED = "installed";
const PREFIX = "server-";
const MAX_OUTPUT_BYTES = 100_000_000;

export class BundledServer {
  private readonly wheel: string;
  /** Changes with the wheel, so that a new extension never talks to an old server. */
  private readonly prefix: string;

  constructor(
    extensionFolder: string,
    private readonly storage: string,
    private readonly machine: Machine,
  ) {
    const folder = join(extensionFolder, "server");
    this.wheel = join(folder, fs.readdirSync(folder).find((name) => name.endsWith(".whl")) ?? "");
    this.prefix = `${PREFIX}${createHash("sha256").update(fs.readFileSync(this.wheel)).digest("hex").slice(0, 12)}-`;
  }

  program(): string | undefined {
    return this.environments()
      .filter((name) => name.startsWith(this.prefix) && fs.existsSync(join(this.storage, name, FINISHED)))
      .map((name) => this.inside(join(this.storage, name), "jdrift"))
      .find(this.machine.canRun);
  }

  /** Each try has a folder of its own, so that two windows, or a crash, cannot spoil one. */
  async install(report: (line: string) => void, signal: AbortSignal): Promise<void> {
    fs.mkdirSync(this.storage, { recursive: true });
    const run = (program: string, ...args: string[]) =>
      new Promise<void>((resolve, reject) => {
        const options = { cwd: this.storage, signal, windowsHide: true, maxBuffer: MAX_OUTPUT_BYTES };
        const child = execFile(program, ["-I", ...args], options, (error, output, log) => {
          const lines = `${output}\n${log}`.split("\n").map((line) => line.trim());
          if (error) reject(new Error(lines.findLast((line) => /^error/i.test(line)) ?? lines.findLast(Boolean) ?? error.message));
          else resolve();
        });
        for (const stream of [child.stdout, child.stderr]) if (stream) createInterface(stream).on("line", report);
      });

    const python = await this.findPython((program) => run(program, "-c", IS_RECENT));
    const folder = fs.mkdtempSync(join(this.storage, this.prefix));
    try {
      await run(python, "-m", "venv", folder);
      await run(this.inside(folder, "python"), "-m", "pip", "install", "--no-input", "--no-compile", `${this.wheel}[cpu]`);
      fs.writeFileSync(join(folder, FINISHED), "");
    } catch (error) {
      await remove(folder);
      throw error;
    }
    const outdated = this.environments().filter((name) => !name.startsWith(this.prefix));
    await Promise.all(outdated.map((name) => remove(join(this.storage, name))));
  }

  private async findPython(check: (program: string) => Promise<void>): Promise<string> {
    for (const name of PYTHONS) {
      const found = locate(name, this.machine);
      if ("program" in found && (await check(found.program).then(() => true, () => false))) return found.program;
    }
    throw new Error("it needs Python 3.11 or later on PATH. Install that, and restart VS Code");
  }

  private environments(): string[] {
    return fs.existsSync(this.storage) ? fs.readdirSync(this.storage).filter((name) => name.startsWith(PREFIX)) : [];
  }

  private inside(folder: string, program: string): string {
    return this.machine.windows ? join(folder, "Scripts", `${program}.exe`) : join(folder, "bin", program);
  }
}

/** Windows refuses while a program in it runs. The next install tries again. */
function remove(folder: string): Promise<void> {
  return fs.promises.rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => undefined);
}
