"""Java levels from Gradle builds, by reading their scripts and never by running them."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from jdrift.project.files import BrokenBuild, BuildFiles
from jdrift.project.gradle.build_logic import BUILD_FILES, build_file_of
from jdrift.project.gradle.configuration import Configuration
from jdrift.project.gradle.precedence import charset_of_task, level_of_task
from jdrift.project.gradle.settings import (
    ROOT,
    GradleSettings,
    build_at,
    settings_in,
    single_project,
)
from jdrift.project.gradle.tasks import MAIN_TASK
from jdrift.project.level import Level, Module


def module_of(file: Path, files: BuildFiles) -> Module | None:
    """None if the file is in no Gradle build. Only the file's folder matters."""
    if not (located := locate(file, files)):
        return None
    settings, project = located
    return files.shared(_interpret, settings.root, project)


def _interpret(root: Path, project: str, files: BuildFiles) -> Module:
    settings = build_at(root, files)
    folder = settings.folder_of(project)
    script = build_file_of(settings, project, files) or folder
    build = Configuration(settings, project, files)
    build.follow()
    if_unset = f"{script} gets no release, sourceCompatibility or toolchain from the build's files"
    if project in build.plugins.foreign:
        if_unset += "; a third-party plugin may set one"
    unread = [f"the script applied at {place} was not read" for place in build.plugins.unread[:1]]
    if_unset = "; ".join([if_unset, *unread])

    def level_of(task: str) -> Level:
        level = level_of_task(build.state, project, task, if_unset)
        return (
            replace(level, source=f"{level.source} ({unread[0]})")
            if unread and level.java
            else level
        )

    roots: dict[Path, Level] = {}
    charsets = {folder: charset_of_task(build.state, project, MAIN_TASK)}
    for task, folders in build.source_sets.folders.items():
        level, charset = level_of(task), charset_of_task(build.state, project, task)
        for sources in folders:  # a folder that main shares is main's
            roots.setdefault(sources, level)
            charsets.setdefault(sources, charset)
    for overlay in files.children(folder / "src/main"):
        if re.fullmatch(r"java-?\d+", overlay.name):
            roots.setdefault(overlay, Level(None, f"no source set of {script} names {overlay}"))
    return Module(folder, level_of(MAIN_TASK), tuple(roots.items()), tuple(charsets.items()))


def _is_a_project_above(settings: GradleSettings, files: BuildFiles) -> bool:
    """A generator leaves a settings script in each project, which the outer build ignores."""
    if len(settings.folders) > 1:
        return False
    with suppress(BrokenBuild):
        outer = next(filter(None, (settings_in(up, files) for up in settings.root.parents)), None)
        return outer is not None and settings.root in outer.projects
    return False


def locate(file: Path, files: BuildFiles) -> tuple[GradleSettings, str] | None:
    """The build, and the path of the innermost project that holds the file."""
    below: list[Path] = []
    settings = None
    for folder in file.parents:
        settings = settings_in(folder, files)
        if not settings and folder.name == "buildSrc":
            settings = single_project(folder)
        if settings and not _is_a_project_above(settings, files):
            break
        settings = None
        below.append(folder)
    for folder in below:
        if settings and folder in settings.projects:
            return settings, settings.projects[folder]
        has_script = any(files.exists(folder / name) for name in BUILD_FILES)
        if settings and not settings.complete:
            if has_script or folder / "src/main" in below or folder / "src/test" in below:
                return settings, ":" + ":".join(folder.relative_to(settings.root).parts)
        elif has_script:
            return single_project(folder), ROOT
    return (settings, settings.projects.get(settings.root, ROOT)) if settings else None
