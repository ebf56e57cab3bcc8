// The server that comes with the extension, in a Python environment of its own.
// Nothing here is found through, or run in, a workspace.

import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";
import { locate, type Machine } from "./locate";

const VERSIONS = ["3.14", "3.13", "3.12", "3.11"];
/** A program, and the version to ask it for if it is Windows' launcher. */
type Python = [string, ...string[]];
const PYTHONS: Python[] = [
  ["python3"],
  ["python"],
  ...VERSIONS.map((version): Python => [`python${version}`]),
  ...VERSIONS.map((version): Python => ["py", `-${version}`]),
];
/** How platforms.py begins to say what is missing. */
const UNSUPPORTED = "unsupported: ";
const FINISHED = "installed";
const PREFIX = "env-";
const DAY_MS = 86_400_000;
const MAX_OUTPUT_BYTES = 100_000_000;

export class BundledServer {
  private readonly wheel: string;
  private readonly platforms: string;
  /** Changes with the wheel, so that a new extension never talks to an old server. */
  private readonly prefix: string;

  constructor(
    extensionFolder: string,
    private readonly storage: string,
    private readonly machine: Machine,
  ) {
    const folder = join(extensionFolder, "server");
    this.wheel = join(folder, fs.readdirSync(folder).find((name) => name.endsWith(".whl")) ?? "");
    this.platforms = join(folder, "platforms.py");
    this.prefix = `${PREFIX}${createHash("sha256").update(fs.readFileSync(this.wheel)).digest("hex").slice(0, 8)}-`;
  }

  /** The newest, since installing again is how a broken one is fixed. */
  program(): string | undefined {
    return this.environments()
      .filter((name) => name.startsWith(this.prefix) && this.age(name, FINISHED) !== undefined)
      .sort((a, b) => (this.age(a, FINISHED) ?? 0) - (this.age(b, FINISHED) ?? 0))
      .map((name) => this.inside(join(this.storage, name), "jdrift"))
      .find(this.machine.canRun);
  }

  /** Each try has a folder of its own, so that two windows, or a crash, cannot spoil one. */
  async install(extras: string[], report: (line: string) => void, signal: AbortSignal): Promise<void> {
    fs.mkdirSync(this.storage, { recursive: true });
    const run = ([program, ...version]: Python, ...args: string[]) =>
      new Promise<void>((resolve, reject) => {
        const options = { cwd: this.storage, signal, windowsHide: true, maxBuffer: MAX_OUTPUT_BYTES };
        const child = execFile(program, [...version, "-I", ...args], options, (error, output, log) => {
          if (error) reject(new Error(causeIn(`${output}\n${log}`) ?? error.message));
          else resolve();
        });
        for (const stream of [child.stdout, child.stderr]) if (stream) createInterface(stream).on("line", report);
      });

    const python = await this.findPython((one) => run(one, this.platforms, ...extras));
    const folder = fs.mkdtempSync(join(this.storage, this.prefix));
    try {
      await run(python, "-m", "venv", folder);
      const wanted = `${this.wheel}[${extras.join(",")}]`;
      await run([this.inside(folder, "python")], "-m", "pip", "install", "--no-input", "--no-compile", wanted);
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

  /** The first that has wheels. Failing that, it says what the first that ran is missing. */
  private async findPython(check: (python: Python) => Promise<void>): Promise<Python> {
    let missing: string | undefined;
    for (const [name, ...version] of PYTHONS) {
      const found = locate(name, this.machine);
      if (!("program" in found)) continue;
      try {
        await check([found.program, ...version]);
        return [found.program, ...version];
      } catch (error) {
        missing ??= String(error).split(UNSUPPORTED)[1];
      }
    }
    throw new Error(missing ?? "it needs a Python from 3.11 to 3.14 on PATH. Install one, and restart VS Code");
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
