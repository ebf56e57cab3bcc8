"""Chooses the places of a changed file that are worth scoring, as windows for one pass each."""

from collections.abc import Callable, Container, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from jdrift.errors import JdriftError
from jdrift.index.project_index import ProjectIndex
from jdrift.inference.router import Route
from jdrift.java.availability import Target
from jdrift.java.idioms import BASELINE, VAR, Idiom, idioms_in
from jdrift.java.layout import without_block_comments
from jdrift.models.formats import PromptFormat
from jdrift.monitor.libraries import LibraryUses, libraries_in
from jdrift.monitor.store import EventStore
from jdrift.scoring.places import ScoredSpan, SpanKind, idiom_place, places_in
from jdrift.scoring.probes import Probe, probes_of
from jdrift.storage import digest

# About as many statements as fit in one window. More would let one file outweigh the others.
_STATEMENTS_A_CHANGE = 12
# The limit for a model that needs a pass of its own for each statement.
_LONE_STATEMENTS_A_CHANGE = 5


@dataclass(frozen=True)
class ChangedFile:
    workspace: str
    project: ProjectIndex
    """In a replay, this is the index of a scratch copy."""
    path: Path
    text: str
    """The whole file, with line feeds."""
    time: float
    is_new: Callable[[str, int, int], bool]
    """Whether a span is new, given the code without block comments, a start and an end."""
    scored: Container[str] = ()
    """The idioms that have already been scored in this file, under this adapter."""


@dataclass(frozen=True)
class Window:
    workspace: str
    module: str
    file: str
    """The module and the file are hashes of their paths."""
    module_name: str
    """Empty for the workspace's own folder."""
    path: Path
    java: int
    model: str
    probe: Probe
    since: Mapping[str, int]
    """The Java level that introduced each idiom."""
    new_libraries: frozenset[str]

    @property
    def places(self) -> list[ScoredSpan]:
        return [span.place for span in self.probe.spans]

    @property
    def idioms(self) -> list[str]:
        return [one.name for one in self.places if one.kind == SpanKind.IDIOM]

    def is_novel(self, place: ScoredSpan, known_java: int) -> bool:
        return place.name in self.new_libraries or self.since.get(place.name, 0) > known_java


def known_java(format_: PromptFormat, java: int, route: Route) -> int:
    """The newest Java that the route was made for. A GRU takes no adapter, so it counts as new."""
    return java if format_.manifest.family == "gru" else max(route.java or 0, BASELINE)


def windows_of(
    change: ChangedFile, format_: PromptFormat, route: Route, store: EventStore
) -> list[Window]:
    """Windows over new statements and idioms, and over any idiom that is newer than the adapter."""
    project, path = change.project, change.path
    module = project.detector.module_of(path)
    if not (module and (target := module.level_of(path).target)):
        return []
    code, classpath = without_block_comments(change.text), project.classpath(path)
    idioms = idioms_in(code, classpath) if target.language.java > BASELINE else []
    known = known_java(format_, target.java, route)
    statements = [
        one
        for one in places_in(code, idioms)
        if one.kind == SpanKind.STATEMENT and change.is_new(code, one.start, one.end)
    ]
    dependencies = project.detector.dependencies_of(path)
    libraries, new = list(libraries_in(dependencies)), frozenset[str]()
    with suppress(JdriftError):  # the recorder reports a store that cannot be written
        # A partial classpath has a key of its own, or downloaded libraries would look new.
        built = _hashed(classpath.source_set.module or module.folder, project.root)
        key = digest(change.workspace, built, dependencies.is_whole)
        new = store.new_libraries(key, (one.name for one in libraries), change.time)
    uses = LibraryUses(code, libraries, classpath)

    def named(place: ScoredSpan) -> ScoredSpan:
        used = uses.at(place.start, place.end)
        return place._replace(name=max(used, key=new.__contains__, default=""))

    most = _STATEMENTS_A_CHANGE if format_.learns_running_text else _LONE_STATEMENTS_A_CHANGE
    statements = sorted(map(named, statements), key=lambda one: one.name not in new)[:most]
    places = sorted([*statements, *_first_idioms(change, code, idioms, target, known)])
    since = {one.name: one.since for one in idioms}
    hashes = _hashed(module.folder, project.root), _hashed(path, project.root)
    name = module.folder.name if project.root in module.folder.parents else ""
    name = name if name.isprintable() else ascii(name)
    model = format_.manifest.identity
    return [
        Window(change.workspace, *hashes, name, path, target.java, model, probe, since, new)
        for probe in probes_of(format_, code, places)
    ]


def _hashed(path: Path, root: Path) -> str:
    return digest(path.relative_to(root).as_posix() if path.is_relative_to(root) else "")


def _first_idioms(
    change: ChangedFile, code: str, idioms: list[Idiom], target: Target, known: int
) -> list[ScoredSpan]:
    """The first use of each idiom. A model copies later uses from it, whatever its adapter."""
    firsts: dict[str, Idiom] = {}
    for one in idioms:
        is_allowed = one.name != VAR and (one.since <= target.java or target.preview)
        is_untried = one.since > known and one.name not in change.scored
        if is_allowed and (is_untried or change.is_new(code, one.start, one.end)):
            firsts.setdefault(one.name, one)
    return list(map(idiom_place, firsts.values()))
