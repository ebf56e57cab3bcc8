// The server's only edits are a suggestion's imports. They join its undo step, so that one undo takes back both.

import { CancellationTokenSource, Position, window, type TextEditorEdit } from "vscode";
import type { Middleware, TextEdit } from "vscode-languageclient";

function insert(builder: TextEditorEdit, edits: TextEdit[]): void {
  for (const { range, newText } of edits) builder.insert(new Position(range.start.line, range.start.character), newText);
}

export const importMiddleware: Middleware = {
  workspace: {
    async handleApplyEdit(params, next) {
      const editor = window.activeTextEditor;
      const edits = editor && params.edit.changes?.[editor.document.uri.toString()];
      const applied = edits && (await editor.edit((builder) => insert(builder, edits), { undoStopBefore: false, undoStopAfter: true }));
      // VS Code refuses if the user has typed since.
      return applied ? { applied } : next(params, new CancellationTokenSource().token);
    },
  },
};
