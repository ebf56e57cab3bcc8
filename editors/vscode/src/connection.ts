// One run of the server: its process, and the language client that talks to it.

import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { dirname } from "node:path";
import { createInterface } from "node:readline";
import type { LogOutputChannel, Position, Uri } from "vscode";
import { CloseAction, ErrorAction, LanguageClient, type Middleware } from "vscode-languageclient/node";
import { CLASSPATH, CURSOR_MOVED, JAVA_DOCUMENTS, PAUSE, STATUS_CHANGED, STATUS_REQUEST, type Status } from "./protocol";

const GRACE_MS = 2000;

export interface Settings {
  device: string;
  modelCheck: boolean;
  monitoring: string;
  paused: boolean;
  timeBudgetMs: number;
}

export interface Hooks {
  log: LogOutputChannel;
  middleware: Middleware;
  statusChanged: () => void;
}

/** Logs failures without a pop-up, which would otherwise come with every keystroke. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

export class Connection {
  /** Says how the process ended, once it has. */
  readonly ended: Promise<string>;
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly client: LanguageClient;

  constructor(program: string, { device, monitoring, ...options }: Settings, { log, middleware, statusChanged }: Hooks) {
    const args = ["serve", "--stdio", "--device", device];
    log.info(`Starting ${program} ${args.join(" ")}`);
    // Spawned here because the client cannot stop a server that hangs while starting.
    // Not in the workspace, because Python and its version managers load things from the working folder.
    const child = spawn(program, args, { cwd: dirname(program), windowsHide: true });
    this.child = child;
    this.ended = new Promise((resolve) => {
      child.on("error", (error) => resolve(`could not be run (${error.message})`));
      child.on("exit", (code, signal) => resolve(signal ? `was ended by ${signal}` : `exited with code ${code ?? 0}`));
    });
    createInterface(child.stderr).on("line", (line) => log.info(line));

    const streams = { reader: child.stdout, writer: child.stdin };
    this.client = new QuietClient("jdrift", "jdrift", () => Promise.resolve(streams), {
      documentSelector: JAVA_DOCUMENTS,
      initializationOptions: { monitoring: monitoring !== "off", shadowScoring: monitoring === "on", ...options },
      outputChannel: log,
      middleware,
      // Whether to start again is Server's decision.
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue, handled: true }),
        closed: () => ({ action: CloseAction.DoNotRestart, handled: true, message: "The connection closed." }),
      },
    });
    this.client.onNotification(STATUS_CHANGED, statusChanged);
  }

  /** Resolves to whether the server answered `initialize`. The client logs why not. */
  async start(): Promise<boolean> {
    const started = this.client.start().then(
      () => true,
      () => false,
    );
    return Promise.race([started, this.ended.then(() => false)]);
  }

  status(uri: Uri): Promise<Status> {
    return this.client.sendRequest(STATUS_REQUEST, { uri: this.client.code2ProtocolConverter.asUri(uri) });
  }

  cursorMoved(uri: Uri, position: Position): Promise<void> {
    const converter = this.client.code2ProtocolConverter;
    return this.client.sendNotification(CURSOR_MOVED, { uri: converter.asUri(uri), position: converter.asPosition(position) });
  }

  pause(paused: boolean): Promise<void> {
    return this.client.sendNotification(PAUSE, { paused });
  }

  classpath(project: Uri, main: string[], test: string[]): Promise<void> {
    return this.client.sendNotification(CLASSPATH, { uri: this.client.code2ProtocolConverter.asUri(project), main, test });
  }

  /** Resolves when the process is gone, so that two models are never in memory at once. */
  async stop(): Promise<void> {
    await this.client.dispose(GRACE_MS).catch(() => undefined); // It rejects if the server never started, or hangs.
    this.child.stdin.end();
    const deadline = setTimeout(() => this.child.kill("SIGKILL"), GRACE_MS);
    await this.ended;
    clearTimeout(deadline);
  }
}
