"""Between the protocol's completion messages and the Completer's plain requests."""

from lsprotocol import types

from jdrift.completion.completer import Request
from jdrift.java.lexer import trailing_name
from jdrift.lsp.documents import Document


def inline_request(document: Document, params: types.InlineCompletionParams) -> Request:
    automatic = params.context.trigger_kind == types.InlineCompletionTriggerKind.Automatic
    selected = params.context.selected_completion_info
    if selected is None:
        return Request(document.text, document.offset(params.position), automatic)
    # The editor shows only what extends the entry selected in its list, so go on from that.
    offset = document.offset(selected.range.start) + len(selected.text)
    return Request(document.replace(selected.range, selected.text).text, offset, automatic)


def inline_item(text: str, params: types.InlineCompletionParams) -> types.InlineCompletionItem:
    if selected := params.context.selected_completion_info:
        return types.InlineCompletionItem(selected.text + text, range=selected.range)
    return types.InlineCompletionItem(text, range=types.Range(params.position, params.position))


def plain_request(document: Document, params: types.CompletionParams) -> Request:
    context = params.context
    automatic = context is not None and context.trigger_kind != types.CompletionTriggerKind.Invoked
    return Request(document.text, document.offset(params.position), automatic)


def plain_item(text: str, document: Document, cursor: types.Position) -> types.CompletionItem:
    """It replaces the word being typed, since clients filter their lists by that word."""
    before = document.text[: document.offset(cursor)]
    typed = trailing_name(before)
    start = types.Position(cursor.line, max(0, cursor.character - document.width(typed)))
    return types.CompletionItem(
        label=" ".join((typed + text).split()),
        kind=types.CompletionItemKind.Text,
        detail="jdrift",
        text_edit=types.TextEdit(types.Range(start, cursor), typed + text),
        insert_text_format=types.InsertTextFormat.PlainText,
        insert_text_mode=types.InsertTextMode.AsIs,
    )
