"""What the project's Javadoc says elsewhere of a parameter, a result or an exception."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from jdrift.completion.analysis import Analysis
from jdrift.java.comments import Comment
from jdrift.java.credentials import credentials_in, holds_credential
from jdrift.java.javadoc import tags_in
from jdrift.java.lexer import comments_and_literals
from jdrift.java.redaction import FileSecrets

_FILES_FOR_A_WORD = 12
_DECLARED_NAME = re.compile(r"(?:\s*@\w+(?:\([^()]*\))?)*+[^(){};=]*?([\w$]+)\s*\(")
_MAY_BE_A_VALUE = re.compile(r"""[\d"'`]|\{@code""")


class TagDescription(NamedTuple):
    text: str
    member: str
    """The name of the method or constructor that it documents."""
    file: "DocumentedFile"


class DocumentedFile:
    def __init__(self, text: str, is_own: bool = False, is_a_supertype: bool = False) -> None:
        self._text, self.is_own, self.is_a_supertype = text, is_own, is_a_supertype

    def descriptions(self, head: str) -> Iterator[TagDescription]:
        word = head.split()[-1]
        for comment in self._comments if word in self._text else ():
            for tag in tags_in(comment[0]) if word in comment[0] else ():
                if tag.head == head and tag.description:
                    declared = _DECLARED_NAME.match(self._text, comment.end(), comment.end() + 500)
                    yield TagDescription(tag.description, declared[1] if declared else "", self)

    @cached_property
    def secrets(self) -> FileSecrets:
        return FileSecrets(self._text, list(credentials_in(self._text)))

    @cached_property
    def _comments(self) -> list[re.Match[str]]:
        found = comments_and_literals(self._text) if "* @" in self._text else ()
        return [one for one in found if one[0].startswith("/**")]


class ProjectJavadoc:
    """Serves one request. It reads only files of the index, which holds none that is ignored."""

    def __init__(self, analysis: Analysis, javadoc: Comment) -> None:
        self._analysis = analysis
        above = analysis.site.before.removesuffix(javadoc.above)
        self._own = DocumentedFile(above + javadoc.code_below, is_own=True)
        self._files: dict[Path, DocumentedFile] = {}

    def descriptions(self, head: str, member: str) -> list[TagDescription]:
        """Those of this file first, then those of its supertypes, then the nearest others."""
        others, supertypes = self._analysis.view.others, set(self._analysis.site.header)
        paths = [one.path for one in others.files if one.name in supertypes]
        for word in (member, *head.split()[1:]):
            paths += self._files_with(word.strip("<>"))
        files = [self._own, *(self._read(one, supertypes) for one in dict.fromkeys(paths))]
        found = [one for file in files for one in file.descriptions(head)]
        if head == "@return":  # what another method returns says nothing of this one
            return [one for one in found if one.member == member]
        # `@param password` may go on with the password itself, in words that no pattern knows.
        if holds_credential(f'{head.split()[-1]} = "a1b2c3d4e5";'):
            return [one for one in found if not _MAY_BE_A_VALUE.search(one.text)]
        return found

    def _files_with(self, word: str) -> list[Path]:
        view = self._analysis.view
        places = view.places_of(view.ids([word]))
        places = places[places < view.file_start]
        files = np.unique(np.searchsorted(view.others.starts + 1, places, "right") - 1)
        return [view.others.files[at].path for at in files[::-1][:_FILES_FOR_A_WORD].tolist()]

    def _read(self, path: Path, supertypes: set[str]) -> DocumentedFile:
        if path not in self._files:
            project = self._analysis.project
            text = (project and project.workspace.read(path)) or ""
            self._files[path] = DocumentedFile(text, is_a_supertype=path.stem in supertypes)
        return self._files[path]
