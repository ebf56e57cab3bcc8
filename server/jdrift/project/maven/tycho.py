"""Eclipse plug-ins, which Tycho compiles with a plugin of its own, and often without a pom."""

from dataclasses import replace
from pathlib import Path

from jdrift.project.files import BuildFiles
from jdrift.project.maven.lineage import POM, Lineage, Pom, lineage_of, parse_pom
from jdrift.project.maven.repository import MavenRepository
from jdrift.project.osgi import BUILD_PROPERTIES, MANIFEST
from jdrift.project.xml import XmlElement, parse_xml

COMPILER = "tycho-compiler-plugin"
PACKAGINGS = ("eclipse-plugin", "eclipse-test-plugin")
_POMLESS_EXTENSIONS = ("tycho-build", "tycho-pomless")


def is_pomless_bundle(folder: Path, files: BuildFiles) -> bool:
    if not (files.exists(folder / BUILD_PROPERTIES) and files.exists(folder / MANIFEST)):
        return False
    listings = (files.parse(above / ".mvn/extensions.xml", parse_xml) for above in folder.parents)
    extensions = next(filter(None, listings), XmlElement("extensions"))
    return any(node.text in _POMLESS_EXTENSIONS for node in extensions.find_all("*", "artifactId"))


def pomless_lineage(folder: Path, repository: MavenRepository, files: BuildFiles) -> Lineage:
    """Tycho makes up a pom, whose parent is the nearest one above."""
    bundle = Pom(
        folder / MANIFEST, XmlElement("project", children=(XmlElement("packaging", PACKAGINGS[0]),))
    )
    for above in folder.parents:
        if parent := files.parse(above / POM, parse_pom):
            lineage = lineage_of(Pom(above / POM, parent), repository, files)
            return replace(lineage, poms=(bundle, *lineage.poms))
    return Lineage((bundle,))
