"""A project's sources, in the sets that javac compiles together, and in a workable order."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from jdrift.java.availability import Target
from jdrift.java.lexer import mask, words
from jdrift.project.detector import Detector
from jdrift.project.workspace import open_workspace
from jdrift.scoring.masking import is_test_path

_PACKAGE = re.compile(r"(?<![\w$.])package\s+([\w$.]+)\s*;")
_PERMITS = re.compile(r"\bsealed\s[^{;]*\bpermits\s")
_JDK_MODULE = re.compile(r"requires\s+(?:(?:static|transitive)\s+)*(jdk\.[\w.]+)\s*;")
_PROCESSORS_OUTPUT = re.compile(
    r"/generated-sources/annotations/|/generated/sources/annotationProcessor/"
)


@dataclass(eq=False)
class CompileUnit:
    """One module's files of one level."""

    target: Target | None
    texts: dict[Path, str] = field(default_factory=dict)
    classes: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """The packages of each simple name."""
    uses: list["CompileUnit"] = field(default_factory=list)
    """Directly. The nearest come first."""
    descriptor: str | None = None
    """The text of its module-info.java."""

    @cached_property
    def named_module_requires(self) -> list[str] | None:
        """None if it can do without a named module: only that lets `permits` cross packages."""
        if self.descriptor is None or not any(map(_PERMITS.search, map(mask, self.texts.values()))):
            return None
        return ["java.se", *_JDK_MODULE.findall(mask(self.descriptor))]

    def with_dependencies(self) -> list["CompileUnit"]:
        found = [self]
        for one in found:
            found += (used for used in one.uses if used not in found)
        return found


def source_sets(project: Path, detector: Detector, runs_processors: bool) -> list[CompileUnit]:
    """Each comes after those that it uses. Tests are left out."""
    workspace = open_workspace(project, detector)
    own, generated = workspace.sources()
    if runs_processors:  # which refuse to write a class that is there already
        generated = [one for one in generated if not _PROCESSORS_OUTPUT.search(one.as_posix())]
    sets: dict[tuple[Path, Target | None], CompileUnit] = {}
    for path in (*own, *generated):
        if path.name == "package-info.java" or (text := workspace.read(path)) is None:
            continue
        package, built = _package_of(text), detector.membership_of(path)
        folder = max(project, built.module or project)
        if built.kind_in(path.parent, project).is_test:
            continue
        target = detector.level_of(path).target
        home = sets.setdefault((folder, target), CompileUnit(target))
        if path.name == "module-info.java":
            home.descriptor = text
        else:
            home.texts[path] = text
            home.classes[path.stem].add(package)
    for (module_folder, _), one in sets.items():
        nearest_first = sorted(sets, key=lambda key: key[0] != module_folder)
        one.uses = _used_by(one, [sets[key] for key in nearest_first if sets[key] is not one])
    seen: set[CompileUnit] = set()
    return [
        ordered
        for one in sets.values()
        # A module of test helpers is compiled only for another that uses it.
        if not all(is_test_path(path.relative_to(project)) for path in one.texts)
        for ordered in _dependencies_first(one, seen)
    ]


def _package_of(text: str) -> str:
    found = _PACKAGE.search(mask(text))
    return found[1] if found else ""


def _used_by(user: CompileUnit, others: list[CompileUnit]) -> list[CompileUnit]:
    """By the classes that its sources name, since its build is never run."""
    used: set[CompileUnit] = set()
    for text in user.texts.values() if others else ():
        code, own_package, names = mask(text), _package_of(text), set(words(text))
        used.update(
            other
            for other in others
            for name in other.classes.keys() & names
            for package in other.classes[name].difference(user.classes.get(name, ()))
            if package == own_package
            or (package and any(f"{package}.{last}" in code for last in (name, "*")))
        )
    return [other for other in others if other in used]


def _dependencies_first(one: CompileUnit, seen: set[CompileUnit]) -> Iterator[CompileUnit]:
    if one not in seen:
        seen.add(one)
        for used in one.uses:
            yield from _dependencies_first(used, seen)
        yield one
