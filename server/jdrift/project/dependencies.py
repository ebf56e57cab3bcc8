"""What the sources of one source set are compiled against."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from jdrift.project.files import BuildFiles
from jdrift.project.level import innermost


@dataclass(frozen=True)
class Library:
    group: str
    """Empty, like the version, for a jar that the build names by its path."""
    artifact: str
    version: str
    jar: Path


@dataclass(frozen=True)
class Dependencies:
    libraries: tuple[Library, ...] = ()
    """In classpath order."""
    modules: tuple[Path, ...] = ()
    """The folders of the sibling modules that are compiled against, transitive ones too."""
    test_modules: tuple[Path, ...] = ()
    """Those of `modules` whose tests or test fixtures are visible too."""
    missing: tuple[str, ...] = ()
    """Coordinates whose POM or jar is not on disk."""
    is_whole: bool = False
    """False if other libraries may exist: something is missing, or could not be followed."""
    remedy: str | None = None
    """What downloads the missing ones, as in "run `mvn test-compile` in /a/b"."""
    problems: tuple[str, ...] = ()
    """The parts of the build that could not be followed."""


@dataclass(frozen=True)
class Classpaths:
    """Those of one module."""

    main: Dependencies
    source_roots: tuple[tuple[Path, Dependencies], ...] = ()

    def of(self, file: Path) -> Dependencies:
        return innermost(self.source_roots, file) or self.main

    def despite(self, problem: str) -> "Classpaths":
        def marked(found: Dependencies) -> Dependencies:
            return replace(found, is_whole=False, problems=(problem, *found.problems))

        roots = tuple((root, marked(found)) for root, found in self.source_roots)
        return Classpaths(marked(self.main), roots)


@dataclass
class ClasspathBuilder:
    """One classpath, while it is being put together."""

    files: BuildFiles
    libraries: list[Library] = field(default_factory=list)
    modules: list[Path] = field(default_factory=list)
    test_modules: list[Path] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def add_module(self, folder: Path, with_tests: bool = False) -> None:
        self.modules.append(folder)
        if with_tests:
            self.test_modules.append(folder)

    def add_file(self, jar: Path, group: str = "", artifact: str = "", version: str = "") -> None:
        """For a path that the build gives, which no download would fill."""
        if jar.suffix.lower() == ".jar" and self.files.is_file(jar):
            self.libraries.append(Library(group, artifact or jar.stem, version, jar))
        else:
            self.problems.append(f"there is no jar at {jar}")

    def finish(self, command: str = "", folder: Path | None = None) -> Dependencies:
        """`command` downloads what is missing, when it is run in `folder`."""
        return Dependencies(
            tuple(dict.fromkeys(self.libraries)),
            tuple(dict.fromkeys(self.modules)),
            tuple(dict.fromkeys(self.test_modules)),
            tuple(dict.fromkeys(self.missing)),
            not (self.missing or self.problems),
            f"run `{command}` in {folder}" if self.missing else None,
            tuple(dict.fromkeys(self.problems)),
        )
