// Keeps one server running: finds it, starts it, and starts it again after a crash.

import { EventEmitter, workspace, type LogOutputChannel } from "vscode";
import type { Middleware } from "vscode-languageclient";
import { Connection } from "./connection";
import { findProgram } from "./install";
import type { Pause } from "./pause";

const MAX_CRASHES = 3;
const CRASH_WINDOW_MS = 3 * 60_000;

export type Phase =
  | { kind: "starting" }
  | { kind: "running"; connection: Connection }
  | { kind: "missing" | "failed"; problem: string };

export class Server {
  phase: Phase = { kind: "starting" };

  private readonly phaseChanged = new EventEmitter<Phase>();
  private readonly statusChanged = new EventEmitter<void>();
  readonly onDidChangePhase = this.phaseChanged.event;
  readonly onDidChangeStatus = this.statusChanged.event;

  private connection?: Connection;
  private stopped: Promise<unknown> = Promise.resolve();
  /** Counts stops, so that a start which was overtaken by a later one knows to give way. */
  private generation = 0;
  private crashes: number[] = [];

  constructor(
    private readonly log: LogOutputChannel,
    private readonly middleware: Middleware,
    private readonly pause: Pause,
  ) {
    pause.onDidChange(() => this.sendPause());
  }

  restart(): Promise<void> {
    this.crashes = [];
    return this.replace();
  }

  async stop(): Promise<void> {
    this.generation++;
    this.stopped = Promise.all([this.stopped, this.connection?.stop()]);
    this.connection = undefined;
    await this.stopped;
  }

  private async replace(): Promise<void> {
    const stopped = this.stop();
    const generation = this.generation;
    this.enter({ kind: "starting" });
    await stopped;
    if (generation !== this.generation) return;
    try {
      await this.start();
    } catch (error) {
      // spawn throws for some faults, such as a program built for another system.
      this.enter({ kind: "failed", problem: `The jdrift server could not be run (${String(error)}).` });
    }
  }

  private async start(): Promise<void> {
    const settings = workspace.getConfiguration("jdrift");
    const found = findProgram();
    if ("problem" in found) {
      this.enter({ kind: "missing", problem: found.problem });
      return;
    }

    const chosen = {
      device: settings.get("device", "auto"),
      modelCheck: settings.get("modelCheck", true),
      monitoring: settings.get("monitoring", "on"),
      paused: this.pause.active,
      timeBudgetMs: settings.get("timeBudgetMs", 200),
    };
    const connection = new Connection(found.program, chosen, {
      log: this.log,
      middleware: this.middleware,
      statusChanged: () => this.statusChanged.fire(),
    });
    this.connection = connection;
    const started = await connection.start();
    if (connection !== this.connection) return;
    if (started) this.enter({ kind: "running", connection });
    else await connection.stop();
    if (chosen.paused !== this.pause.active) this.sendPause();
    void connection.ended.then((how) => {
      if (connection === this.connection) this.recover(how, started);
    });
  }

  private sendPause(): void {
    // It fails only if the server has just stopped, and the next one starts in the right state.
    if (this.phase.kind === "running") this.phase.connection.pause(this.pause.active).catch(() => undefined);
  }

  private recover(how: string, hadStarted: boolean): void {
    const now = Date.now();
    this.crashes = [...this.crashes.filter((time) => now - time < CRASH_WINDOW_MS), now];
    if (!hadStarted) {
      this.enter({ kind: "failed", problem: `The jdrift server did not start: it ${how}.` });
    } else if (this.crashes.length >= MAX_CRASHES) {
      this.enter({ kind: "failed", problem: `The jdrift server keeps crashing: it ${how}.` });
    } else {
      this.log.warn(`The server ${how}. Starting it again.`);
      void this.replace();
    }
  }

  private enter(phase: Phase): void {
    if ("problem" in phase) this.log.error(phase.problem);
    this.phase = phase;
    this.phaseChanged.fire(phase);
  }
}
