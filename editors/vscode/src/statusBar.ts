// Shows the server's status for the active Java file. It asks when something has happened, and never polls.

import { Disposable, languages, StatusBarAlignment, ThemeColor, window, workspace, type Uri } from "vscode";
import { PAUSED, problemLabel, STARTING, statusLabel, type Label } from "./labels";
import type { Pause } from "./pause";
import { JAVA_DOCUMENTS, type Status } from "./protocol";
import type { Server } from "./server";

export function showStatusBar(server: Server, pause: Pause, onStatus: (status: Status) => void): Disposable {
  const item = window.createStatusBarItem("status", StatusBarAlignment.Right, 100);
  item.name = "jdrift";
  item.command = "jdrift.showMenu";
  let latest = 0;

  async function refresh(): Promise<void> {
    const turn = ++latest;
    const document = window.activeTextEditor?.document;
    if (!document || !languages.match(JAVA_DOCUMENTS, document)) {
      item.hide();
      return;
    }
    const label = await currentLabel(server, pause, document.uri, onStatus);
    if (turn !== latest) return; // A late answer may be about another file.
    item.text = label.text;
    item.tooltip = label.tooltip;
    item.backgroundColor = label.severity && new ThemeColor(`statusBarItem.${label.severity}Background`);
    item.show();
  }

  void refresh();
  return Disposable.from(
    item,
    server.onDidChangePhase(refresh),
    server.onDidChangeStatus(refresh),
    pause.onDidChange(refresh),
    window.onDidChangeActiveTextEditor(refresh),
    workspace.onDidSaveTextDocument(refresh),
    // A change of language reopens the document and leaves the editor as it is.
    workspace.onDidOpenTextDocument((document) => document === window.activeTextEditor?.document && refresh()),
    window.onDidChangeWindowState((state) => state.focused && refresh()),
  );
}

async function currentLabel({ phase }: Server, pause: Pause, uri: Uri, onStatus: (status: Status) => void): Promise<Label> {
  switch (phase.kind) {
    case "starting":
      return STARTING;
    case "missing":
      return problemLabel("server not found", `${phase.problem}\nRun "jdrift: Install Server", or set jdrift.server.path.`);
    case "failed":
      return problemLabel("stopped", `${phase.problem}\nThe log may say why.`);
    case "running":
      if (pause.active) return PAUSED;
      try {
        const status = await phase.connection.status(uri);
        onStatus(status);
        return statusLabel(status);
      } catch (error) {
        return problemLabel("no status", String(error));
      }
  }
}
