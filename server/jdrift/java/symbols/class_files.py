"""Reads what a class file declares (JVMS chapter 4)."""

import struct
from dataclasses import dataclass, field

from jdrift.java import flags
from jdrift.java.types import CONSTRUCTOR

# Sizes of the constants that are skipped, by tag.
_CONSTANT_SIZES = {3: 4, 4: 4, 5: 8, 6: 8, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2}
_CONSTANT_SIZES |= {17: 4, 18: 4, 19: 2, 20: 2}
_UTF8, _LONG, _DOUBLE, _CLASS = 1, 5, 6, 7
_TARGET = "Ljava/lang/annotation/Target;"
_MAGIC = b"\xca\xfe\xba\xbe"


@dataclass
class Declaration:
    name: str
    flags: int
    descriptor: str
    signature: str
    """With generics, where it has any, and with what it throws."""
    is_preview: bool = False
    permitted: list[str] = field(default_factory=list)
    parameter_names: list[str] = field(default_factory=list)
    targets: list[str] | None = None
    """The constants in an annotation type's `@Target`, if it has one."""


@dataclass(frozen=True)
class ClassFile:
    declaration: Declaration
    """Its descriptor lists the supertypes."""
    members: list[Declaration]


def read_class(content: bytes) -> ClassFile:
    """Raises ValueError if the content is not a whole class file."""
    if not content.startswith(_MAGIC):
        raise ValueError("it is not a class file")
    try:
        return _read_class(_ClassFileReader(content))
    except (struct.error, LookupError, RecursionError) as error:
        raise ValueError("the class file is malformed") from error


def _read_class(reader: "_ClassFileReader") -> ClassFile:
    access, name = reader.number(), reader.class_name()
    parents = [reader.class_name(), *reader.class_names()]
    members = []
    for _ in ("fields", "methods"):
        for _ in range(reader.number()):
            member_access = reader.number()
            members.append(reader.declaration(reader.text(), member_access, reader.text()))
    descriptor = "".join(f"L{parent};" for parent in parents if parent)
    own = reader.declaration(name, access, descriptor)
    for member in members:
        # An inner class's constructor takes the outer instance, which no caller writes.
        outer = f"(L{name.rpartition('$')[0]};"
        is_inner = member.name == CONSTRUCTOR and not own.flags & flags.STATIC
        if (
            is_inner
            and member.signature.startswith(outer)
            and member.signature.startswith(member.descriptor)
        ):
            member.signature = "(" + member.signature.removeprefix(outer)
            member.parameter_names = []
    return ClassFile(own, members)


class _ClassFileReader:
    def __init__(self, content: bytes) -> None:
        self._content, self._at = content, 8
        self._constants: dict[int, int] = {}
        """Where each one starts."""
        index, count = 1, self.number()
        while index < count:
            tag = content[self._at]
            self._at = self._constants[index] = self._at + 1
            size = self.number() if tag == _UTF8 else 2 if tag == _CLASS else _CONSTANT_SIZES[tag]
            self._at += size
            index += 2 if tag in (_LONG, _DOUBLE) else 1

    def number(self, size: int = 2) -> int:
        self._at += size
        value: int = struct.unpack_from(">" + " BH I"[size], self._content, self._at - size)[0]
        return value

    def text(self) -> str:
        return self._text(self.number())

    def class_name(self) -> str:
        index = self.number()
        return self._text(self._constant(index)) if index else ""

    def class_names(self) -> list[str]:
        return [self.class_name() for _ in range(self.number())]

    def declaration(self, name: str, access: int, descriptor: str) -> Declaration:
        found, throws = Declaration(name, access, descriptor, descriptor), []
        for _ in range(self.number()):
            attribute, length = self.text(), self.number(4)
            end = self._at + length
            match attribute:
                case "Signature":
                    found.signature = self.text()
                case "Exceptions":
                    throws = self.class_names()
                case "PermittedSubclasses":
                    found.permitted = self.class_names()
                case "MethodParameters":
                    found.parameter_names = self._parameter_names()
                case "Code" if not found.parameter_names:
                    found.parameter_names = self._first_locals(found)
                case "Deprecated":
                    found.flags |= flags.DEPRECATED
                case "Record":
                    found.flags |= flags.RECORD
                case "InnerClasses":
                    self._read_own_nesting(found)
                case "RuntimeVisibleAnnotations" | "RuntimeInvisibleAnnotations":
                    kinds = dict(self._annotation() for _ in range(self.number()))
                    found.is_preview |= any("PreviewFeature" in kind for kind in kinds)
                    found.targets = kinds.get(_TARGET, found.targets)
            self._at = end
        if "^" not in found.signature:
            found.signature += "".join(f"^L{exception};" for exception in throws)
        return found

    def _parameter_names(self) -> list[str]:
        indexes = [self.number(4) >> 16 for _ in range(self.number(1))]
        return [self._text(index) for index in indexes] if all(indexes) else []

    def _first_locals(self, method: Declaration) -> list[str]:
        """The parameters, in a class that was compiled for debugging."""
        self._at += 4
        code = self.number(4)
        self._at += code
        handlers = self.number()
        self._at += 8 * handlers
        for _ in range(self.number()):
            attribute, length = self.text(), self.number(4)
            if attribute == "LocalVariableTable":
                rows = struct.iter_unpack(">5H", self._content[self._at + 2 : self._at + length])
                first = sorted((slot, name) for start, _, name, _, slot in rows if start == 0)
                return [
                    self._text(name) for slot, name in first if slot or method.flags & flags.STATIC
                ]
            self._at += length
        return []

    def _read_own_nesting(self, found: Declaration) -> None:
        """Only here is a nested class private or static."""
        for _ in range(self.number()):
            inner, _, _, access = self.class_name(), self.number(), self.number(), self.number()
            if inner == found.name:
                found.flags = found.flags & (flags.RECORD | flags.DEPRECATED) | access

    def _constant(self, index: int) -> int:
        start = self._constants[index]
        return int.from_bytes(self._content[start : start + 2])

    def _text(self, index: int) -> str:
        start = self._constants[index] + 2
        return self._content[start : start + self._constant(index)].decode(errors="replace")

    def _annotation(self) -> tuple[str, list[str]]:
        """Its type, and the names of the enum constants among its values."""
        kind, constants = self.text(), []
        for _ in range(self.number()):
            self.number()
            constants += self._enum_constants()
        return kind, constants

    def _enum_constants(self) -> list[str]:
        """Reads one value of an annotation."""
        match chr(self.number(1)):
            case "@":
                self._annotation()
            case "[":
                return [name for _ in range(self.number()) for name in self._enum_constants()]
            case "e":
                self.number()
                return [self.text()]
            case _:
                self.number()
        return []
