// A throwaway code-server on the loopback interface, with the extension installed and a copy of an example project.

import assert from "node:assert/strict";
import { execFile, execFileSync, spawn, type ChildProcess } from "node:child_process";
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { canRun } from "../../src/locate";
import { writeJavaExtension } from "./javaExtension";
import { CONSTRAINTS, findTools, VSIX } from "./tools";
import { until } from "./until";

// These keep the editor offline and uncluttered. Suggestions are left at their defaults, as users have them.
const SETTINGS = {
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "extensions.ignoreRecommendations": true,
  "workbench.enableExperiments": false,
  "workbench.settings.enableNaturalLanguageSearch": false,
  "chat.disableAIFeatures": true,
  "git.enabled": false,
  "files.autoSave": "off",
  "editor.minimap.enabled": false,
  "editor.scrollBeyondLastLine": false,
  "files.exclude": { ".vscode": true },
  "security.workspace.trust.startupPrompt": "never",
  "security.workspace.trust.banner": "never",
  "workbench.colorTheme": "Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

export class CodeServer {
  private readonly root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "jdrift-")));
  readonly project: string;
  /** The editor has a terminal, so other users of the machine must not get in. */
  readonly password = randomUUID();
  private readonly data = join(this.root, "data");
  private child?: ChildProcess;

  constructor(example: string) {
    this.project = join(this.root, basename(example));
    fs.cpSync(example, this.project, { recursive: true });
  }

  /** Resolves to the editor's address. */
  async start(program: string): Promise<string> {
    write(join(this.data, "User/settings.json"), SETTINGS);
    const config = join(this.root, "config.yaml");
    write(config, { "bind-addr": "127.0.0.1:0", auth: "password", password: this.password });
    const folders = ["--config", config, "--user-data-dir", this.data, "--extensions-dir", join(this.root, "extensions")];
    const env = editorEnvironment();
    writeJavaExtension(join(this.root, "extensions/redhat.java-1.0.0"));
    await promisify(execFile)(program, [...folders, "--install-extension", VSIX], { env });

    const offline = ["--disable-telemetry", "--disable-update-check", "--disable-proxy"];
    // A process group of its own, so that stop reaches the extension host and the language server too.
    this.child = spawn(program, [...folders, ...offline], { env, detached: true });
    process.once("exit", () => this.stop());
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));
    let output = "";
    for (const stream of [this.child.stdout, this.child.stderr]) {
      stream?.on("data", (chunk: Buffer) => (output += chunk.toString()));
    }
    return until(() => /listening on (http:\/\/127\.0\.0\.1:\d+)\//.exec(output)?.[1] ?? assert.fail(output));
  }

  /** Replaces the machine's settings. */
  configure(settings: object): void {
    write(join(this.data, "Machine/settings.json"), { "jdrift.modelCheck": false, ...settings });
  }

  /** What the extension's Open Log command shows. */
  log(): string {
    const logs = join(this.data, "logs");
    return fs
      .readdirSync(logs, { recursive: true, encoding: "utf8" })
      .filter((file) => basename(file) === "jdrift.log")
      .map((file) => fs.readFileSync(join(logs, file), "utf8"))
      .join("");
  }

  stop(): void {
    try {
      if (this.child?.pid) process.kill(-this.child.pid, "SIGKILL");
    } catch {
      // It has already gone.
    }
    this.child = undefined;
    fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

export function write(file: string, value: object): void {
  fs.mkdirSync(dirname(file), { recursive: true });
  fs.writeFileSync(file, JSON.stringify(value));
}

/** The extension then installs its wheel alone, which spares a minute and a gigabyte. */
function borrowedDependencies(): NodeJS.ProcessEnv {
  const packages = "import sysconfig; print(sysconfig.get_path('purelib'), end='')";
  const python = join(dirname(findTools().jdrift), "python");
  return { PIP_NO_DEPS: "1", PYTHONPATH: execFileSync(python, ["-c", packages], { encoding: "utf8" }) };
}

function editorEnvironment(): NodeJS.ProcessEnv {
  // These would override the address and password, or hand the job to the editor whose terminal this is.
  const unwanted = /^(PORT|(HASHED_)?PASSWORD|CODE_SERVER_.*|VSCODE_.*|NODE_TEST_CONTEXT)$/;
  const path = (process.env.PATH ?? "").split(delimiter);
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !unwanted.test(name))),
    PATH: path.filter((folder) => !canRun(join(folder, "jdrift"))).join(delimiter), // Only the setting finds a server.
    ...(process.env.FULL_INSTALL ? { PIP_CONSTRAINT: CONSTRAINTS } : borrowedDependencies()),
    EXTENSIONS_GALLERY: "{}", // No marketplace.
    VSCODE_CLI: "1", // Keep this environment, rather than read a login shell's.
  };
}
