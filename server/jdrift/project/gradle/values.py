"""What an expression can come to, including "one of these" and "cannot tell"."""

from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from jdrift.project.level import java_number
from jdrift.project.memo import cached_property


@dataclass(frozen=True)
class Value:
    data: object
    """None, bool, str, Decimal, Path, a tuple or dict of values, a closure, or a class below."""
    origin: str = field(default="", compare=False)
    """`path:line` where it was written."""

    @cached_property
    def size(self) -> int:
        """How many values it is made of."""
        data = self.data
        parts = data.options if isinstance(data, Branches) else data
        parts = tuple(parts.values()) if isinstance(parts, dict) else parts
        return 1 + sum([part.size for part in parts]) if isinstance(parts, tuple) else 1


@dataclass(frozen=True)
class Unknown:
    reason: str
    symbol: str = ""
    """The name that was not found, which may be a class's."""
    prefix: str = ""
    """The known start of a string."""


@dataclass(frozen=True)
class Branches:
    """The outcomes of a condition that reading cannot decide."""

    options: tuple[Value, ...]
    reason: str = field(compare=False)


@dataclass(frozen=True)
class JavaVersion:
    major: int
    dotted: bool = True
    """A JavaVersion prints 8 as 1.8; a JavaLanguageVersion does not."""

    def __str__(self) -> str:
        return f"1.{self.major}" if self.dotted and self.major <= 8 else str(self.major)


@dataclass(frozen=True)
class Handle:
    """One of Gradle's own objects."""

    kind: str
    project: str = ""
    name: str = ""


NULL = Value(None)
_MAX_OPTIONS = 16
MAX_SIZE = 5_000


def unknown(reason: str, where: str) -> Value:
    return Value(Unknown(reason), where)


def bounded(value: Value) -> Value:
    """A string or list that keeps doubling must not fill the memory."""
    is_long = isinstance(value.data, str | Path) and len(str(value.data)) > MAX_SIZE
    too_large = is_long or value.size > MAX_SIZE
    return unknown("the value is too large", value.origin) if too_large else value


def is_known(value: Value) -> bool:
    return not isinstance(value.data, Unknown | Branches)


def options_of(value: Value) -> tuple[Value, ...]:
    return value.data.options if isinstance(value.data, Branches) else (value,)


def one_of(values: list[Value], reason: str) -> Value:
    distinct: list[Value] = []
    for value in values:
        distinct += [option for option in options_of(value) if option not in distinct]
        if len(distinct) > _MAX_OPTIONS:
            return unknown(reason, values[0].origin)
    return distinct[0] if len(distinct) == 1 else Value(Branches(tuple(distinct), reason))


def text_of(value: Value) -> str | None:
    data = value.data
    if isinstance(data, bool):
        return str(data).lower()
    return str(data) if isinstance(data, str | Decimal | Path | JavaVersion) else None


def symbol_of(value: Value) -> str:
    return value.data.symbol if isinstance(value.data, Unknown) else ""


def major_of(value: Value) -> int | None:
    return java_number(text_of(value) or "")


def truth_of(value: Value) -> bool | None:
    truths = {bool(option.data) if is_known(option) else None for option in options_of(value)}
    return truths.pop() if len(truths) == 1 else None


def flattened(values: list[Value] | tuple[Value, ...]) -> list[Value]:
    found: list[Value] = []
    for value in values:
        if isinstance(value.data, tuple):
            found += flattened(value.data)
        else:
            found.append(value)
    return found


def named_argument(arguments: list[Value], name: str) -> Value | None:
    maps = (argument.data for argument in arguments if isinstance(argument.data, dict))
    return next((entries[name] for entries in maps if name in entries), None)
