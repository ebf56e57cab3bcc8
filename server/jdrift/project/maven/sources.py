"""The level of each of a module's source roots, in one effective model."""

import re
from dataclasses import replace
from pathlib import Path

from jdrift.project.files import BuildFiles
from jdrift.project.level import Charsets, Level, java_number
from jdrift.project.maven.compilation import CompilerExecution, compilation_of, compilations
from jdrift.project.maven.model import EffectivePom
from jdrift.project.maven.plugin import merged
from jdrift.project.xml import XmlElement

Roots = dict[Path, Level]

_EVERYTHING = ("**", "**/*", "**/*.java")
_MODULE_INFO = "module-info.java"
_FIRST_MULTI_RELEASE = 9


def usual_root(model: EffectivePom, goal: str) -> Path:
    return model.path(
        model.build["sourceDirectory" if goal == "compile" else "testSourceDirectory"]
    )


def whole_compilations(model: EffectivePom, goal: str) -> list[CompilerExecution]:
    """Those of the module's ordinary sources, as opposed to an overlay or a few files."""
    runs = [
        run
        for run in compilations(model, goal)
        if run.configuration.text_of("multiReleaseOutput") != "true"
    ]
    root = usual_root(model, goal)
    usual = [run for run in runs if root in run.roots]
    whole = [run for run in usual if all(glob in _EVERYTHING for glob in run.patterns("includes"))]
    default = _default_compilation(model, goal)
    partial = [run for run in runs if not _is_only_for_descriptors(run)]
    return whole or [run for run in partial if run in usual or run == default]


def usual_level(model: EffectivePom, goal: str) -> Level:
    """Sources that are compiled more than once must suit the lowest level."""
    declared = [level for _, level in declared_sources(model, goal)]
    levels = declared or [run.level() for run in whole_compilations(model, goal)]
    nothing = Level(None, f"{model.lineage.poms[0].path} turns the {goal} goal off")
    return min(levels, key=lambda level: (level.java is None, level.java), default=nothing)


def fallback_level(model: EffectivePom, goal: str) -> Level | None:
    """The plugin's default; or its settings, where another compiler has taken its place."""
    runs = whole_compilations(model, goal)
    if runs:
        return runs[0].plugin_default()
    return _default_compilation(model, goal).level()


def charsets(model: EffectivePom) -> Charsets:
    found: dict[Path, str | None] = {}
    for goal in ("testCompile", "compile"):
        for run in compilations(model, goal):
            found |= dict.fromkeys(run.roots, run.charset())
        usual = (*whole_compilations(model, goal), _default_compilation(model, goal))[0]
        found[usual_root(model, goal)] = found[model.folder] = usual.charset()
    return tuple(found.items())


def roots_of_tests(model: EffectivePom) -> list[Path]:
    """All of `src/test`, for its overlays, and what build-helper-maven-plugin adds."""
    roots = [usual_root(model, "testCompile"), model.folder / "src/test"]
    roots.append(model.path(model.build["directory"]) / "generated-test-sources")
    roots += [root for run in compilations(model, "testCompile") for root in run.roots]
    roots += [root for root, _ in declared_sources(model, "testCompile")]
    for pom in model.lineage.poms:
        for layer in (pom.project, *pom.project.find_all("profiles", "profile")):
            for run in layer.find_all("build", "plugins", "plugin", "executions", "execution"):
                if any(goal.text == "add-test-source" for goal in run.find_all("goals", "goal")):
                    roots += map(model.path, run.find_all("configuration", "sources", "*"))
    return roots


def declared_sources(model: EffectivePom, goal: str) -> list[tuple[Path, Level]]:
    """Maven 4's <sources>."""
    scope = "main" if goal == "compile" else "test"
    found = []
    for source in model.build.get("sources", XmlElement("sources")).children:
        release = source.find("targetVersion")
        is_java = source.text_of("lang") in ("", "java")
        if release and is_java and (source.text_of("scope") or "main") == scope:
            usual = XmlElement("directory", f"src/{source.text_of('module')}/{scope}/java")
            as_plugin = XmlElement("configuration", children=(replace(release, name="release"),))
            run = CompilerExecution(model, merged(as_plugin, model.compiler.configuration), False)
            found.append((model.path(source.find("directory") or usual), run.level()))
    return found


def special_roots(model: EffectivePom) -> Roots:
    """Overlays, module descriptors and whatever else has an execution of its own."""
    found = declared_sources(model, "compile") + declared_sources(model, "testCompile")
    descriptors = []
    for run in compilations(model, "compile") + compilations(model, "testCompile"):
        level = run.level()
        if not _is_only_for_descriptors(run):
            found += [(root, level) for root in run.roots]
        if (level.java or 0) >= _FIRST_MULTI_RELEASE and not run.of_tests:
            descriptors += [(root / _MODULE_INFO, level) for root in run.roots]
    known = [(root, level) for root, level in found + descriptors if level.java]
    return dict(sorted(known, key=lambda entry: -(entry[1].java or 0)))  # the lowest stays


def roots_named_for_a_release(usual: Path, level: Level, files: BuildFiles) -> Roots:
    """`src/main/java11`, which is often compiled by a parent or a plugin that we cannot see."""
    roots = {}
    for folder in files.children(usual.parent):
        name = re.fullmatch(r"java-?([0-9]+)", folder.name)
        java = java_number(name[1]) if name else None
        if java and level.java and java >= _FIRST_MULTI_RELEASE and java > level.java:
            roots[folder] = Level(java, f"{folder} (by the convention for multi-release folders)")
    return roots


def _default_compilation(model: EffectivePom, goal: str) -> CompilerExecution:
    return compilation_of(model, model.compiler.executions[f"default-{goal}"], goal)


def _is_only_for_descriptors(run: CompilerExecution) -> bool:
    includes = run.patterns("includes")
    return bool(includes) and all(re.search("(module|package)-info", glob) for glob in includes)
