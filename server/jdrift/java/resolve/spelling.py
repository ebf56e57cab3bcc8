"""A method's header as another class would write it, with the wildcards that types lose."""

import re
from typing import NamedTuple

from tree_sitter import Node

from jdrift.java import flags
from jdrift.java.resolve.hierarchy import Inherited
from jdrift.java.resolve.names import FileNames
from jdrift.java.symbols.binary import BinaryClass
from jdrift.java.symbols.signatures import PRIMITIVES, dotted
from jdrift.java.symbols.sources import SourceClass
from jdrift.java.syntax import child_of_type, descendants, parts, text_of
from jdrift.java.types import ARRAY, CONSTRUCTOR, Type

_UNKNOWN = "\0"
_WORD = re.compile(r"(?<![.\w])\w+")
_PIECE = re.compile(r"[^<;:]+")
_QUALIFIED = re.compile(r"(?:[a-z_]\w*\.)+([A-Z][\w$]*)")


class Spelling(NamedTuple):
    text: str
    """Without modifiers. Classes have simple names, and a name that is not known is `_`."""
    classes: tuple[str, ...]
    """Their qualified names."""


def spelling_in(body: Node, names: FileNames, method: Inherited) -> Spelling | None:
    """For the class with this body. None if the method is generated, or a type is not known."""
    if not (declared := _as_declared(method)):
        return None
    variables = method.owner.declaration.type_parameters
    arguments = _written_arguments(body, names, method.owner.type)
    arguments = arguments or list(map(_qualified, method.owner.type.arguments))
    words = dict.fromkeys(variables, _UNKNOWN) | dict(zip(variables, arguments, strict=False))
    words = {old: new for old, new in words.items() if old not in method.member.type_parameters}
    for qualified in declared.classes:  # as in `Parser.Builder`, where only Parser is in scope
        outer, _, simple = qualified.rpartition(".")
        short, inside = outer.rpartition(".")[2], body.children[0]
        if names.import_of(simple, inside) != qualified and names.import_of(short, inside) == outer:
            words[simple] = f"{short}.{simple}"
    text, more = _with_simple_names(_WORD.sub(lambda w: words.get(w[0], w[0]), declared.text))
    classes = (one for one in declared.classes if one.rpartition(".")[2] not in words)
    return None if _UNKNOWN in text else Spelling(text, (*classes, *more))


def _written_arguments(body: Node, names: FileNames, supertype: Type) -> list[str]:
    """Of a direct supertype."""
    holder = body.parent or body
    clauses = filter(None, map(holder.child_by_field_name, ("superclass", "interfaces", "type")))
    for node in (one for clause in clauses for one in descendants(clause)):
        if node.type == "generic_type" and names.type_written(node) == supertype:
            return list(map(text_of, parts(parts(node)[-1])))
    return []


def _qualified(type_: Type | None) -> str:
    if type_ is None or type_.is_bound or type_.name == "?":
        return _UNKNOWN
    inner = ", ".join(map(_qualified, type_.arguments))
    return f"{inner}[]" if type_.name == ARRAY else f"{type_.name}<{inner}>".removesuffix("<>")


def _as_declared(method: Inherited) -> Spelling | None:
    owner, member = method.owner.declaration, method.member
    at = next(at for at, one in enumerate(owner.methods(member.name)) if one is member)
    if isinstance(owner, BinaryClass):
        return _compiled(owner.signatures(member.name)[at], method)
    if isinstance(owner, SourceClass) and (nodes := owner.declarations(member.name)[at:]):
        return _written(nodes[0], owner)
    return None


def _with_simple_names(text: str) -> Spelling:
    classes = tuple(found[0] for found in _QUALIFIED.finditer(text))
    return Spelling(_QUALIFIED.sub(r"\1", text), classes)


def _written(node: Node, owner: SourceClass) -> Spelling:
    skipped = child_of_type(node, "modifiers"), node.child_by_field_name("body")
    header = [one for one in node.named_children if one not in skipped and not one.is_extra]
    types = (
        one
        for part in header
        for one in descendants(part)
        if one.type == "type_identifier" and not (one.prev_sibling and one.prev_sibling.type == ".")
    )
    classes = filter(None, (owner.import_of(text_of(one), one) for one in types))
    return Spelling(" ".join(map(text_of, header)), tuple(classes))


def _compiled(signature: str, method: Inherited) -> Spelling:
    member, reader = method.member, _SignatureSpeller(signature.replace("^", ""))
    variables = reader.type_parameters()
    reader.take("(")
    types, (result, *throws) = reader.types_until(")"), reader.types_until("")
    if member.flags & flags.VARARGS:
        types[-1] = types[-1].removesuffix("[]") + "..."
    names = member.parameter_names or "_" * len(types)
    parameters = ", ".join(map(" ".join, zip(types, names, strict=True)))
    head = (
        method.owner.type.simple_name if member.name == CONSTRUCTOR else f"{result} {member.name}"
    )
    tail = f" throws {', '.join(throws)}" if throws else ""
    return _with_simple_names(f"{variables}{head}({parameters}){tail}")


class _SignatureSpeller:
    """From a class file's signature (JVMS 4.7.9.1) to Java with qualified names."""

    def __init__(self, rest: str) -> None:
        self._rest = rest

    def take(self, mark: str) -> bool:
        found = self._rest[:1] == mark
        self._rest = self._rest[found:]
        return found

    def type_parameters(self) -> str:
        if not self.take("<"):
            return ""
        variables = []
        while not self.take(">"):
            name, bounds = self._name(), []
            while self.take(":"):
                bounds += [] if self._rest.startswith(":") else [self._type()]
            is_free = bounds == ["java.lang.Object"]
            variables.append(name if is_free else f"{name} extends {' & '.join(bounds)}")
        return f"<{', '.join(variables)}> "

    def types_until(self, end: str) -> list[str]:
        types = []
        while not self.take(end):
            types.append(self._type())
        return types

    def _type(self) -> str:
        kind, self._rest = self._rest[0], self._rest[1:]
        if kind in "+-":
            return f"? {'extends' if kind == '+' else 'super'} {self._type()}"
        if kind == "[":
            return f"{self._type()}[]"
        if kind not in "LT":
            return PRIMITIVES.get(kind, "?")
        text = ""
        while not self.take(";"):
            text += f"<{', '.join(self.types_until('>'))}>" if self.take("<") else self._name()
        return text

    def _name(self) -> str:
        found = _PIECE.match(self._rest)
        assert found
        self._rest = self._rest[found.end() :]
        return dotted(found[0])
