"""What answers a case's questions: a completer in this process, or an editor's language server."""

import asyncio
import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from typing import Self

from jdrift.cancellation import never_cancelled
from jdrift.completion.keystrokes import Keystrokes
from jdrift.completion.request import TIME_BUDGET_MS, Choice, Request, Suggestion
from jdrift.errors import JdriftError
from jdrift.lsp.client import Editor
from jdrift_eval.bench.scratch import Question, Scratch

# A server's watcher needs a moment to see the files that the case has written.
_WATCHER_SECONDS = 0.6
_BEFORE_A_CASE_SECONDS = 2.0
_AFTER_A_LINE_SECONDS = 0.3


class Respondent(ABC):
    @abstractmethod
    def predict(self, asked: Question, automatic: bool) -> Choice: ...

    def arrive(self, asked: Question) -> None:  # noqa: B027
        """The user has moved the cursor here, and thinks before typing."""

    def end_line(self, asked: Question) -> None:  # noqa: B027
        """The user has finished a line, and is about to press Enter."""


@dataclass
class InProcess(Respondent):
    """Does in a pause what the server would do in the background."""

    keystrokes: Keystrokes
    complete: Callable[[Request], Suggestion]
    forget: Callable[[], None]
    scratch: Scratch
    hurried: bool = False
    _case: ExitStack = field(default_factory=ExitStack)

    def __post_init__(self) -> None:
        self.project = self.scratch.project  # it is built now, so that no request is timed with it

    @contextmanager
    def next_case(self) -> Iterator[Self]:
        with self._case:
            yield self

    def predict(self, asked: Question, automatic: bool) -> Choice:
        if not automatic:
            self.forget()
        return next(iter(self.complete(self.request(asked, automatic)).choices), Choice(""))

    def arrive(self, asked: Question) -> None:
        self._case.enter_context(self.scratch.with_unsaved(asked))
        self.end_line(asked)
        with suppress(JdriftError):  # a request here will report it
            for step in self.keystrokes.completer.prefill_steps(self.request(asked, True)):
                step(never_cancelled)

    def end_line(self, asked: Question) -> None:
        with suppress(JdriftError):
            self.keystrokes.warm(self.request(asked, True))

    def request(self, asked: Question, automatic: bool) -> Request:
        text, cursor = asked.before + asked.after, len(asked.before)
        seconds = TIME_BUDGET_MS / 1000 if self.hurried else math.inf
        return Request(text, cursor, automatic, asked.target, asked.path, self.project, seconds)


@dataclass
class FreshFile(Respondent):
    """Opens the file anew for each request, since a server need not take incremental changes."""

    editor: Editor
    loop: asyncio.Runner

    def predict(self, asked: Question, automatic: bool) -> Choice:
        return self.loop.run(self.editor.complete(asked.path, asked.before, asked.after, automatic))

    def arrive(self, asked: Question) -> None:
        for path, text in asked.unsaved:
            self.editor.open_tab(path, text)


@dataclass
class OpenFile(Respondent):
    """Keeps a case's file open in jdrift, and sends each key as a change, as an editor does."""

    editor: Editor
    loop: asyncio.Runner
    _last: Question | None = None

    @contextmanager
    def next_case(self) -> Iterator[Self]:
        self._close()  # only now is the last answer back on disk, where the server reads it
        self.editor.close_tabs()
        yield self

    def predict(self, asked: Question, automatic: bool) -> Choice:
        self._show(asked)
        return self.loop.run(self.editor.ask(automatic))

    def arrive(self, asked: Question) -> None:
        time.sleep(_WATCHER_SECONDS)
        for path, text in asked.unsaved:
            self.editor.open_tab(path, text)
        self._show(asked)
        self.editor.rest()
        self.loop.run(asyncio.sleep(_BEFORE_A_CASE_SECONDS))

    def end_line(self, asked: Question) -> None:
        self.loop.run(asyncio.sleep(_AFTER_A_LINE_SECONDS))

    def _show(self, asked: Question) -> None:
        last, self._last = self._last, asked
        if not last or last.path != asked.path:
            self.loop.run(self.editor.open(asked.path, asked.before, asked.after))
        elif asked != last:
            self.editor.change(asked.before, asked.after)

    def _close(self) -> None:
        if self._last:
            self.editor.close()
            self._last = None
