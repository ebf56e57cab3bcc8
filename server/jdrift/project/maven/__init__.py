"""Maven builds, read as Maven would read them and never run."""

from pathlib import Path

from jdrift.project.files import BuildFiles
from jdrift.project.level import Module
from jdrift.project.maven import sources, tycho
from jdrift.project.maven.invocation import invocation_for
from jdrift.project.maven.jdks import level_among, models_by_jdk, noted
from jdrift.project.maven.lineage import POM, Pom, lineage_of, parse_pom
from jdrift.project.maven.model import effective_model
from jdrift.project.maven.profiles import Circumstances
from jdrift.project.source_sets import MAIN, TEST


def module_in(folder: Path, files: BuildFiles, m2: Path) -> Module | None:
    """`m2` is the user's Maven folder, with settings.xml and the local repository."""
    project = files.parse(folder / POM, parse_pom)
    if project is None and not tycho.is_pomless_bundle(folder, files):
        return None
    invocation = invocation_for(folder, m2, files)
    if project:
        lineage = lineage_of(Pom(folder / POM, project), invocation.repository, files)
    else:
        lineage = tycho.pomless_lineage(folder, invocation.repository, files)
    models = models_by_jdk(
        lambda jdk: effective_model(lineage, Circumstances(folder, invocation, files, jdk))
    )
    main, tests = level_among(models, "compile"), level_among(models, "testCompile")
    usual = {
        sources.usual_root(models[0], "testCompile"): tests if tests.java else main,
        sources.usual_root(models[0], "compile"): main,
    }
    roots: sources.Roots = {}
    for root, level in usual.items():
        roots |= sources.roots_named_for_a_release(root, level, files)
    for model in reversed(models):
        roots |= {root: noted(level, model) for root, level in sources.special_roots(model).items()}
    kinds = {root: TEST for model in models for root in sources.roots_of_tests(model)}
    kinds[sources.usual_root(models[0], "compile")] = MAIN
    levels, charsets = tuple((roots | usual).items()), sources.charsets(models[0])
    return Module(folder, main, levels, charsets, tuple(kinds.items()))
