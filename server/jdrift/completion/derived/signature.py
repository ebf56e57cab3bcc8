"""A method's or constructor's header, read from text that need not parse."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from jdrift.java.lexer import KEYWORDS, mask

ACCESS = ("public", "protected", "private")
_MODIFIERS = "|".join((*ACCESS, "static|final|abstract|default|synchronized|native|sealed"))
_ANNOTATION = r"@[\w.]++(?:\((?:[^()]++|\([^()]*+\))*+\))?"
_LEAD = re.compile(rf"\s*+({_ANNOTATION}|{_MODIFIERS})\s++")
_METHOD = re.compile(
    r"([\w$\s<>\[\],.?&@]*?)\s*\b([\w$]+)\s*\((.*)\)\s*(throws\s[^()]*)?", re.DOTALL
)
_PARAMETER = re.compile(r"(.*[\s.>\]])([\w$]+)\s*", re.DOTALL)
_USUAL_NAMES = {"Object": "o", "String": "s", "Throwable": "cause"}


class Variable(NamedTuple):
    type: str
    name: str


class Signature(NamedTuple):
    lead: tuple[str, ...]
    """Annotations and modifiers."""
    result: str
    """With any type parameters. Empty for a constructor."""
    name: str
    parameters: tuple[Variable, ...] = ()
    throws: str = ""
    """With the keyword."""

    @property
    def names(self) -> list[str]:
        return [one.name for one in self.parameters]

    @property
    def types(self) -> list[str]:
        return [one.type for one in self.parameters]


def access_in(lead: tuple[str, ...]) -> str:
    return next((one for one in lead if one in ACCESS), "")


def code_of(text: str) -> str:
    """With spaces for comments and literals. Unlike a mask, it can be read again."""
    return mask(text).replace('"', " ")


def split_lead(text: str) -> tuple[tuple[str, ...], str]:
    """The finished annotations and modifiers, and what follows them."""
    code, lead, at = code_of(text), [], 0
    while found := _LEAD.match(code, at):
        lead.append(found[1])
        at = found.end()
    return tuple(lead), code[at:].lstrip()


def read_signature(text: str) -> Signature | None:
    lead, rest = split_lead(text)
    if not (found := _METHOD.fullmatch(rest)):
        return None
    parameters = tuple(filter(None, map(read_parameter, split_list(found[3]))))
    return Signature(lead, _tidy(found[1]), found[2], parameters, _tidy(found[4] or ""))


def read_parameter(text: str) -> Variable | None:
    found = _PARAMETER.fullmatch(split_lead(text)[1])
    return Variable(_tidy(found[1]), found[2]) if found else None


def split_list(text: str) -> list[str]:
    """At the commas between parameters."""
    pieces, depth = [""], 0
    for piece in text.split(","):
        pieces[-1] += piece
        depth += sum(map(piece.count, "<(")) - sum(map(piece.count, ">)"))
        pieces[-1:] = [pieces[-1] + ","] if depth > 0 else [pieces[-1], ""]
    return pieces[:-1] if depth <= 0 else [*pieces[:-1], pieces[-1][:-1]]


def listed(parameters: Iterable[Variable]) -> str:
    """With the closing parenthesis."""
    return ", ".join(map(" ".join, parameters)) + ")"


def named(signature: Signature, names: Sequence[str] = ()) -> Signature:
    """A compiled method's parameters may have no names."""
    found = list(names)
    for one in signature.parameters[len(found) :]:
        is_a_message = one.type == "String" and signature.name.endswith(("Exception", "Error"))
        made_up = name_for("message" if is_a_message else one.type, found)
        found.append(made_up if one.name == "_" else one.name)
    parameters = (
        Variable(one.type, name) for one, name in zip(signature.parameters, found, strict=True)
    )
    return signature._replace(parameters=tuple(parameters))


def name_for(type_: str, taken: Collection[str]) -> str:
    """For a variable that nobody has named."""
    simple = re.sub(r"<.*|\W+$", "", type_).rpartition(".")[2]
    name = _USUAL_NAMES.get(simple, simple[:1].lower() + simple[1:])
    options = (name, name[0], *(f"{name}{number}" for number in range(2, len(taken) + 3)))
    return next(one for one in options if one not in taken and one not in KEYWORDS)


def _tidy(text: str) -> str:
    return " ".join(text.replace(",", ", ").split())
