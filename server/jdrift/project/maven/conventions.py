"""What well-known parents do, for a project that has not yet been built on this machine."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase

from jdrift.project.xml import XmlElement


@dataclass(frozen=True)
class Convention:
    parent: str
    """`groupId:artifactId`, with `*` for a family of parents."""
    since: str
    """It holds from this version up to that of the parent's next row."""
    through: str
    """A property that the parent sets to `${property}`, or a parameter of the compiler plugin."""
    property: str | None
    """What a child sets. None if the parent writes its default straight into `through`."""
    default: str | None


_BOOT = "org.springframework.boot:spring-boot-starter-parent"
_APACHE = "org.apache:apache"
_COMMONS = "org.apache.commons:commons-parent"
_MOJO = "org.codehaus.mojo:mojo-parent"
_KIWI = "org.kiwiproject:kiwi-parent"
_SOURCE, _RELEASE = "maven.compiler.source", "maven.compiler.release"

CONVENTIONS = (
    Convention(_BOOT, "1", _SOURCE, "java.version", "1.6"),
    Convention(_BOOT, "2", _SOURCE, "java.version", "1.8"),
    Convention(_BOOT, "3", _SOURCE, "java.version", "17"),
    Convention(_BOOT, "3.1", _RELEASE, "java.version", "17"),
    Convention(_BOOT, "5", _RELEASE, "java.version", None),
    Convention(_APACHE, "6", "source", None, "1.4"),
    Convention(_APACHE, "15", _SOURCE, _SOURCE, "1.4"),
    Convention(_APACHE, "17", _SOURCE, _SOURCE, "1.5"),
    Convention(_APACHE, "18", _SOURCE, _SOURCE, "1.6"),
    Convention(_APACHE, "20", _SOURCE, _SOURCE, "1.7"),
    Convention(_APACHE, "24", _SOURCE, _SOURCE, None),
    Convention(_APACHE, "25", _SOURCE, "maven.compiler.target", "1.7"),
    Convention(_APACHE, "32", _RELEASE, "maven.compiler.target", "7"),
    Convention(_APACHE, "34", _RELEASE, "maven.compiler.target", "8"),
    Convention(_APACHE, "36", _RELEASE, "javaVersion", "8"),
    Convention(_APACHE, "40", _RELEASE, "javaVersion", None),
    Convention(_COMMONS, "5", "source", "maven.compile.source", "1.3"),
    Convention(_COMMONS, "29", _SOURCE, "maven.compile.source", None),
    Convention(_COMMONS, "32", "source", _SOURCE, "1.3"),
    Convention(_COMMONS, "57", "source", _SOURCE, None),
    Convention(_MOJO, "1", "source", "mojo.java.target", None),
    Convention(_MOJO, "40", "source", "mojo.java.target", "1.7"),
    Convention(_MOJO, "41", _SOURCE, "mojo.java.target", None),
    Convention("io.airlift:airbase", "1", "source", "project.build.targetJdk", None),
    Convention("org.basepom:basepom-*", "1", "source", "project.build.targetJdk", None),
    Convention("com.io7m.primogenitor:*", "8", "release", "io7m.java.targetJavaVersion", None),
    Convention(_KIWI, "3", "release", "maven-compiler-plugin.java.release", "17"),
    Convention(_KIWI, "4", "release", "maven-compiler-plugin.java.release", None),
    Convention("org.avaje:java11-oss", "1", _RELEASE, _RELEASE, "11"),
)


def version_key(version: str) -> tuple[int, ...]:
    """Empty if it does not start with a number."""
    numbers = re.match(r"[0-9]{1,9}(\.[0-9]{1,9})*", version)
    return tuple(map(int, numbers[0].split("."))) if numbers else ()


def conventional_pom(name: str, version: str, place: str) -> XmlElement | None:
    """The least pom that behaves as this parent does. All of its nodes are at `place`."""
    rows = [
        row
        for row in CONVENTIONS
        if fnmatchcase(name, row.parent) and version_key(row.since) <= version_key(version)
    ]
    if not rows:
        return None
    row = rows[-1]

    def node(tag: str, *children: XmlElement, text: str = "") -> XmlElement:
        return XmlElement(tag, text, place, children)

    link = node(row.through, text=f"${{{row.property}}}" if row.property else row.default or "")
    defaults = [node(row.property, text=row.default)] if row.property and row.default else []
    if row.through in (_SOURCE, _RELEASE):
        links = [link] if row.through != row.property else []
        return node("project", node("properties", *links, *defaults))
    compiler = node("artifactId", text="maven-compiler-plugin")
    plugins = node("plugins", node("plugin", compiler, node("configuration", link)))
    return node(
        "project", node("properties", *defaults), node("build", node("pluginManagement", plugins))
    )
