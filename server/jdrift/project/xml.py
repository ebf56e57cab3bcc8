"""XML as immutable nodes that know their file and line, without namespaces or comments."""

from dataclasses import dataclass, field
from pathlib import Path

from lxml import etree

from jdrift.errors import first_line
from jdrift.project.files import BrokenBuild


@dataclass(frozen=True)
class Node:
    name: str
    text: str
    place: str
    """`path:line`"""
    children: tuple["Node", ...] = ()
    attributes: dict[str, str] = field(default_factory=dict)

    def find_all(self, *path: str) -> list["Node"]:
        """The nodes at this path of names, in which `*` is any name."""
        nodes = [self]
        for name in path:
            nodes = [
                child for node in nodes for child in node.children if name in (child.name, "*")
            ]
        return nodes

    def find(self, *path: str) -> "Node | None":
        return next(reversed(self.find_all(*path)), None)

    def text_of(self, *path: str) -> str:
        node = self.find(*path)
        return node.text if node else ""


def parse_xml(path: Path, content: bytes) -> Node:
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        cause = first_line(error).split(", line ")[0]
        raise BrokenBuild(f"{path}:{error.lineno or 1} is not valid XML ({cause})") from error
    return _node(root, path)


def _node(element: etree._Element, path: Path) -> Node:
    return Node(
        str(element.tag).rpartition("}")[2],
        (element.text or "").strip(),
        f"{path}:{element.sourceline}",
        tuple(_node(child, path) for child in element if isinstance(child.tag, str)),
        {str(name): str(value) for name, value in element.items()},
    )
