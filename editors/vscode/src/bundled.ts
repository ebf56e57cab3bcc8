// The server that comes with the extension, in a Python environment of its own.
// Nothing here is found through, or run in, a workspace.

import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";
import { locate, type Machine } from "./locate";

const PYTHONS = ["python3", "python", "py", "python3.13", "python3.12", "python3.11"];
const IS_RECENT = "import sys; sys.exit(sys.version_info < (3, 11))";
const FINISHED = "installed";
const PREFIX = "env-";
const DAY_MS = 86_400_000;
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
    this.prefix = `${PREFIX}${createHash("sha256").update(fs.readFileSync(this.wheel)).digest("hex").slice(0, 8)}-`;
  }

  /** The newest, since installing again is how a broken one is mended. */
  program(): string | undefined {
    return this.environments()
      .filter((name) => name.startsWith(this.prefix) && this.age(name, FINISHED) !== undefined)
      .sort((a, b) => (this.age(a, FINISHED) ?? 0) - (this.age(b, FINISHED) ?? 0))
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
          if (error) reject(new Error(causeIn(`${output}\n${log}`) ?? error.message));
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
    // Another window may be installing just now.
    const isBusy = (name: string) => this.age(name, FINISHED) === undefined && (this.age(name) ?? 0) < DAY_MS;
    const outdated = this.environments().filter((name) => name !== basename(folder) && !isBusy(name));
    await Promise.all(outdated.map((name) => remove(join(this.storage, name))));
  }

  private async findPython(check: (program: string) => Promise<void>): Promise<string> {
    for (const name of PYTHONS) {
      const found = locate(name, this.machine);
      if ("program" in found && (await check(found.program).then(() => true, () => false))) return found.program;
    }
    throw new Error("it needs Python 3.11 or later on PATH. Install that, and restart VS Code");
  }

  private age(...names: string[]): number | undefined {
    const found = fs.statSync(join(this.storage, ...names), { throwIfNoEntry: false });
    return found && Date.now() - found.mtimeMs;
  }

  private environments(): string[] {
    return fs.existsSync(this.storage) ? fs.readdirSync(this.storage).filter((name) => name.startsWith(PREFIX)) : [];
  }

  private inside(folder: string, program: string): string {
    return this.machine.windows ? join(folder, "Scripts", `${program}.exe`) : join(folder, "bin", program);
  }
}

function causeIn(output: string): string | undefined {
  if (output.includes("ensurepip")) return "this Python cannot make environments. Install python3-venv";
  const lines = output.split("\n").map((line) => line.trim());
  return lines.findLast((line) => /^error/i.test(line)) ?? lines.findLast(Boolean);
}

/** Windows refuses while a program in it runs. The next install tries again. */
function remove(folder: string): Promise<void> {
  return fs.promises.rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => undefined);
}
