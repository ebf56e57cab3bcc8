"""Files that a script reads: a version in a text file, or a `java.util.Properties`."""

from collections.abc import Callable
from pathlib import Path

from jdrift.project.files import BrokenBuild, BuildFiles
from jdrift.project.gradle.calls import Call, CallEvaluator
from jdrift.project.gradle.state import Closure
from jdrift.project.gradle.values import (
    MAX_SIZE,
    NULL,
    Handle,
    Value,
    bounded,
    one_of,
    options_of,
    symbol_of,
    unknown,
)  # fmt: skip
from jdrift.project.java_properties import parse_properties
from jdrift.workspace.disk import decode

PROPERTIES = "java.util.Properties"

# A stream or a reader stands for its file.
_OPENERS = frozenset(
    {"toPath", "toFile", "inputStream", "reader", "bufferedReader", "newReader", "newInputStream",
     "newDataInputStream", "newBufferedReader", "fileContents", "FileInputStream", "FileReader",
     "InputStreamReader", "BufferedReader"}
)  # fmt: skip
_LENDERS = frozenset({"withInputStream", "withReader", "withCloseable", "use"})
_READERS: dict[str, Callable[[Path, bytes], Value]] = {
    **dict.fromkeys(
        ("text", "getText", "readText", "asText", "readString"),
        lambda path, content: Value(decode(path, content), f"{path}:1"),
    ),
    **dict.fromkeys(("readLines", "readAllLines"), lambda path, content: _lines(path, content)),
}
_GETTERS = frozenset({"getProperty", "get", "[]", "getValue", "getOrDefault"})


class FileReads:
    def __init__(self, script: CallEvaluator, files: BuildFiles) -> None:
        self._script, self._state, self._files = script, script.state, files
        self._made = 0

    def method(self, path: Path, name: str, closure: Closure | None, where: str) -> Value | None:
        if name == "exists":
            return Value(self._files.exists(path))
        if name in _OPENERS:
            return Value(path, where)
        if name in _LENDERS and closure:
            return self._script.invoke(closure, [Value(path, where)], None)
        return self._parse(path, _READERS[name], where) if name in _READERS else None

    def function(self, receiver: Value | None, call: Call) -> Value | None:
        """`Properties()`, `FileReader(file)`, `Files.readString(path)` and the like."""
        if call.name == "Properties" and not call.arguments:
            self._made += 1
            made = Handle(PROPERTIES, name=str(self._made))
            with self._state.unconditionally():
                self._state[made] = Value({})
            return Value(made, call.where)
        is_static = receiver is None or bool(symbol_of(receiver))
        if not (is_static or call.name == "fileContents") or call.name not in (
            *_OPENERS,
            *_READERS,
        ):
            return None
        path = Path(call.text or "")
        return self.method(path, call.name, None, call.where) if path.is_absolute() else None

    def read(self, owner: Handle, name: str, where: str) -> Value | None:
        return self._entry(owner, name, Value(None, where)) if owner.kind == PROPERTIES else None

    def send(self, owner: Handle, call: Call) -> Value | None:
        if owner.kind != PROPERTIES:
            return None
        before = self._state[owner]
        if call.name in _GETTERS and call.text:
            default = call.arguments[1] if len(call.arguments) > 1 else Value(None, call.where)
            return self._entry(owner, call.text, default)
        if call.name in ("each", "forEach") and call.closure and isinstance(before.data, dict):
            self._each(before.data, call.closure)
        elif call.name == "load" and isinstance(call.first.data, Path):
            self._add(owner, self._parse(call.first.data, _entries, call.where))
        elif call.name in ("put", "setProperty") and call.text:
            self._add(owner, Value({call.text: call.arguments[-1]}))
        elif call.name in ("load", "loadFromXML", "put", "setProperty", "putAll", "remove"):
            self._state[owner] = unknown("the properties are computed", call.where)
        else:
            return None
        return NULL

    def write(self, owner: Handle, name: str, value: Value, where: str) -> bool:
        if owner.kind == PROPERTIES:
            self._add(owner, Value({name: value}))
        return owner.kind == PROPERTIES

    def _add(self, owner: Handle, added: Value) -> None:
        before = self._state[owner]
        if not isinstance(added.data, dict):
            self._state[owner] = added
        elif isinstance(before.data, dict):
            self._state[owner] = bounded(Value(before.data | added.data))
            self._state.budget.spend_on(self._state[owner].size)
        else:
            self._state[owner] = unknown("the properties are loaded under a condition", "")

    def _entry(self, owner: Handle, key: str, default: Value) -> Value:
        found = [
            option.data.get(key, default) if isinstance(option.data, dict) else option
            for option in options_of(self._state[owner])
        ]
        return one_of(found, f"{key} is loaded under a condition")

    def _each(self, entries: dict[str, Value], closure: Closure) -> None:
        for key, value in entries.items():
            pair = {"key": Value(key), "value": value}
            takes_two = len(closure.node.text.split()) == 2
            self._script.invoke(closure, list(pair.values()) if takes_two else [Value(pair)], None)

    def _parse(self, path: Path, parser: Callable[[Path, bytes], Value], where: str) -> Value:
        """Scripts read all sorts of files, so one that we cannot matters only to a level in it."""
        try:
            found = self._files.parse(path, parser)
        except BrokenBuild as error:
            return unknown(str(error), where)
        return bounded(found) if found else unknown(f"{path} does not exist", where)


def _lines(path: Path, content: bytes) -> Value:
    lines = enumerate(decode(path, content).splitlines()[: MAX_SIZE + 1], 1)
    return Value(tuple(Value(line, f"{path}:{number}") for number, line in lines))


def _entries(path: Path, content: bytes) -> Value:
    return Value({key: Value(*entry) for key, entry in parse_properties(path, content).items()})
