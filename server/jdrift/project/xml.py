"""XML as immutable nodes that know their file and line, without namespaces or comments."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lxml import etree

from jdrift.project.files import BrokenBuild

# Maven builds poms that have these faults: `&oslash;` or a Latin-1 letter in an author's name,
# and `xsi:` without its namespace.
_HARMLESS = {
    "ERR_UNDECLARED_ENTITY",
    "WAR_UNDECLARED_ENTITY",
    "ERR_INVALID_ENCODING",
    "NS_ERR_UNDEFINED_NAMESPACE",
    "WAR_NS_URI",
}


@dataclass(frozen=True, slots=True)
class XmlElement:
    name: str
    text: str = ""
    place: str = ""
    """`path:line`"""
    children: tuple["XmlElement", ...] = ()
    attributes: dict[str, str] = field(default_factory=dict)

    def find_all(self, *path: str) -> list["XmlElement"]:
        """The nodes at this path of names, in which `*` is any name."""
        nodes = [self]
        for name in path:
            nodes = [kid for node in nodes for kid in node.children if name in (kid.name, "*")]
        return nodes

    def find(self, *path: str) -> "XmlElement | None":
        return next(reversed(self.find_all(*path)), None)

    def text_of(self, *path: str) -> str:
        node = self.find(*path)
        return node.text if node else ""


def parse_xml(path: Path, content: bytes, skipped: tuple[str, ...] = ()) -> XmlElement:
    """Elements with a `skipped` name are left out, at any depth."""
    parser: Any = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True, recover=True
    )
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError:
        root = None
    if root is not None and _declares_entities(root):
        raise BrokenBuild(f"{path} declares XML entities, which are never expanded")
    for error in parser.error_log.filter_from_errors():
        if error.type_name not in _HARMLESS:
            cause = error.message.strip().splitlines()[0]
            raise BrokenBuild(f"{path}:{error.line} is not valid XML ({cause})")
    if root is None:
        raise BrokenBuild(f"{path} is not XML")
    etree.strip_elements(root, *(f"{{*}}{name}" for name in skipped))
    return _node(root, str(path))


def _declares_entities(root: Any) -> bool:
    dtd = root.getroottree().docinfo.internalDTD
    return dtd is not None and bool(dtd.entities())


def _node(element: Any, path: str) -> XmlElement:
    return XmlElement(
        element.tag.rpartition("}")[2].rpartition(":")[2],
        _text(element),
        f"{path}:{element.sourceline}",
        tuple([_node(child, path) for child in element if isinstance(child.tag, str)]),
        dict(element.items()),
    )


def _text(element: Any) -> str:
    try:
        return str(element.text or "").strip()
    except UnicodeDecodeError:  # Some releases of libxml2 pass on the bytes they complained of.
        return "\ufffd"
