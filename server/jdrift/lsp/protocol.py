"""Replaces the parts of pygls's protocol that jdrift cannot use as they are."""

from collections.abc import Callable
from functools import reduce
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.protocol import LanguageServerProtocol, lsp_method

from jdrift.lsp.lifetime import exit_now
from jdrift.lsp.positions import ClientDocument
from jdrift.workspace.documents import Document


class Protocol(LanguageServerProtocol):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.documents: dict[str, ClientDocument] = {}
        self.on_edit: Callable[[str, Document | None], None] = lambda uri, document: None
        """Called with each version of a document, and with None when it is closed."""
        self.on_open: Callable[[str, str], None] = lambda uri, text: None

    def structure_message(self, data: dict[str, Any]) -> Any:
        """pygls would leave a malformed request unanswered."""
        try:
            return super().structure_message(data)
        except JsonRpcException:
            if "id" in data and "method" in data:
                problem = f"the parameters of {data['method']} are not as the protocol has them"
                refusal = types.ResponseError(types.ErrorCodes.InvalidParams, problem)
                self._send_response(data["id"], error=refusal)
            raise

    @lsp_method(types.TEXT_DOCUMENT_DID_OPEN)
    def lsp_text_document__did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        encoding = types.PositionEncodingKind(self.workspace.position_encoding).value
        uri = params.text_document.uri
        self.documents[uri] = opened = ClientDocument.opened(params.text_document.text, encoding)
        self.on_edit(uri, opened.document)
        self.on_open(uri, opened.text)

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        uri = params.text_document.uri
        if old := self.documents.get(uri):
            self.documents[uri] = new = reduce(ClientDocument.apply, params.content_changes, old)
            self.on_edit(uri, new.document)

    @lsp_method(types.TEXT_DOCUMENT_DID_CLOSE)
    def lsp_text_document__did_close(self, params: types.DidCloseTextDocumentParams) -> None:
        self.documents.pop(params.text_document.uri, None)
        self.on_edit(params.text_document.uri, None)

    @lsp_method(types.EXIT)
    def lsp_exit(self, *args: Any) -> None:  # type: ignore[override]
        exit_now(0 if self._shutdown else 1)
