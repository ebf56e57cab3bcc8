"""Cases at the places where code uses something newer than Java 8."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from tree_sitter import Node

from jdrift.errors import JdriftError
from jdrift.index.project_index import ProjectIndex
from jdrift.java.credentials import holds_credential
from jdrift.java.idioms import BASELINE, idioms_in
from jdrift.java.syntax import TYPE_DECLARATIONS, parse_text
from jdrift.scoring.masking import Mask, Scenario
from jdrift.scoring.places import ScoredSpan, SpanKind, idiom_place, unwritten_until
from jdrift.storage import digest
from jdrift_training.dataset.cases import MaskedCase, Origin

CASES_PER_FILE_AND_IDIOM = 3

Enclosing = Callable[[int, int], range | None]
"""The code that is a case's context, given what is hidden. None leaves the case out."""


def project_idioms(folder: Path, origins: Iterable[Origin], seed: int) -> Iterator[MaskedCase]:
    project = _indexed(folder)
    for origin in filter(_may_hold_idioms, origins):
        text = project.workspace.read(folder / origin.path) or ""
        yield from _cases(project, origin, text, _members(text), seed)


def dataset_idioms(
    cases: Iterable[MaskedCase], folders: Mapping[tuple[str, str], Path], seed: int
) -> Iterator[MaskedCase]:
    """Those in the methods of these cases."""
    methods: dict[tuple[str, str], dict[Origin, set[str]]] = defaultdict(lambda: defaultdict(set))
    for case in cases:
        if _may_hold_idioms(origin := Origin(case.repository, case.commit, case.path, case.target)):
            methods[case.repository, case.commit][origin].add(case.method)
    for repository, files in methods.items():
        project = _indexed(folders[repository])
        for origin, texts in files.items():
            text = project.workspace.read(project.root / origin.path) or ""
            yield from _cases(project, origin, text, _among(text, texts), seed)


def _indexed(folder: Path) -> ProjectIndex:
    """The project's own types tell more of its calls from a library's."""
    if not folder.is_dir():
        raise JdriftError(f"{folder} is missing: run `jdrift corpus`, or name it with --corpus")
    project = ProjectIndex(folder)
    project.refresh()
    return project


def _may_hold_idioms(origin: Origin) -> bool:
    return origin.target is None or origin.target.language.java > BASELINE


def _cases(
    project: ProjectIndex, origin: Origin, text: str, enclosing: Enclosing, seed: int
) -> Iterator[MaskedCase]:
    by_name: dict[str, list[MaskedCase]] = defaultdict(list)
    target = origin.target
    for idiom in idioms_in(text, project.classpath(project.root / origin.path)):
        if target and idiom.since > target.java and not target.preview:
            continue  # the build compiles against a newer JDK than it declares: always vetoed
        place = idiom_place(idiom)
        end = unwritten_until(text, place)
        if (member := enclosing(place.start, end)) and (
            case := _case(origin, text, member, place, end)
        ):
            by_name[idiom.name].append(case)
    for cases in by_name.values():
        yield from sorted(cases, key=lambda case: digest(seed, case.id))[:CASES_PER_FILE_AND_IDIOM]


def _case(
    origin: Origin, text: str, member: range, place: ScoredSpan, end: int
) -> MaskedCase | None:
    code = text[member.start : member.stop]
    if holds_credential(code):
        return None
    scenario = Scenario.VAR if place.kind == SpanKind.VAR else Scenario.IDIOM
    mask = Mask(scenario, place.start - member.start, end - member.start)
    case = origin.case(code, member.start, mask)
    return replace(case, feature=place.name, idiom=text[place.start : place.end])


def _among(text: str, methods: Iterable[str]) -> Enclosing:
    found = [range(*copy.span()) for one in methods for copy in re.finditer(re.escape(one), text)]
    return lambda start, end: next((r for r in found if r.start <= start and end <= r.stop), None)


def _members(text: str) -> Enclosing:
    root = parse_text(text).root_node

    def enclosing(start: int, end: int) -> range | None:
        member, owner = None, root
        while inner := _child_around(owner, start, end):
            member = inner
            body = inner.child_by_field_name("body") if inner.type in TYPE_DECLARATIONS else None
            if body is None and inner.type != "enum_body_declarations":
                break
            owner = body or inner
        if member is None:
            return None
        line = text[text.rfind("\n", 0, member.start_byte) + 1 : member.start_byte]
        return range(member.start_byte - len(line) + len(line.rstrip()), member.end_byte)

    return enclosing


def _child_around(node: Node, start: int, end: int) -> Node | None:
    return next((n for n in node.children if n.start_byte <= start and end <= n.end_byte), None)
