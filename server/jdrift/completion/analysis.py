"""The first step of a request: where the cursor is, and what is known there."""

from dataclasses import dataclass, replace
from functools import cached_property

from tree_sitter import Node

from jdrift.completion import limits
from jdrift.completion.request import Request
from jdrift.index.lexicon import Lexicon
from jdrift.index.project_index import ProjectIndex
from jdrift.index.token_corpus import TokenCorpus
from jdrift.index.view import View
from jdrift.java.availability import LATEST_KNOWN, Target
from jdrift.java.comments import Comment, comment_at
from jdrift.java.completions import ANYTHING, Completions, completions_at
from jdrift.java.credentials import credentials_in
from jdrift.java.insertion import InsertionReader, ParseCache
from jdrift.java.layout import line_ending
from jdrift.java.lexer import ends_in_comment_or_literal, words
from jdrift.java.redaction import FileSecrets
from jdrift.java.sites import Site, SiteKind, find_site
from jdrift.java.symbols.classpath import NO_PROJECT
from jdrift.java.undeclared import undeclared_below
from jdrift.workspace.disk import with_line_feeds

LINE_FINISHED = "the line is finished"
_CLOSING_MARKS = frozenset({")", "]", "}", ";", ",", "{"})


@dataclass(frozen=True)
class Silence:
    """Nothing is suggested here, whatever the model would say."""

    reason: str
    site: SiteKind | None = None


@dataclass(frozen=True)
class Analysis:
    site: Site
    target: Target | None
    view: View
    reader: InsertionReader
    """In a string or in a comment, it reads the file as if that were still to be written."""
    padding: str
    """Editors trim blank lines, which leaves the cursor short of the indentation."""
    newline: str
    project: ProjectIndex | None = None

    @cached_property
    def secrets(self) -> FileSecrets:
        """This file's credentials. Unlike other files', they are in the view and in the prompt."""
        text, path = self.site.before + self.site.after, self.reader.classes.classpath.path
        memory = self.project.credentials.get(path) if self.project and path else None
        return FileSecrets(text, memory.recall(text) if memory else list(credentials_in(text)))

    @cached_property
    def comment(self) -> Comment | None:
        site = self.site
        return comment_at(site.before, site.after) if site.kind == SiteKind.COMMENT else None

    @cached_property
    def at_cursor(self) -> Completions:
        return ANYTHING if self.site.is_in_text else completions_at(self.reader, "")

    @cached_property
    def undeclared(self) -> dict[str, Node]:
        """What a statement that begins here may have to declare."""
        return (
            undeclared_below(self.reader.in_file(""))
            if self.site.braces and not (self.site.statement or self.site.is_in_text)
            else {}
        )

    def completions_at(self, head: str) -> Completions:
        is_code = head and not self.site.is_in_text
        return completions_at(self.reader, head) if is_code else self.at_cursor

    def as_inserted(self, text: str) -> str:
        return (self.padding + text).replace("\n", self.newline)


def analyse(request: Request, parse_cache: ParseCache) -> Analysis | Silence:
    if isinstance(site := site_of(request), Silence):
        return site
    padding = "" if site.line_before else site.indent
    site = replace(
        site,
        before=site.before + padding,
        start=site.start + len(padding) * (not site.statement),
        may_run_on=request.automatic
        and not (site.is_in_text or site.rest_of_line or site.statement_goes_on),
    )
    project, path = request.project, request.path
    others, classpath = (
        project.around(path) if project and path else (TokenCorpus(Lexicon()), NO_PROJECT)
    )
    code = _without_its_text(site)
    reader = InsertionReader(code, request.target or Target(LATEST_KNOWN), classpath, parse_cache)
    view = View(others, site.before, code.after)
    return Analysis(site, request.target, view, reader, padding, line_ending(request.text), project)


def site_of(request: Request) -> Site | Silence:
    limits.require_small_file(request.text)
    before = with_line_feeds(request.text[: request.offset].removeprefix("\ufeff"))
    after = with_line_feeds(request.text[request.offset :])
    limits.require_short_line(before, after)
    if ends_in_comment_or_literal(before):
        return _site_in_text(before, after)
    limits.require_shallow(site := find_site(before, after))
    reason = _reason_to_wait(site) if request.automatic else None
    return Silence(reason, site.kind) if reason else site


def _site_in_text(before: str, after: str) -> Site | Silence:
    """Only a one-line string and a line of a comment are completed, and only at their end."""
    limits.require_shallow(site := find_site(before, after))
    if site.kind != SiteKind.STRING:
        if not (comment := comment_at(before, after)):
            return Silence("the cursor is in a character or a text block")
        if comment.has_its_margin and comment.is_at_a_line_end:
            return replace(site, kind=SiteKind.COMMENT)
        return Silence("the cursor is not at the end of a comment's line", SiteKind.COMMENT)
    rest = after.partition("\n")[0]
    is_in_an_escape = ends_in_comment_or_literal(f'"{site.typed_string}"')
    if rest.strip(" \t);") if site.missing_quote else is_in_an_escape or rest.startswith('""'):
        return Silence("the string goes on after the cursor", site.kind)
    return site


def _without_its_text(site: Site) -> Site:
    """The place in the code where the string or the comment at the cursor stands."""
    if site.kind == SiteKind.STRING:
        return find_site(site.before.removesuffix(site.statement[-1]), site.code_after)
    if site.kind == SiteKind.COMMENT and (comment := comment_at(site.before, site.after)):
        return find_site(site.before.removesuffix(comment.above), comment.code_below)
    return site


def _reason_to_wait(site: Site) -> str | None:
    if site.rest_of_line and site.rest_of_line[0] not in _CLOSING_MARKS:
        return "there is code after the cursor"
    lacks_an_argument = site.statement[-1:] in (("(",), (",",)) and site.rest_of_line[:1] == [")"]
    if not site.line_before.strip() and site.rest_of_line and not lacks_an_argument:
        return "the cursor is in the indentation before code"
    if not site.statement and words(site.line_before)[-1:] in ([";"], ["}"]):
        return LINE_FINISHED
    return None
