"""`${name}` expressions, followed to the line that holds the value."""

import re
from dataclasses import dataclass

from jdrift.project.files import BrokenBuild
from jdrift.project.xml import XmlElement

_REFERENCE = re.compile(r"\$\{([^${}]+)}")
_MAX_DEPTH = 100
_MAX_CHARACTERS = 100_000


@dataclass(frozen=True)
class PropertyValue:
    text: str
    """A reference to an undefined property stays as it was written."""
    trail: tuple[str, ...]
    """The places that led to it. The last one decided."""

    @property
    def undefined(self) -> str | None:
        reference = _REFERENCE.search(self.text)
        return reference[1] if reference else None


class Properties:
    def __init__(self, definitions: dict[str, XmlElement]) -> None:
        self._definitions = definitions
        self._values: dict[str, PropertyValue] = {}

    def get(self, name: str, waiting: tuple[str, ...] = ()) -> PropertyValue | None:
        node = self._definitions.get(name)
        if node is None:
            return None
        if name in waiting:
            cycle = " -> ".join((*waiting[waiting.index(name) :], name))
            raise BrokenBuild(f"{node.place} is in a cycle of properties ({cycle})")
        if len(waiting) > _MAX_DEPTH:
            raise BrokenBuild(f"{node.place} is in a chain of over {_MAX_DEPTH} properties")
        if name not in self._values:
            self._values[name] = self.expand(node, (*waiting, name))
        return self._values[name]

    def text(self, written: str, place: str) -> str:
        return self.expand(XmlElement("", written, place)).text if "${" in written else written

    def expand(self, node: XmlElement, waiting: tuple[str, ...] = ()) -> PropertyValue:
        trail: tuple[str, ...] = (node.place,)
        length = len(node.text)

        def substitute(reference: re.Match[str]) -> str:
            nonlocal trail, length
            value = self.get(reference[1], waiting)
            if value is None:
                return reference[0]
            trail, length = (node.place, *value.trail), length + len(value.text)
            if length > _MAX_CHARACTERS:
                raise BrokenBuild(f"{node.place} expands to over {_MAX_CHARACTERS:,} characters")
            return value.text

        return PropertyValue(_REFERENCE.sub(substitute, node.text).strip(), trail)
