"""A project's own files: not its build output, and not what it tells git to ignore."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pathspec import GitIgnoreSpec

from jdrift.project.detector import GRADLE_SCRIPTS
from jdrift.project.maven.lineage import POM
from jdrift.project.setting import SETTING_FILE

_MODULE_FILES = {POM, *GRADLE_SCRIPTS, SETTING_FILE, ".classpath"}
_OUTPUT_FOLDERS = {"target", "build", "out", "bin"}
_BUILD_FILE_ENDINGS = (
    *(POM, "maven.config", ".gradle", ".gradle.kts", "gradle.properties", ".toml"),
    *(".classpath", "org.eclipse.jdt.core.prefs", ".iml", "misc.xml"),
)
IGNORE_FILES = (".git/info/exclude", ".gitignore", ".ignore")

_Rules = tuple[tuple[Path, GitIgnoreSpec], ...]


def walk(top: Path, within: Path | None = None) -> Iterator[tuple[Path, list[str]]]:
    """Each folder, with the names of its files, in order. Links to folders are not followed.

    `within` narrows it to one file or folder, and the folders that lead there.
    """
    inherited: dict[Path, _Rules] = {top: _rules_above(top)}
    for path, below, names in os.walk(top):
        folder = Path(path)
        rules = (*inherited.pop(folder), *_rules_in(folder))
        next_step = set(within.parts[len(folder.parts) :][:1] if within else ())
        below[:] = sorted(
            name
            for name in (next_step.intersection(below) if next_step else below)
            if not _is_skipped(folder / name, names) and not _is_ignored(folder, f"{name}/", rules)
        )
        inherited |= {folder / name: rules for name in below}
        wanted = next_step.intersection(names) if next_step else names
        yield folder, sorted(name for name in wanted if not _is_ignored(folder, name, rules))


def own_files(top: Path, suffix: str = "", within: Path | None = None) -> Iterator[Path]:
    """Without links, which may lead out of the project."""
    for folder, names in walk(top, within):
        paths = (folder / name for name in names if name.endswith(suffix))
        yield from (path for path in paths if not path.is_symlink() and path.is_file())


def project_root(file: Path) -> Path | None:
    """The folder that an editor would have open: the outermost build, or else the repository."""
    above = [folder for folder in file.parents if folder.name and folder != Path.home()]
    repository = next((folder for folder in above if (folder / ".git").exists()), None)
    inside = above[: above.index(repository) + 1] if repository else above
    builds = [
        folder for folder in inside if any((folder / name).is_file() for name in _MODULE_FILES)
    ]
    return builds[-1] if builds else repository


def read_source(path: Path) -> str:
    """Lines end in LF. What is not UTF-8 becomes U+FFFD."""
    return path.read_text("utf-8-sig", errors="replace")


def is_build_file(path: Path) -> bool:
    """Whether a level may depend on it."""
    is_plugin = path.suffix in (".kt", ".groovy") and {"buildSrc", "build-logic"} & {*path.parts}
    return bool(is_plugin) or path.name.endswith(_BUILD_FILE_ENDINGS)


def holds_module(names: list[str]) -> bool:
    return any(name in _MODULE_FILES or name.endswith(".iml") for name in names)


def _is_skipped(folder: Path, neighbours: list[str]) -> bool:
    if (folder.name.startswith(".") and folder.name != ".mvn") or folder.name == "node_modules":
        return True
    # `build` may also be a package, or a module.
    return (
        folder.name in _OUTPUT_FOLDERS
        and holds_module(neighbours)
        and not any(os.path.lexists(folder / name) for name in _MODULE_FILES)
    )


def _rules_above(top: Path) -> _Rules:
    """Those of the repository that holds it, unless they ignore it whole."""
    line = [top, *top.parents]
    depth = next((at for at, folder in enumerate(line) if (folder / ".git").exists()), 0)
    rules: _Rules = ()
    for at in range(depth, 0, -1):
        rules += _rules_in(line[at])
        if _is_ignored(line[at], f"{line[at - 1].name}/", rules):
            return ()
    return rules


def _rules_in(folder: Path) -> _Rules:
    lines: list[str] = []
    for file in (folder / name for name in IGNORE_FILES):
        with suppress(OSError):  # git, too, does without one that it may not read
            lines += filter(_is_pattern, read_source(file).split("\n")) if file.is_file() else ()
    return ((folder, GitIgnoreSpec.from_lines(lines)),) if lines else ()


def _is_pattern(line: str) -> bool:
    """git passes over a line that it cannot read."""
    try:
        GitIgnoreSpec.from_lines([line])
    except ValueError:
        return False
    return True


def _is_ignored(folder: Path, name: str, rules: _Rules) -> bool:
    """The nearest file of rules that has a word on it decides."""
    for base, spec in reversed(rules):
        relative = "/".join((*folder.parts[len(base.parts) :], name))
        if (verdict := spec.check_file(relative).include) is not None:
            return verdict
    return False
