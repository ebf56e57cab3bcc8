"""The one function through which source text passes on its way to another machine."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from jdrift.completion.limits import require_small_file
from jdrift.completion.request import Request
from jdrift.errors import JdriftError
from jdrift.index.project_index import ProjectIndex
from jdrift.java.credentials import emptied, unnamed_literal
from jdrift.java.lexer import comments_and_literals, ends_in_comment_or_literal
from jdrift.workspace.exclusion import why_excluded

_AT_THE_CURSOR = "the cursor is in text that may be a credential"
# A string that is empty so far, or holds only whole, plain words, as a message does.
_BETWEEN_PLAIN_WORDS = re.compile(r'"(?:(?:[A-Za-z][a-z]*|\{\}|%[sd])[,:]? )*')


class Withheld(JdriftError):
    """The text must stay on this machine. The message says why."""


@dataclass
class Gate:
    is_paused: bool = False

    def require_open(self) -> None:
        if self.is_paused:
            raise Withheld("suggestions are paused")

    def clear(self, request: Request) -> Request:
        """Returns the request without its credentials, or raises Withheld.

        Only the request's own file needs this. What a prompt takes from other files comes from
        the index and the symbol table, which hold no ignored source and no credential.
        """
        self.require_open()
        if reason := why_local(request.path, request.project):
            raise Withheld(reason)
        assert request.path and request.project
        require_small_file(request.text)
        # The lexer ends lines only at LF. This replacement keeps every offset.
        text, cursor = request.text.replace("\r", "\n"), request.offset
        is_in_text = ends_in_comment_or_literal(text[:cursor])
        # Half a key matches no pattern, so a word that is being typed in a literal counts as one.
        if is_in_text and request.automatic and not _is_between_plain_words(text[:cursor]):
            raise Withheld(_AT_THE_CURSOR)
        found = request.project.credentials[request.path].find(text)
        if any(start < cursor < end + is_in_text for start, end in found):
            raise Withheld(_AT_THE_CURSOR)
        if not is_in_text and (unnamed := unnamed_literal(text, cursor)):
            found = sorted([*found, unnamed])
        above = [(start, end) for start, end in found if start < cursor]
        # A kept prompt has had this line's latest keys added to it, as they were typed.
        is_on_this_line = above and "\n" not in text[above[-1][1] : cursor]
        return replace(
            request,
            text=emptied(request.text, found),
            offset=len(emptied(request.text[:cursor], above)),
            query=None if is_on_this_line else request.query,
        )


def _is_between_plain_words(before: str) -> bool:
    *_, last = comments_and_literals(before)
    return bool(_BETWEEN_PLAIN_WORDS.fullmatch(last[0]))


def why_local(path: Path | None, project: ProjectIndex | None) -> str | None:
    """Says why no part of this file may be sent, if that is so."""
    reason = why_excluded(project.root, path) if path and project else "is outside the workspace"
    return reason and f"this file {reason}, so it is not sent to the host"
