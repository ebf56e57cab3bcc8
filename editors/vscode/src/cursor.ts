// Tells the server where the cursor has come to rest, so that it can read ahead of the first key.

import { Disposable, languages, window, workspace } from "vscode";
import type { Pause } from "./pause";
import { JAVA_DOCUMENTS } from "./protocol";
import type { Server } from "./server";

const REST_MS = 250;

export function followCursor(server: Server, pause: Pause): Disposable {
  let timer: NodeJS.Timeout | undefined;
  let edited = -Infinity;

  function tell(): void {
    const editor = window.activeTextEditor;
    if (server.phase.kind !== "running" || pause.active || !editor?.selection.isEmpty) return;
    if (!languages.match(JAVA_DOCUMENTS, editor.document)) return;
    // It fails only if the server has just stopped, which is reported already.
    server.phase.connection.cursorMoved(editor.document.uri, editor.selection.active).catch(() => undefined);
  }

  return Disposable.from(
    workspace.onDidChangeTextDocument(({ document }) => {
      if (document === window.activeTextEditor?.document) edited = Date.now();
    }),
    window.onDidChangeTextEditorSelection(() => {
      clearTimeout(timer);
      // Typing moves the cursor too, but brings a request of its own.
      if (Date.now() - edited > REST_MS) timer = setTimeout(tell, REST_MS);
    }),
    window.onDidChangeActiveTextEditor(() => {
      clearTimeout(timer);
      timer = setTimeout(tell, REST_MS);
    }),
    { dispose: () => clearTimeout(timer) },
  );
}
