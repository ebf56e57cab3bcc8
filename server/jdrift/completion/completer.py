"""The one way to a suggestion, for the editor, the terminal and every measurement."""

from dataclasses import dataclass, replace
from pathlib import Path

from jdrift.completion.decoding import decode
from jdrift.completion.filters import polish
from jdrift.completion.review import Review
from jdrift.completion.search import Search
from jdrift.errors import JdriftError
from jdrift.java.guard import Guard
from jdrift.java.layout import line_ending, with_line_feeds
from jdrift.java.lexer import ends_in_prose, words
from jdrift.java.lifetime import Target
from jdrift.java.sites import Site, SiteKind, find_site
from jdrift.models.interface import Checkpoint, Model, never_cancelled

MAX_FILE_CHARACTERS = 1_000_000
_CLOSING_MARKS = frozenset({")", "]", "}", ";", ",", "{"})


class FileTooLarge(JdriftError):
    def __init__(self) -> None:
        super().__init__(f"the file is over the limit of {MAX_FILE_CHARACTERS:,} characters")


@dataclass(frozen=True)
class Request:
    text: str
    offset: int
    automatic: bool = False
    """Caused by typing, not asked for."""
    target: Target | None = None
    """Without one, nothing is vetoed."""
    path: Path | None = None


@dataclass(frozen=True)
class Suggestion:
    text: str
    """To insert at the cursor, in the file's line endings. It may be empty."""
    silence: str | None = None
    """Why it is empty."""
    site: SiteKind | None = None
    vetoes: tuple[str, ...] = ()
    """Why the level ruled out what the model would rather have written."""


class Completer:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.guard = Guard()

    def complete(self, request: Request, checkpoint: Checkpoint = never_cancelled) -> Suggestion:
        if len(request.text) > MAX_FILE_CHARACTERS:
            raise FileTooLarge
        before = with_line_feeds(request.text[: request.offset].removeprefix("\ufeff"))
        after = with_line_feeds(request.text[request.offset :])
        if ends_in_prose(before):
            return Suggestion("", "the cursor is in a comment or a literal")
        site = find_site(before, after)
        if request.automatic and (reason := _reason_to_wait(site)):
            return Suggestion("", reason, site.kind)

        # Editors trim blank lines, which leaves the cursor short of the indentation.
        padding = "" if site.line_before else site.indent
        site = replace(site, before=before + padding)
        review = Review(self.model, self.guard, site, request.target, request.path)
        text = decode(Search(self.model, site, checkpoint), review)
        text = polish(text, site, self.model.manifest)
        vetoes = tuple(veto.reason for veto in review.vetoes)
        if not text:
            return Suggestion("", (*vetoes, "the model has nothing to add")[0], site.kind, vetoes)
        text = (padding + text).replace("\n", line_ending(request.text))
        return Suggestion(text, None, site.kind, vetoes)


def _reason_to_wait(site: Site) -> str | None:
    if site.rest_of_line and site.rest_of_line[0] not in _CLOSING_MARKS:
        return "there is code after the cursor"
    if not site.line_before.strip() and site.rest_of_line:
        return "the cursor is in the indentation before code"
    if not site.statement and words(site.line_before)[-1:] in ([";"], ["}"]):
        return "the line is finished"
    return None
