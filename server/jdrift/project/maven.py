"""The Java level in the compiler properties of the nearest pom."""

import re
from pathlib import Path

from lxml import etree

from jdrift.errors import first_line
from jdrift.project.level import Level

_PROPERTIES = ("maven.compiler.release", "maven.compiler.source")
_PARSER = etree.XMLParser(resolve_entities=False, no_network=True)


def level_of(source_file: Path) -> Level:
    poms = (folder / "pom.xml" for folder in source_file.absolute().parents)
    pom = next((pom for pom in poms if pom.is_file()), None)
    if pom is None:
        return Level(None, "no pom.xml above this file")
    try:
        root = etree.fromstring(pom.read_bytes(), _PARSER)
    except (etree.XMLSyntaxError, OSError) as error:
        return Level(None, f"{pom} cannot be read: {first_line(error)}")
    properties = {etree.QName(node).localname: node for node in root.iterfind("{*}properties/*")}
    name = next((name for name in _PROPERTIES if name in properties), "")
    while (node := properties.pop(name, None)) is not None:
        value = (node.text or "").strip()
        if number := re.fullmatch(r"(?:1\.)?(\d+)", value):
            return Level(int(number[1]), f"{pom}:{node.sourceline}")
        name = value.removeprefix("${").removesuffix("}")
    return Level(None, f"{pom} gives no number for {' or '.join(_PROPERTIES)}")
