"""What a project's files and folders are for, going by their names."""

import os
from pathlib import Path

_MODULE_FILES = {
    *("pom.xml", ".jdrift.toml", ".classpath"),
    *("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"),
}
_OUTPUT_FOLDERS = {"target", "build", "out", "bin"}
GENERATED_SOURCES = ("target/generated-sources", "target/generated-test-sources", "build/generated")
"""Within a module."""
_BUILD_FILE_ENDINGS = (
    *("pom.xml", "maven.config", ".gradle", ".gradle.kts", ".properties", ".toml"),
    *(
        ".classpath",
        ".prefs",
        ".iml",
        "misc.xml",
        "encodings.xml",
        "MANIFEST.MF",
        "extensions.xml",
        ".java-version",
        "lombok.config",
    ),
)


def project_root(file: Path) -> Path | None:
    """The folder that an editor would have open: the outermost build, or else the repository."""
    above = [folder for folder in file.parents if folder.name and folder != Path.home()]
    repository = next(filter(is_repository, above), None)
    inside = above[: above.index(repository) + 1] if repository else above
    builds = [
        folder for folder in inside if any((folder / name).is_file() for name in _MODULE_FILES)
    ]
    return builds[-1] if builds else repository


def is_repository(folder: Path) -> bool:
    return os.path.lexists(folder / ".git")


def repository_of(folder: Path) -> Path | None:
    return next(filter(is_repository, (folder, *folder.parents)), None)


def is_build_file(path: Path) -> bool:
    """Whether a level may depend on it."""
    is_plugin = path.suffix in (".kt", ".groovy") and {"buildSrc", "build-logic"} & {*path.parts}
    return bool(is_plugin) or path.name.endswith(_BUILD_FILE_ENDINGS)


def marks_a_module(name: str) -> bool:
    return name in _MODULE_FILES or name.endswith(".iml")


def is_output(folder: Path) -> bool:
    """`build` may also be a package, or a module."""
    return (
        folder.name in _OUTPUT_FOLDERS
        and any(marks_a_module(neighbour.name) for neighbour in folder.parent.iterdir())
        and not any(os.path.lexists(folder / name) for name in _MODULE_FILES)
    )


def is_tooling(folder: Path) -> bool:
    return (folder.name.startswith(".") and folder.name != ".mvn") or folder.name == "node_modules"
