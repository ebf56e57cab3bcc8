"""Reads what a class file declares (JVMS chapter 4)."""

import io
from dataclasses import dataclass

# Sizes of the constants that are skipped, by tag.
_CONSTANT_SIZES = {3: 4, 4: 4, 5: 8, 6: 8, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2}
_CONSTANT_SIZES |= {17: 4, 18: 4, 19: 2, 20: 2}
_UTF8, _LONG, _DOUBLE, _CLASS = 1, 5, 6, 7


@dataclass(frozen=True)
class Declaration:
    name: str
    modifiers: int
    descriptor: str
    signature: str
    """With generics, where it has any."""
    is_preview: bool


@dataclass(frozen=True)
class ClassFile:
    declaration: Declaration
    """Its descriptor lists the supertypes."""
    members: list[Declaration]


def read_class(content: bytes) -> ClassFile:
    reader = _Reader(content[8:])
    reader.read_constants()
    modifiers, name = reader.number(), reader.class_name()
    parents = [reader.class_name(), *(reader.class_name() for _ in range(reader.number()))]
    members = []
    for _ in ("fields", "methods"):
        for _ in range(reader.number()):
            member_modifiers = reader.number()
            members.append(reader.declaration(reader.text(), member_modifiers, reader.text()))
    descriptor = "".join(f"L{parent};" for parent in parents if parent)
    return ClassFile(reader.declaration(name, modifiers, descriptor), members)


class _Reader(io.BytesIO):
    def number(self, size: int = 2) -> int:
        return int.from_bytes(self.read(size))

    def read_constants(self) -> None:
        self.texts: dict[int, str] = {}
        self.classes: dict[int, int] = {}
        index, count = 1, self.number()
        while index < count:
            tag = self.number(1)
            if tag == _UTF8:
                self.texts[index] = self.read(self.number()).decode(errors="replace")
            elif tag == _CLASS:
                self.classes[index] = self.number()
            else:
                self.read(_CONSTANT_SIZES[tag])
            index += 2 if tag in (_LONG, _DOUBLE) else 1

    def text(self) -> str:
        return self.texts[self.number()]

    def class_name(self) -> str:
        index = self.number()
        return self.texts[self.classes[index]] if index else ""

    def declaration(self, name: str, modifiers: int, descriptor: str) -> Declaration:
        signature, annotations = descriptor, []
        for _ in range(self.number()):
            attribute, length = self.text(), self.number(4)
            end = self.tell() + length
            if attribute == "Signature":
                signature = self.text()
            elif attribute in ("RuntimeVisibleAnnotations", "RuntimeInvisibleAnnotations"):
                annotations += [self._annotation() for _ in range(self.number())]
            self.seek(end)
        is_preview = any("PreviewFeature" in annotation for annotation in annotations)
        return Declaration(name, modifiers, descriptor, signature, is_preview)

    def _annotation(self) -> str:
        kind = self.text()
        for _ in range(self.number()):
            self.number()
            self._skip_value()
        return kind

    def _skip_value(self) -> None:
        match self.read(1):
            case b"@":
                self._annotation()
            case b"[":
                for _ in range(self.number()):
                    self._skip_value()
            case tag:
                self.read(4 if tag == b"e" else 2)
