"""A module's two compile classpaths: that of its main sources, and that of its tests."""

from dataclasses import replace
from pathlib import Path

from jdrift.project.dependencies import ClasspathBuilder, Classpaths, Dependencies, Library
from jdrift.project.files import BuildFiles
from jdrift.project.maven import module_in, sources, tycho
from jdrift.project.maven.descriptors import Descriptors
from jdrift.project.maven.invocation import Invocation, invocation_for
from jdrift.project.maven.jdks import downloading_jdk
from jdrift.project.maven.lineage import POM, Pom, lineage_of, parse_pom
from jdrift.project.maven.model import effective_model
from jdrift.project.maven.profiles import Circumstances
from jdrift.project.maven.reactor import Reactor
from jdrift.project.maven.repository import MavenRepository
from jdrift.project.maven.resolution import Resolved, resolve
from jdrift.project.osgi import MANIFEST
from jdrift.project.source_sets import kind_named
from jdrift.workspace.disk import absolute

_MAIN_SCOPES = ("compile", "provided", "system")


def classpaths_in(folder: Path, files: BuildFiles, m2: Path) -> Classpaths | None:
    if not (module := module_in(folder, files, m2)):
        return None
    bundles = f"the bundles that {folder / MANIFEST} requires are not read"
    if not (project := files.parse(folder / POM, parse_pom)):
        return Classpaths(Dependencies(problems=(bundles,)))
    pom, invocation = Pom(folder / POM, project), invocation_for(folder, m2, files)
    repository = invocation.repository
    given = Circumstances(folder, invocation, files, downloading_jdk(module.main.java, files))
    model = effective_model(lineage_of(pom, repository, files), given)
    reactor = Reactor(model.lineage, given)
    # The user's profiles and properties do not reach into a library's pom.
    descriptors = Descriptors(replace(given, invocation=Invocation(repository)), reactor.find)
    own = descriptors.of_pom(pom, given)
    tree = resolve(own, descriptors)
    program = "./mvnw" if files.exists(reactor.top / "mvnw") else "mvn"

    def classpath(nodes: list[Resolved]) -> Dependencies:
        findings = ClasspathBuilder(files, missing=[*own.missing], problems=[*own.problems])
        for node in nodes:
            _add(node, findings, repository, folder)
        return findings.finish(f"{program} test-compile", reactor.top)

    main, tests = classpath([node for node in tree if node.scope in _MAIN_SCOPES]), classpath(tree)
    roots = dict.fromkeys(sources.roots_of_tests(model), tests)
    found = Classpaths(main, tuple((roots | {sources.usual_root(model, "compile"): main}).items()))
    return found.despite(bundles) if model.packaging in tycho.PACKAGINGS else found


def _add(
    node: Resolved, findings: ClasspathBuilder, repository: MavenRepository, folder: Path
) -> None:
    dependency, descriptor = node.dependency, node.descriptor
    named = dependency.coordinates
    if dependency.scope == "system":
        findings.add_file(absolute(folder / dependency.system_path.replace("\\", "/")), *named)
        return
    if not descriptor.folder and ("${" in str(dependency) or not named.version):
        # A parent or a BOM that is missing would explain it, and is reported already.
        if not findings.missing:
            findings.problems.append(f"no pom completes the dependency {dependency}")
        return
    findings.missing += descriptor.missing
    findings.problems += descriptor.problems
    if dependency.extension != "jar":
        return
    if descriptor.folder:
        findings.add_module(descriptor.folder, with_tests=kind_named(dependency.classifier).is_test)
    elif jar := repository.find(named, "jar", dependency.classifier):
        findings.libraries.append(Library(*named, jar))
    else:
        findings.missing.append(str(dependency))
