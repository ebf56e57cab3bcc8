"""The options at every key of a case. They are decoded once, and can be ranked many times."""

import random
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from pydantic import BaseModel

from jdrift.completion.completer import Completer
from jdrift.completion.keystrokes import KeptPrompt
from jdrift.completion.ranking import Ranker
from jdrift.completion.request import Option, Request
from jdrift.java.layout import squeezed
from jdrift.models.manifest import Tuning
from jdrift_eval.bench.results import Keys
from jdrift_eval.bench.scratch import Scratch
from jdrift_eval.typing.draft import TypedText
from jdrift_eval.typing.session import TypingSession
from jdrift_eval.typing.summary import total_of
from jdrift_eval.typing.typist import agreement, type_again
from jdrift_training.dataset.cases import MaskedCase

# Only a manual trigger shows how the unlikely fares.
SHARE_MANUAL = 0.02


class Recording(BaseModel, frozen=True):
    code: str
    start: int
    end: int
    """The part of the code that is typed."""
    automatic: dict[int, tuple[Option, ...]]
    manual: dict[int, tuple[Option, ...]]
    """Both are by cursor."""

    def requests(self) -> Iterator[list[tuple[Option, bool]]]:
        """Each request's options, and whether each is wholly right."""
        for cursor, options in (*self.automatic.items(), *self.manual.items()):
            yield [(one, agreement(self.code, cursor, one.choice.text).is_whole) for one in options]

    def replay(self, ranker: Ranker) -> Keys:
        """Types the case again with this ranker. A suggestion stays while it is typed along."""
        shown_at, shown = 0, ""

        def ask(cursor: int) -> str:
            nonlocal shown_at, shown
            typed = self.code[shown_at:cursor]
            rest = shown.removeprefix(typed) if shown.startswith(typed) else ""
            if not squeezed(rest):
                options = self.automatic.get(cursor, ())
                chosen = ranker.automatic(options, Tuning().least_confidence)
                rest = chosen[0].text if chosen else ""
            shown_at, shown = cursor, rest
            return rest

        part = range(self.start, self.end)
        return total_of(type_again(TypedText("", self.code, ""), ask, part).values())


def record(completer: Completer, scratch: Scratch, case: MaskedCase) -> Recording:
    """Takes no suggestion, so that it passes every cursor at which any ranker could be asked."""
    automatic: dict[int, tuple[Option, ...]] = {}
    manual: dict[int, tuple[Option, ...]] = {}
    chance, prompt, project = random.Random(case.id), KeptPrompt(completer.model), scratch.project

    def ask(cursor: int) -> str:
        asked = session.question_at(cursor)
        text, offset = asked.before + asked.after, len(asked.before)
        request = prompt.lend(Request(text, offset, True, asked.target, asked.path, project))
        on_query = partial(prompt.keep, request)
        automatic[cursor] = completer.complete(request, on_query=on_query).options
        if chance.random() < SHARE_MANUAL:
            manual[cursor] = completer.complete(replace(request, automatic=False)).options
        return ""

    with scratch.hiding(case) as question, scratch.with_unsaved(question):
        session = TypingSession(case, question)
        type_again(session.draft, ask, session.part)
    start, end = session.part.start, session.part.stop
    return Recording(code=case.method, start=start, end=end, automatic=automatic, manual=manual)
