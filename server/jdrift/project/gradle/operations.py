"""Operators and library methods without side effects. None means "not one that is known"."""

import operator
import re
from collections.abc import Callable
from decimal import Decimal
from itertools import takewhile
from pathlib import Path
from typing import Any

from jdrift.project.gradle.project_lists import LIST_MAKERS
from jdrift.project.gradle.values import (
    Branches,
    Handle,
    JavaVersion,
    Unknown,
    Value,
    bounded,
    flattened,
    is_known,
    major_of,
    one_of,
    symbol_of,
    text_of,
    truth_of,
)  # fmt: skip

_CONSTANT = re.compile(r"VERSION_(?:1_)?(\d{1,4})")
_STANDARD_CHARSETS = frozenset(
    {"ISO_8859_1", "US_ASCII", "UTF_8", "UTF_16", "UTF_16BE", "UTF_16LE"}
)
_NUMBER = re.compile(r"\d{1,9}(\.\d{1,9})?")
_UNCHANGED = frozenset(
    {"get", "orNull", "getOrNull", "toList", "toSet", "asFile", "absolutePath", "absoluteFile",
     "requiredVersion", "toTypedArray", "forUseAtConfigurationTime", "pluginId", "orElseThrow",
     "displayName"}
)  # fmt: skip
_TO_NUMBER = frozenset({"toInt", "toInteger", "toIntOrNull", "toBigDecimal", "intValue"})
_CONVERSIONS = {
    "JavaVersion.toVersion": "version", "JavaVersion.valueOf": "version", "toVersion": "version",
    "JavaLanguageVersion.of": "language", "of": "language",
    "Integer.parseInt": "toInt", "Integer.valueOf": "toInt", "String.valueOf": "toString",
    "String.toInt": "toInt", "uri": "get", "Charset.forName": "get",
    "requireNotNull": "get", "checkNotNull": "get",
}  # fmt: skip
_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
          "isCompatibleWith": operator.ge, "canCompileOrRun": operator.ge}  # fmt: skip
_ON_TEXT: dict[tuple[str, int], Callable[..., object]] = {
    ("toString", 0): str,
    ("name", 0): str,  # of a charset
    ("strip", 0): str.strip,
    ("trim", 0): str.strip,
    ("toLowerCase", 0): str.lower,
    ("lowercase", 0): str.lower,
    ("capitalize", 0): lambda text: text[:1].upper() + text[1:],
    ("toBoolean", 0): lambda text: text.strip().lower() == "true",
    ("startsWith", 1): str.startswith,
    ("endsWith", 1): str.endswith,
    ("contains", 1): operator.contains,
    ("removePrefix", 1): str.removeprefix,
    ("replace", 2): lambda text, old, new: text.replace(old, new, 100),
}


def constant(name: str, where: str) -> Value | None:
    if name in ("VERSION_", "VERSION_1", "VERSION_1_"):  # half typed, and no version
        return Value(name, where)
    if name in _STANDARD_CHARSETS:
        return Value(name.replace("_", "-"), where)
    match = _CONSTANT.fullmatch(name)
    return Value(JavaVersion(int(match[1])), where) if match else None


def number(text: str) -> Decimal | None:
    return Decimal(text) if _NUMBER.fullmatch(text) else None


def joined(pieces: list[Value], where: str) -> Value:
    if len(pieces) == 1:
        return bounded(method(pieces[0], "toString", [], where) or _computed(pieces, where))
    texts = [text_of(piece) for piece in pieces]
    start = "".join(map(str, takewhile(lambda text: text is not None, texts)))
    return _computed(pieces, where, start) if None in texts else bounded(Value(start, where))


def map_of(items: list[Value]) -> Value:
    """A pair is a map of one entry, so a list of pairs is a map."""
    maps = [item.data for item in items if isinstance(item.data, dict)]
    return Value({key: value for entries in maps for key, value in entries.items()})


def function(name: str, arguments: list[Value], where: str) -> Value | None:
    if name in LIST_MAKERS or name in ("Arrays.asList", "List.of"):
        return Value(tuple(arguments), where)
    if name in ("mapOf", "mutableMapOf", "hashMapOf"):
        return map_of(arguments)
    if name in ("JavaVersion.current", "JavaLanguageVersion.current", "Jvm.current"):
        return Value(Unknown(f"{name}() is the JDK that runs Gradle"), where)
    if name in _CONVERSIONS and len(arguments) == 1:
        return method(arguments[0], _CONVERSIONS[name], [], where)
    if name in ("File", "Paths.get", "Path.of") and len(arguments) == 1:
        path = Path(text_of(arguments[0]) or "")
        return Value(path, where) if path.is_absolute() else None
    if name == "File" and len(arguments) == 2:
        if (parent := text_of(arguments[0])) is None:
            return _computed(arguments, where)
        return method(Value(Path(parent)), "resolve", arguments[1:], where)
    return None


def method(receiver: Value, name: str, arguments: list[Value], where: str) -> Value | None:
    data = receiver.data
    if isinstance(data, Branches):
        results = [method(option, name, arguments, where) for option in data.options]
        return one_of([result or _computed([], where) for result in results], data.reason)
    if isinstance(data, Unknown):
        static = function(f"{symbol_of(receiver)}.{name}", arguments, where)
        return static or (None if data.symbol else receiver)
    if name in ("getOrElse", "orElse") and arguments:
        return arguments[0] if data is None else receiver
    if not arguments:
        return _unary(receiver, name)
    if name == "in":
        return method(arguments[0], "contains", [receiver], where)
    if name == "+" and isinstance(data, tuple | Handle):
        return Value(tuple(flattened([receiver, *arguments])), where)
    if name == "+" and isinstance(data, dict) and isinstance(arguments[0].data, dict):
        return map_of([receiver, *arguments])
    if name == "+" and isinstance(data, str):
        return joined([receiver, *arguments], receiver.origin)
    if not all(map(is_known, flattened(arguments))):
        return _computed(flattened(arguments), where)
    if isinstance(data, dict) and name in ("[]", "get", "getValue"):
        entry: Value = data.get(text_of(arguments[0]), Value(None, where))
        return entry
    result = _binary(receiver, name, arguments)
    return result if result is None or isinstance(result, Value) else Value(result, where)


def _unary(receiver: Value, name: str) -> Value | None:
    data, text, major = receiver.data, text_of(receiver), major_of(receiver)
    result: object = None
    if name in _UNCHANGED or (data is None and name in (*_TO_NUMBER, "toString")):
        return receiver
    if isinstance(data, tuple) and data and name in ("first", "single"):
        first: Value = data[0]
        return first if isinstance(first.data, str) else None
    if name == "!":
        result = not truth_of(receiver)
    elif name in ("isPresent", "present"):
        result = data is not None
    elif name in ("version", "language") and text:
        constant_value = constant(text, receiver.origin)
        return constant_value or (
            Value(JavaVersion(major, name == "version"), receiver.origin) if major else None
        )
    elif name in ("majorVersion", "asInt") and major:
        result = Decimal(major) if name == "asInt" else str(major)
    elif name in _TO_NUMBER and text:
        result = number(text.strip())
    elif isinstance(data, Path) and name in ("parentFile", "parent", "name", "path"):
        result = data.name if name == "name" else str(data) if name == "path" else data.parent
    elif text is not None and (name, 0) in _ON_TEXT:
        result = _ON_TEXT[name, 0](text)
    return None if result is None else Value(result, receiver.origin)


def _binary(receiver: Value, name: str, arguments: list[Value]) -> object:
    left: Any = receiver.data
    right: Any = arguments[0].data
    if name in ("==", "equals", "!="):
        return (left == right) != (name == "!=")
    if isinstance(left, tuple) and all(map(is_known, left)):
        if name in ("[]", "get") and isinstance(right, Decimal) and 0 <= right < len(left):
            # A list of projects holds only those that bear on the module.
            return left[int(right)] if isinstance(left[int(right)].data, str) else None
        if name == "contains":
            return arguments[0] in left
        if name in ("-", "minus"):
            return _without(left, flattened(arguments))
    if name in _ORDER and isinstance(left, JavaVersion) and isinstance(right, JavaVersion):
        return _ORDER[name](left.major, right.major)
    if name in _ORDER and isinstance(left, Decimal) and isinstance(right, Decimal):
        return _ORDER[name](left, right)
    if name in ("+", "-") and isinstance(left, Decimal) and isinstance(right, Decimal):
        return left + right if name == "+" else left - right
    if isinstance(left, Path) and name in ("resolve", "file", "dir") and isinstance(right, str):
        return left / right
    if isinstance(left, str) and all(isinstance(argument.data, str) for argument in arguments):
        on_text = _ON_TEXT.get((name, len(arguments)))
        return on_text and on_text(left, *(argument.data for argument in arguments))
    return None


def _without(items: tuple[Value, ...], unwanted: list[Value]) -> object:
    try:
        lookup = set(unwanted)
        return tuple(item for item in items if item not in lookup)
    except TypeError:  # Maps have no hash, and no level depends on a list of them.
        return None


def _computed(inputs: list[Value], where: str, prefix: str = "") -> Value:
    reasons = (value.data.reason for value in inputs if isinstance(value.data, Unknown | Branches))
    return Value(Unknown(next(reasons, "the value is computed"), prefix=prefix), where)
