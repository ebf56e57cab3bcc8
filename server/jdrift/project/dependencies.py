"""What the sources of one source set are compiled against."""

from dataclasses import dataclass
from pathlib import Path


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
    """The command that downloads what is missing."""
    problems: tuple[str, ...] = ()
    """The parts of the build that could not be followed."""
