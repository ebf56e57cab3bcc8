"""What one keystroke leaves for the next: the suggestion on show, and the prompt behind it."""

from dataclasses import dataclass, replace
from functools import partial

from jdrift.completion.completer import Choice, Completer, Request, Suggestion
from jdrift.models.adapters.router import Route
from jdrift.models.interface import Checkpoint, Model, never_cancelled
from jdrift.models.prompts import Query
from jdrift.models.resuming import resumed


def typed_since(earlier: Request, request: Request) -> str | None:
    """None unless all that has changed is text inserted at the cursor."""
    typed = request.text[earlier.offset : request.offset]
    is_same_place = (earlier.path, earlier.target) == (request.path, request.target)
    expected = earlier.text[: earlier.offset] + typed + earlier.text[earlier.offset :]
    is_insertion = request.offset >= earlier.offset and request.text == expected
    return typed if is_same_place and is_insertion else None


@dataclass
class KeptPrompt:
    """The last one that was built afresh."""

    model: Model | None
    _kept: tuple[Request, Query] | None = None

    def lend(self, request: Request) -> Request:
        if not (self.model and self._kept and request.automatic):
            return request
        earlier, query = self._kept
        if not (typed := typed_since(earlier, request)):
            return request
        return replace(
            request, query=resumed(self.model.manifest, self.model.vocabulary, query, typed)
        )

    def keep(self, request: Request, query: Query | None) -> None:
        if query and not request.query:
            self._kept = request, query


class Keystrokes:
    """A Completer for an editor, whose requests follow on from each other."""

    def __init__(self, completer: Completer) -> None:
        self.completer = completer
        self._prompt = KeptPrompt(completer.model)
        self._shown: tuple[Request, Suggestion] | None = None

    def complete(self, request: Request, checkpoint: Checkpoint = never_cancelled) -> Suggestion:
        if rest := self._rest_of_shown(request, self.completer.route(request.target, request.path)):
            return rest
        request, self._shown = self._prompt.lend(request), None
        suggestion = self.completer.complete(
            request, checkpoint, partial(self._prompt.keep, request)
        )
        self._shown = request, suggestion
        return suggestion

    def warm(self, request: Request, checkpoint: Checkpoint = never_cancelled) -> None:
        """Reads the prompt for this place, so that a request here starts from it."""
        completer = self.completer
        if completer.model and (query := completer.query(request)):
            self._prompt.keep(request, query)
            adapter = completer.route(request.target, request.path).adapter
            completer.model.read(replace(query.prompt, adapter=adapter), checkpoint)

    def _rest_of_shown(self, request: Request, route: Route) -> Suggestion | None:
        """Typing along a suggestion costs no inference."""
        if not (self._shown and request.automatic):
            return None
        earlier, shown = self._shown
        typed = typed_since(earlier, request)
        if not typed or shown.route != route or not shown.text.startswith(typed):
            return None
        rest = Choice(shown.text.removeprefix(typed), shown.choices[0].imports)
        return replace(shown, choices=(rest,), seconds={}) if rest.text else None
