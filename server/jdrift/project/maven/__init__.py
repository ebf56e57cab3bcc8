"""Maven builds, read as Maven would read them and never run."""

from dataclasses import replace
from pathlib import Path

from jdrift.project.files import BuildFiles
from jdrift.project.level import Level, Module
from jdrift.project.maven import sources
from jdrift.project.maven.invocation import invocation_for
from jdrift.project.maven.lineage import POM, Lineage, Pom, lineage_of, parse_pom
from jdrift.project.maven.model import Model, effective_model
from jdrift.project.maven.profiles import Circumstances

# We cannot know which JDK runs Maven. These are tried in turn, where profiles make it matter.
_LIKELY_JDKS = (25, 21, 17, 11, 8)


def module_in(folder: Path, files: BuildFiles, m2: Path) -> Module | None:
    """`m2` is the user's Maven folder, with settings.xml and the local repository."""
    project = files.parse(folder / POM, parse_pom)
    if project is None:
        return None
    invocation = invocation_for(folder, m2, files)
    lineage = lineage_of(Pom(folder / POM, project), invocation.repository, files)
    models = [
        effective_model(lineage, Circumstances(folder, invocation, files, jdk))
        for jdk in (None, *_jdks_that_matter(lineage))
    ]
    main, tests = _level(models, "compile"), _level(models, "testCompile")
    usual = {
        sources.usual_root(models[0], "testCompile"): tests if tests.java else main,
        sources.usual_root(models[0], "compile"): main,
    }
    roots: sources.Roots = {}
    for root, level in usual.items():
        roots |= sources.roots_named_for_a_release(root, level, files)
    for model in reversed(models):
        roots |= {
            root: _noted(level, model) for root, level in sources.special_roots(model).items()
        }
    return Module(folder, main, tuple((roots | usual).items()), sources.charsets(models[0]))


def _jdks_that_matter(lineage: Lineage) -> tuple[int, ...]:
    asked = any(pom.project.find("profiles", "*", "activation", "jdk") for pom in lineage.poms)
    return _LIKELY_JDKS if asked else ()


def _level(models: list[Model], goal: str) -> Level:
    """The level outside the JDK's profiles, unless the project's own poms state it only there."""
    levels = [_noted(sources.usual_level(model, goal), model) for model in models]
    known = [level for level in levels if level.java]
    if not known:
        return sources.fallback_level(models[0], goal) or levels[0]
    level = next((level for level in known if _is_stated(level, models[0].lineage)), known[0])
    return replace(level, preview=any(one.preview and one.java == level.java for one in known))


def _is_stated(level: Level, lineage: Lineage) -> bool:
    """As opposed to being the default of a published parent."""
    published = [f"{pom.path}:" for pom in lineage.poms if not pom.own]
    if lineage.convention:
        published.append(f"{lineage.convention.place} (by")
    return not level.source.startswith(tuple(published))


def _noted(level: Level, model: Model) -> Level:
    if model.jdk is None:
        return level
    return replace(
        level, source=f"{level.source} (with the profiles that JDK {model.jdk} activates)"
    )
