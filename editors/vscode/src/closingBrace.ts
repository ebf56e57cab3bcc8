// A suggestion in `{▮}` ends with a line break for the closing brace. A user who accepts only some of
// its words never gets that far, so the brace is moved down once they leave the suggestion.

import { Disposable, Range, window, workspace, type TextDocument, type TextDocumentContentChangeEvent } from "vscode";
import type { Middleware } from "vscode-languageclient";

const LINE_BREAK_AT_END = /\r?\n[ \t]*$/;

/** Suggestions that end with the brace's line break. */
interface Offer {
  document: TextDocument;
  /** Where the rest of a suggestion would be inserted. */
  offset: number;
  /** What is left of each suggestion. */
  rests: string[];
  lineBreak: string;
}

export class ClosingBrace {
  private offered: Offer | undefined;
  /** The offer of which a part is in the document. */
  private begun: Offer | undefined;

  /** Wraps another middleware, to see the suggestions that it lets through. */
  watching(inner: Middleware): Middleware {
    return {
      ...inner,
      provideInlineCompletionItems: async (document, position, context, token, next) => {
        const offset = document.offsetAt(position);
        const provide = inner.provideInlineCompletionItems;
        const answer = await (provide ? provide(document, position, context, token, next) : next(document, position, context, token));
        const texts = (Array.isArray(answer) ? answer : (answer?.items ?? [])).map((item) => item.insertText);
        const rests = texts.filter((text): text is string => typeof text === "string" && LINE_BREAK_AT_END.test(text));
        const lineBreak = LINE_BREAK_AT_END.exec(rests[0] ?? "")?.[0];
        if (lineBreak && !context.selectedCompletionInfo) this.offered = { document, offset, rests, lineBreak };
        return answer;
      },
    };
  }

  follow(): Disposable {
    return Disposable.from(
      workspace.onDidChangeTextDocument(({ document, contentChanges, reason }) => {
        const isUndoOrRedo = reason !== undefined;
        if (isUndoOrRedo) this.offered = this.begun = undefined;
        for (const change of contentChanges) this.edited(document, change);
      }),
      window.onDidChangeTextEditorSelection(() => void this.moveIfLeft()),
    );
  }

  private edited(document: TextDocument, change: TextDocumentContentChangeEvent): void {
    if (this.begun?.document === document) this.begun = advanced(this.begun, change);
    if (this.offered?.document === document) {
      const offer = advanced(this.offered, change);
      if (offer?.rests.length && offer.offset > this.offered.offset) this.begun = offer;
      this.offered = undefined;
    }
    if (this.begun?.rests.includes("")) this.begun = undefined;
  }

  private async moveIfLeft(): Promise<void> {
    const [begun, editor] = [this.begun, window.activeTextEditor];
    if (!begun || editor?.document !== begun.document) return;
    const end = begun.document.positionAt(begun.offset);
    if (begun.rests.length && editor.selection.active.isEqual(end)) return;
    const line = begun.document.lineAt(end);
    const brace = /^[ \t]*\}/.exec(line.text.slice(end.character))?.[0];
    const isAlone = line.firstNonWhitespaceCharacterIndex >= end.character;
    if (!brace) this.begun = undefined;
    if (!brace || isAlone) return;
    // Text that is inserted at the cursor would take the cursor along, but a replacement does not.
    const range = new Range(end, end.translate(0, brace.length));
    const undoStops = { undoStopBefore: false, undoStopAfter: false };
    // VS Code refuses the edit if the user has typed since, and the next key then tries again.
    // Otherwise the edit itself ends the offer, since it replaces the brace.
    await editor.edit((builder) => builder.replace(range, begun.lineBreak + brace), undoStops);
  }
}

/** The offer after an edit, without the suggestions that the edit departs from. */
function advanced(offer: Offer, { rangeOffset, rangeLength, text }: TextDocumentContentChangeEvent): Offer | undefined {
  if (rangeOffset > offer.offset) return offer;
  if (rangeOffset + rangeLength > offer.offset) return undefined;
  const goesOn = rangeOffset === offer.offset;
  const rests = offer.rests.filter((rest) => goesOn && rest.startsWith(text)).map((rest) => rest.slice(text.length));
  return { ...offer, offset: offer.offset + text.length - rangeLength, rests };
}
