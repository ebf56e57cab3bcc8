"""Between the protocol's completion messages and the Completer's plain requests."""

from collections.abc import Sequence

from lsprotocol import types

from jdrift.completion.request import Choice, Request
from jdrift.java.lexer import trailing_name
from jdrift.lsp.imports import import_command, text_edits
from jdrift.lsp.positions import ClientDocument


def _request(document: ClientDocument, offset: int, automatic: bool) -> Request:
    return Request(document.text, offset, automatic, document=document.document)


def inline_request(document: ClientDocument, params: types.InlineCompletionParams) -> Request:
    automatic = params.context.trigger_kind == types.InlineCompletionTriggerKind.Automatic
    selected = params.context.selected_completion_info
    if selected is None:
        return _request(document, document.offset(params.position), automatic)
    # The editor shows only what extends the entry selected in its list, so go on from that.
    offset = document.offset(selected.range.start) + len(selected.text)
    return _request(document.replace(selected.range, selected.text), offset, automatic)


def inline_item(choice: Choice, params: types.InlineCompletionParams) -> types.InlineCompletionItem:
    selected = params.context.selected_completion_info
    return types.InlineCompletionItem(
        (selected.text if selected else "") + choice.text,
        range=selected.range if selected else types.Range(params.position, params.position),
        command=import_command(params.text_document.uri, choice.imports),
    )


def plain_request(document: ClientDocument, params: types.CompletionParams) -> Request:
    context = params.context
    automatic = context is not None and context.trigger_kind != types.CompletionTriggerKind.Invoked
    return _request(document, document.offset(params.position), automatic)


def plain_items(
    choices: Sequence[Choice], document: ClientDocument, cursor: types.Position
) -> list[types.CompletionItem]:
    """The items replace the word being typed, since clients filter their lists by that word."""
    typed = trailing_name(document.text[: document.offset(cursor)])
    start = types.Position(cursor.line, max(0, cursor.character - document.width(typed)))
    return [
        types.CompletionItem(
            label=" ".join((typed + choice.text).split()),
            kind=types.CompletionItemKind.Text,
            detail="jdrift",
            sort_text=str(rank),
            text_edit=types.TextEdit(types.Range(start, cursor), typed + choice.text),
            additional_text_edits=text_edits(document, choice.imports) or None,
            insert_text_format=types.InsertTextFormat.PlainText,
            insert_text_mode=types.InsertTextMode.AsIs,
        )
        for rank, choice in enumerate(choices)
    ]
