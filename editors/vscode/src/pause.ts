// While paused, the server sends and scores nothing. Its model stays loaded, so resuming is instant.

import { commands, EventEmitter } from "vscode";
import type { Middleware } from "vscode-languageclient";

export class Pause {
  active = false;

  private readonly changed = new EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  readonly middleware: Middleware = {
    provideInlineCompletionItems: (document, position, context, token, next) =>
      this.active ? null : next(document, position, context, token),
  };

  async set(active: boolean): Promise<void> {
    this.active = active;
    this.changed.fire();
    await commands.executeCommand("setContext", "jdrift.paused", active);
    if (active) await commands.executeCommand("editor.action.inlineSuggest.hide");
  }
}
