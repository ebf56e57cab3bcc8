"""What one keystroke leaves for the next: the suggestion on show, and the prompt behind it."""

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from jdrift.cancellation import CheckCancelled, never_cancelled
from jdrift.completion.analysis import LINE_FINISHED, Silence, site_of
from jdrift.completion.completer import Completer
from jdrift.completion.filters.closing_brace import with_closing_line
from jdrift.completion.prefill import prefill_chunks
from jdrift.completion.request import Choice, Request, Suggestion
from jdrift.inference.interface import Model
from jdrift.inference.kv_chunks import Tokens
from jdrift.inference.router import Route
from jdrift.java.layout import line_ending, squeezed
from jdrift.java.lexer import (
    CLOSER_OF,
    ends_in_comment_or_literal,
    nesting,
    tokens,
    trailing_name,
    words,
)
from jdrift.models.prompt import Query
from jdrift.workspace.documents import Document


class Typed(NamedTuple):
    text: str
    closers: str
    """The brackets that the editor has closed behind the cursor."""


def document_of(request: Request) -> Document:
    """The request's document, or one with no log if it has none or its text was replaced."""
    document = request.document
    return document if document and document.text == request.text else Document(request.text)


def typed_since(earlier: Request, request: Request) -> Typed | None:
    """None unless all that has changed is text typed at the cursor."""
    if (earlier.path, earlier.target) != (request.path, request.target):
        return None
    inserted = document_of(request).inserted_since(document_of(earlier), earlier.offset)
    moved = request.offset - earlier.offset
    if not (inserted and 0 < moved <= len(inserted)):
        return None
    typed = Typed(inserted[:moved], inserted[moved:])
    return typed if typed.closers in ("", _closers_of(typed.text)) else None


def _closers_of(text: str) -> str:
    closers = ""
    for word in words(text):
        closers = CLOSER_OF[word] + closers if word in CLOSER_OF else closers.removeprefix(word)
    return closers


def _up_to_a_closer(text: str) -> str:
    depth = 0
    for token in tokens(text):
        if (depth := depth + nesting(token.text)) < 0:
            return text[: token.start]
    return text


def _line_break_for_brace(request: Request) -> str:
    """For `return 0;▮}`, where the user took a word of a suggestion and typed the rest."""
    if not request.text[request.offset :].lstrip(" \t").startswith("}"):
        return ""
    if isinstance(site := site_of(replace(request, automatic=False)), Silence):
        return ""
    return with_closing_line("", site).replace("\n", line_ending(request.text))


class KeptPrompt:
    """The last prompt that was built afresh. The next keys add to it instead of building one."""

    def __init__(self, model: Model | None) -> None:
        self.model = model
        self._kept: tuple[Request, Query] | None = None
        self._removals = 0

    def lend(self, request: Request) -> Request:
        if not (self.model and self._kept and request.automatic):
            return request
        if _removals_in(request) != self._removals:  # it may quote a file that is now ignored
            return request
        earlier, query = self._kept
        if not (typed := typed_since(earlier, request)):
            return request
        return replace(request, query=self.model.format.resumed(query, typed.text))

    def deferred(self, request: Request) -> tuple[Tokens, ...]:
        """The windows that the kept prompt lacks, if it is for this file."""
        if not self._kept or _removals_in(request) != self._removals:
            return ()
        earlier, query = self._kept
        return query.deferred if earlier.path == request.path else ()

    def keep(self, request: Request, query: Query | None) -> None:
        if query and not query.is_resumed:
            self._kept, self._removals = (request, query), _removals_in(request)


def _removals_in(request: Request) -> int:
    return request.project.removals if request.project else 0


class Keystrokes:
    """A Completer for an editor, whose requests follow on from each other."""

    def __init__(self, completer: Completer) -> None:
        self.completer = completer
        self._prompt = KeptPrompt(completer.model)
        self._shown: tuple[Request, Suggestion] | None = None

    def complete(
        self, request: Request, check_cancelled: CheckCancelled = never_cancelled
    ) -> Suggestion:
        if rest := self._rest_of_shown(request, self.completer.route(request.target, request.path)):
            return rest
        request, self._shown = self._prompt.lend(request), None
        suggestion = self.completer.complete(
            request, check_cancelled, partial(self._prompt.keep, request)
        )
        if suggestion.silence == LINE_FINISHED and (line_break := _line_break_for_brace(request)):
            suggestion = replace(suggestion, choices=(Choice(line_break),), silence=None)
        self._shown = request, suggestion
        return suggestion

    def warm(self, request: Request, check_cancelled: CheckCancelled = never_cancelled) -> None:
        """Prefills the prompt for this place, so that a request here starts from it."""
        completer = self.completer
        # The user has not asked, so a host may see no more than it does while they type.
        unasked = replace(request, automatic=True, seconds=math.inf)
        if completer.model and (query := completer.query(unasked)):
            self._prompt.keep(request, query)
            adapter = completer.route(request.target, request.path).adapter
            own = [one for one in query.prompt.split()[0] if one not in query.windows]
            prefill_chunks(completer.model, [*own, *query.windows], adapter, check_cancelled)
            completer.model.step(replace(query.prompt, adapter=adapter), check_cancelled)

    def prefill_deferred(
        self, request: Request, check_cancelled: CheckCancelled = never_cancelled
    ) -> None:
        """Prefills the windows that this request had no time for, so that later keys have them."""
        if model := self.completer.model:
            adapter = self.completer.route(request.target, request.path).adapter
            prefill_chunks(model, self._prompt.deferred(request), adapter, check_cancelled)

    def _rest_of_shown(self, request: Request, route: Route) -> Suggestion | None:
        """What is left of the suggestion on show, if the user is typing along it.

        A partial suggestion is worked out again between words, since it may grow.
        """
        if not (self._shown and request.automatic):
            return None
        earlier, shown = self._shown
        typed = typed_since(earlier, request)
        if not typed or shown.route != route or not shown.text.startswith(typed.text):
            return None
        is_partial = not any(
            one.is_whole and squeezed(one.choice.text) == squeezed(shown.text)
            for one in shown.options
        )
        is_partial &= not shown.text.rstrip().endswith((";", "}"))
        rest = shown.text.removeprefix(typed.text)
        if not rest or (is_partial and not trailing_name(typed.text)):
            return None
        if typed.closers:
            if ends_in_comment_or_literal(typed.text):
                return None
            rest = _up_to_a_closer(rest)
        needed = shown.choices[0].imports
        if typed.closers and needed:  # the rest may have been cut before a name
            names = words(request.text[: request.offset] + rest)
            needed = tuple(one for one in needed if one.rpartition(".")[2] in names)
        return replace(shown, choices=(Choice(rest, needed),) * bool(rest), options=(), seconds={})
