"""Which module and source set a file is compiled in, and whether that is test code."""

import re
from pathlib import Path, PurePath
from typing import NamedTuple

_TEST_WORD = re.compile(r"(Tests?|(?<![A-Za-z])tests?|(?<![A-Z])TESTS?)(?![a-z])")
_RUN_TOGETHER = re.compile(r"[a-z\d]+tests?|test[a-z]+")
_ORDINARY_WORD = re.compile(r"(con|la|pro|at|de|grea|fas|shor|ho?t)tests?|test(ament|imon)[a-z]*")
# Benchmarks count as tests, since production code cannot use their classes either.
_OTHER_TEST_SETS = "it", "e2e", "jmh"
_TOP_LEVEL_PACKAGES = "com", "org", "net", "io", "edu"


class SourceSetKind(NamedTuple):
    """One of a module's source sets, such as Gradle's `integrationTest`."""

    name: str
    is_test: bool


MAIN, TEST = SourceSetKind("main", False), SourceSetKind("test", True)


class Membership(NamedTuple):
    """What the build says of a file."""

    module: Path | None
    kind: SourceSetKind | None
    """None if the file is outside every source root that the build declares."""
    java: int | None

    def kind_in(self, folder: Path, workspace: Path) -> SourceSetKind:
        """The build's word on the file's folder, or else what the folder's path suggests."""
        top = self.module or workspace
        inside = folder.relative_to(top) if folder.is_relative_to(top) else Path()
        return self.kind or conventional_kind(inside)


def has_test_word(name: str) -> bool:
    """True for `test`, `src/test-utils` and `FooTest`, but not for `contest` or `Latest`."""
    return bool(_TEST_WORD.search(name))


def kind_named(name: str) -> SourceSetKind:
    """Judges a source set, or a jar's classifier, by its name alone."""
    return SourceSetKind(name, _is_named_for_tests(name) or name in _OTHER_TEST_SETS)


def _is_named_for_tests(name: str) -> bool:
    """A folder's name may run its words together, as `javatests` and `testsrc` do."""
    is_run_together = _RUN_TOGETHER.fullmatch(name) and not _ORDINARY_WORD.fullmatch(name)
    return has_test_word(name) or bool(is_run_together)


def conventional_kind(folder: PurePath) -> SourceSetKind:
    """Judges a folder that no build declares by its path within its module or workspace.

    Only `src/NAME/java`, `src/NAME`, `NAME` and `MODULE/test` count: deeper ones are packages.
    """
    parts = folder.parts[folder.parts.index("src") + 1 :] if "src" in folder.parts else folder.parts
    if parts[1:2] == ("java",):
        return kind_named(parts[0])
    is_in_a_module = parts == folder.parts and parts[1:2] in (("test",), ("tests",))
    if is_in_a_module and parts[0] not in _TOP_LEVEL_PACKAGES:
        return TEST
    return TEST if any(map(_is_named_for_tests, (*folder.parts[:1], *parts[:1]))) else MAIN
