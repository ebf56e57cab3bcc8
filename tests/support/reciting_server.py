"""A language server that gives the text and imports which a JSON file has for each trigger."""

import json
import sys
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer

server = LanguageServer("reciter", "1")


@server.feature(types.TEXT_DOCUMENT_INLINE_COMPLETION, types.InlineCompletionOptions())
def complete(params):
    is_manual = params.context.trigger_kind == types.InlineCompletionTriggerKind.Invoked
    text, *imports = json.loads(Path(sys.argv[1]).read_text())[
        "manual" if is_manual else "automatic"
    ]
    command = types.Command("", "jdrift.addImports", arguments=[params.text_document.uri, *imports])
    return [types.InlineCompletionItem(text, command=command)]


if __name__ == "__main__":
    server.start_io()
