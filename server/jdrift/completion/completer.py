"""The one way to a suggestion, for the editor, the terminal and every measurement."""

import math
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Literal

from jdrift.completion import limits
from jdrift.completion.cache_search import CacheSearch
from jdrift.completion.context import gather_context
from jdrift.completion.decoding import decode, decode_best
from jdrift.completion.imports import missing_imports
from jdrift.completion.paths import Tree
from jdrift.completion.review import Review
from jdrift.completion.search import Search
from jdrift.index.arrangement import Arrangement
from jdrift.index.lexicon import Lexicon
from jdrift.index.ngram import ProjectCache
from jdrift.index.project_index import ProjectIndex
from jdrift.index.view import View
from jdrift.java.insertion import InsertionReader
from jdrift.java.layout import line_ending
from jdrift.java.lexer import ends_in_prose, trailing_name, words
from jdrift.java.lifetime import Target
from jdrift.java.scope import receiver_types
from jdrift.java.sites import Site, SiteKind, find_site
from jdrift.java.symbols.classpath import NO_PROJECT
from jdrift.models.adapters.router import Route, Routing
from jdrift.models.interface import Adapter, Checkpoint, Model, never_cancelled
from jdrift.models.manifest import Tuning
from jdrift.models.prompts import TAKING_CONTEXT, Query
from jdrift.models.window import NO_CONTEXT, Context
from jdrift.workspace.disk import with_line_feeds

LINE_FINISHED = "the line is finished"
_CLOSING_MARKS = frozenset({")", "]", "}", ";", ",", "{"})

OnQuery = Callable[[Query], None]
"""Told what the model will be asked, even if the request is then cancelled."""


class Aid(StrEnum):
    """What helps a model. Each can be left out, to measure it."""

    ADAPTERS = "adapters"
    CONTEXT = "context"
    CACHE = "cache"
    SEARCH = "search"


@dataclass(frozen=True)
class Request:
    text: str
    offset: int
    automatic: bool = False
    """Caused by typing, not asked for."""
    target: Target | None = None
    """Without one, nothing is vetoed."""
    path: Path | None = None
    project: ProjectIndex | None = None
    """Without one, only the text itself is known."""
    seconds: float = math.inf
    """How long an automatic request may write for, once its prompt is read."""
    query: Query | None = None
    """What to ask the model, in place of a new prompt."""


@dataclass(frozen=True)
class Choice:
    text: str
    """To insert at the cursor, in the file's line endings."""
    imports: tuple[str, ...] = ()


@dataclass(frozen=True)
class Suggestion:
    choices: tuple[Choice, ...] = ()
    """The best first."""
    silence: str | None = None
    """Why there is none."""
    site: SiteKind | None = None
    vetoes: tuple[str, ...] = ()
    """Why the level ruled out what the model would rather have written."""
    java: int | None = None
    model: str | None = None
    route: Route = field(default_factory=Route)
    """These three say what served."""
    seconds: Mapping[str, float] = field(default_factory=dict, compare=False)
    """By stage."""

    @property
    def text(self) -> str:
        return self.choices[0].text if self.choices else ""


class Completer:
    """Without a model, the project cache answers alone. For one thread at a time."""

    def __init__(
        self, model: Model | None, without: Collection[Aid] = (), router: Routing | None = None
    ) -> None:
        self.model = model
        self.router = None if Aid.ADAPTERS in without else router
        self._aids = set(Aid).difference(without)
        self._reader = InsertionReader()

    @property
    def source(self) -> Literal["model", "cache"]:
        return "model" if self.model else "cache"

    def route(self, target: Target | None, path: Path | None) -> Route:
        return self.router.route(target.java if target else None, path) if self.router else Route()

    def complete(
        self,
        request: Request,
        checkpoint: Checkpoint = never_cancelled,
        on_query: OnQuery = lambda query: None,
    ) -> Suggestion:
        route = self.route(request.target, request.path)  # a request keeps the one it began with
        return replace(
            self._suggest(request, route.adapter, checkpoint, on_query),
            java=request.target.java if request.target else None,
            model=self.model.manifest.name if self.model else None,
            route=route,
        )

    def query(self, request: Request) -> Query | None:
        """What `complete` would ask the model. Adapters are trained on these."""
        if (site := _site_of(request)) is None:
            return None
        with self._at(site, request, None, never_cancelled) as (tree, _, _):
            return tree.root().query

    def _suggest(
        self, request: Request, adapter: Adapter | None, checkpoint: Checkpoint, on_query: OnQuery
    ) -> Suggestion:
        start = time.perf_counter()
        if (site := _site_of(request)) is None:
            return Suggestion(silence="the cursor is in a comment or a literal")
        if request.automatic and (reason := _reason_to_wait(site)):
            return Suggestion(silence=reason, site=site.kind)
        with self._at(site, request, adapter, checkpoint) as (tree, review, others):
            on_query(tree.root().query)
            prepared = time.perf_counter()
            choices = tuple(
                Choice(
                    (_padding(site) + text).replace("\n", line_ending(request.text)),
                    missing_imports(review.read(text).in_file, others),
                )
                for text in self._decode(tree, review, request)
            )
        vetoes = review.overruled
        doubt = "is unsure" if request.automatic else "has nothing to add"
        silence = None if choices else (*vetoes, f"the {self.source} {doubt}")[0]
        seconds = {"context": prepared - start, "decoding": time.perf_counter() - prepared}
        return Suggestion(choices, silence, site.kind, vetoes, seconds=seconds)

    @contextmanager
    def _at(
        self, site: Site, request: Request, adapter: Adapter | None, checkpoint: Checkpoint
    ) -> Iterator[tuple[Tree, Review, Arrangement]]:
        site = replace(site, before=site.before + _padding(site))
        project, path = request.project, request.path
        classpath = project.classpath(path) if project and path else NO_PROJECT
        review = Review(
            self.model, self._reader, site, request.target, classpath, Aid.SEARCH in self._aids
        )
        with project.serving() if project else nullcontext():
            others = project.around(path) if project and path else Arrangement(Lexicon())
            view = View(others, site.before, site.after)
            yield self._tree(view, review, request.query, adapter, checkpoint), review, others

    def _tree(
        self,
        view: View,
        review: Review,
        query: Query | None,
        adapter: Adapter | None,
        checkpoint: Checkpoint,
    ) -> Tree:
        site = review.site
        known = ProjectCache(view, site.before)
        if self.model is None:
            return CacheSearch(known, site, checkpoint)
        takes_context = self.model.manifest.prompt_format in TAKING_CONTEXT

        @cache
        def context() -> Context:
            if Aid.CONTEXT not in self._aids or not takes_context:
                return NO_CONTEXT
            follows_a_dot = site.before.removesuffix(trailing_name(site.before)).endswith(".")
            receivers = receiver_types(review.read("x()").in_file) if follows_a_dot else []
            return gather_context(view, site, receivers)

        mixed_in = known if Aid.CACHE in self._aids else None
        return Search(self.model, site, checkpoint, context, mixed_in, adapter, query)

    def _decode(self, tree: Tree, review: Review, request: Request) -> list[str]:
        if request.automatic:
            tuning = self.model.manifest.tuning if self.model else Tuning()
            texts = [decode(tree, review, tuning.least_confidence, request.seconds)]
        elif Aid.SEARCH in self._aids:
            texts = decode_best(tree, review)
        else:
            texts = [decode(tree, review)]
        return list(filter(None, texts)) if any(texts[:1]) else []


def waits_at(request: Request) -> bool:
    """Whether an automatic request here is answered with silence, without asking the model."""
    return (site := _site_of(request)) is None or bool(_reason_to_wait(site))


def _site_of(request: Request) -> Site | None:
    limits.require_small_file(request.text)
    before = with_line_feeds(request.text[: request.offset].removeprefix("\ufeff"))
    after = with_line_feeds(request.text[request.offset :])
    limits.require_short_line(before, after)
    if ends_in_prose(before):
        return None
    limits.require_shallow(site := find_site(before, after))
    return site


def _padding(site: Site) -> str:
    """Editors trim blank lines, which leaves the cursor short of the indentation."""
    return "" if site.line_before else site.indent


def _reason_to_wait(site: Site) -> str | None:
    if site.rest_of_line and site.rest_of_line[0] not in _CLOSING_MARKS:
        return "there is code after the cursor"
    if not site.line_before.strip() and site.rest_of_line:
        return "the cursor is in the indentation before code"
    if not site.statement and words(site.line_before)[-1:] in ([";"], ["}"]):
        return LINE_FINISHED
    return None
