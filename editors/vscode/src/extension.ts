import { commands, window, workspace, type ExtensionContext } from "vscode";
import { installAdapter, listAdapters, removeAdapter, rollBackAdapter } from "./adapters";
import { followClasspath } from "./classpath";
import { ClosingBrace } from "./closingBrace";
import { followCursor } from "./cursor";
import { advise } from "./drift";
import { connectToHost, disconnectFromHost } from "./host";
import { importMiddleware } from "./imports";
import { findBundledServer, installServer } from "./install";
import { showMenu } from "./menu";
import { announce } from "./notices";
import { Pause } from "./pause";
import { Server } from "./server";
import { showStatusBar } from "./statusBar";
import { trainAdapter, trainLevels } from "./training";

const SERVER_SETTINGS = ["jdrift.server.path", "jdrift.device", "jdrift.modelCheck", "jdrift.monitoring", "jdrift.timeBudgetMs"];

let running: Server | undefined;

export function activate(context: ExtensionContext): void {
  const log = window.createOutputChannel("jdrift", { log: true });
  findBundledServer(context);
  const pause = new Pause();
  const closingBrace = new ClosingBrace();
  const server = new Server(log, { ...closingBrace.watching(pause.middleware), ...importMiddleware }, pause);
  running = server;

  context.subscriptions.push(
    log,
    showStatusBar(server, pause, (status) => advise(status, context.globalState)),
    followClasspath(server),
    closingBrace.follow(),
    followCursor(server, pause),
    server.onDidChangePhase(announce),
    commands.registerCommand("jdrift.restart", () => server.restart()),
    commands.registerCommand("jdrift.installServer", async (training?: unknown) => {
      const installed = await installServer(log, training === true);
      if (installed) await server.restart();
      return installed;
    }),
    commands.registerCommand("jdrift.pause", () => pause.set(true)),
    commands.registerCommand("jdrift.resume", () => pause.set(false)),
    commands.registerCommand("jdrift.openLog", () => log.show(true)),
    commands.registerCommand("jdrift.installAdapter", installAdapter),
    commands.registerCommand("jdrift.listAdapters", listAdapters),
    commands.registerCommand("jdrift.rollBackAdapter", rollBackAdapter),
    commands.registerCommand("jdrift.removeAdapter", removeAdapter),
    commands.registerCommand("jdrift.trainAdapter", () => trainAdapter(server)),
    commands.registerCommand("jdrift.trainLevels", trainLevels),
    commands.registerCommand("jdrift.connectToHost", connectToHost),
    commands.registerCommand("jdrift.disconnectFromHost", disconnectFromHost),
    commands.registerCommand("jdrift.showMenu", () => showMenu(pause.active)),
    workspace.onDidChangeConfiguration((change) => {
      if (SERVER_SETTINGS.some((name) => change.affectsConfiguration(name))) void server.restart();
    }),
  );
  void server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
