"""The compiler's settings, on a project's `java` extension and on each compile task."""

from functools import partial

from jdrift.project.gradle.calls import ADDERS, Call, CallEvaluator
from jdrift.project.gradle.tree import Node
from jdrift.project.gradle.values import (
    NULL,
    Branches,
    Handle,
    Unknown,
    Value,
    flattened,
    one_of,
    options_of,
    text_of,
    unknown,
)  # fmt: skip
from jdrift.project.level import JABEL_OPTION

RELEASE, SOURCE, TOOLCHAIN = "options.release", "sourceCompatibility", "toolchain"
RELEASE_FLAG, SOURCE_FLAG, PREVIEW_FLAG = "--release", "-source", "--enable-preview"
ENCODING, ENCODING_FLAG = "options.encoding", "-encoding"
DEFAULT = " convention"
ELSEWHERE = Value(Handle("elsewhere"))
"""A task or extension that has no bearing on javac, though it may use the same names."""

_FLAGS = {
    "--release": RELEASE_FLAG,
    "-source": SOURCE_FLAG,
    "--source": SOURCE_FLAG,
    "-encoding": ENCODING_FLAG,
}
_SETTINGS = {
    ("project", "sourceCompatibility"): SOURCE,
    ("java", "sourceCompatibility"): SOURCE,
    ("java", "encoding"): ENCODING,  # Android's compileOptions
    ("task", "sourceCompatibility"): SOURCE,
    ("options", "release"): RELEASE,
    ("options", "releaseConvention"): RELEASE + DEFAULT,
    ("options", "encoding"): ENCODING,
    ("toolchain", "languageVersion"): TOOLCHAIN,
    ("toolchain", "languageVersionConvention"): TOOLCHAIN + DEFAULT,
    ("task", "javaCompiler"): TOOLCHAIN,
    ("kotlin", "jvmToolchain"): TOOLCHAIN,
}
_SETTER_CALLS = frozenset({"sourceCompatibility", "jvmToolchain", "encoding"})
_PARTS = {
    ("project", "java"): "java",
    ("project", "android"): "android",
    ("project", "kotlin"): "kotlin",
    ("project", "javaToolchains"): "toolchains",
    ("android", "compileOptions"): "java",
    ("java", "toolchain"): "toolchain",
    ("kotlin", "jvmToolchain"): "toolchain",
    ("task", "options"): "options",
    ("options", "compilerArgs"): "arguments",
}


def setting_key(project: str, task: str, setting: str) -> tuple[str, ...]:
    """The task is "" for the project as a whole."""
    return "setting", project, task, setting


class Compiler:
    def __init__(self, script: CallEvaluator) -> None:
        self._script, self._state = script, script.state

    def read(self, owner: Handle, name: str, where: str) -> Value | None:
        if part := _PARTS.get((owner.kind, name)):
            return Value(Handle(part, owner.project, owner.name))
        if owner.kind == "elsewhere" and name == "options":
            return ELSEWHERE
        if not (setting := _SETTINGS.get((owner.kind, name))):
            return None
        fallbacks = [("", SOURCE), ("", TOOLCHAIN)] if setting == SOURCE else []
        for task, candidate in [(owner.name, setting), *fallbacks]:
            if (value := self._state[setting_key(owner.project, task, candidate)]) != NULL:
                return value
        return unknown(f"{name} is read before it is set", where)

    def write(self, owner: Handle, name: str, value: Value, where: str) -> bool:
        if setting := _SETTINGS.get((owner.kind, name)):
            self.set(owner, setting, value, where)
        elif (owner.kind, name) == ("options", "compilerArgs"):
            arguments = Handle("arguments", owner.project, owner.name)
            if Value(arguments) not in flattened([value]):  # replaced, not extended
                for flag in (RELEASE_FLAG, SOURCE_FLAG, PREVIEW_FLAG, ENCODING_FLAG):
                    self.set(arguments, flag, NULL, where)
            self._add_arguments(arguments, flattened([value]), where)
        else:
            return owner.kind == "elsewhere"
        return True

    def send(self, owner: Handle, call: Call) -> Value | None:
        name, closure = call.name, call.closure
        if owner.kind == "arguments" and name in ADDERS:
            self._add_arguments(owner, flattened(call.arguments), call.where)
            return Value(owner)
        if owner.kind == "toolchains" and name == "compilerFor":
            spec = call.first.data
            if not isinstance(spec, Handle):
                spec = Handle("toolchain", owner.project, call.where)
            self._script.enter(Value(spec), closure)
            return self.read(spec, "languageVersion", call.where)
        if closure and (owner.kind, name) in _PARTS:
            return self._script.enter(self.read(owner, name, call.where) or NULL, closure)
        is_setter = len(call.arguments) == 1 and name in _SETTER_CALLS
        return NULL if is_setter and self.write(owner, name, call.first, call.where) else None

    def set(self, owner: Handle, setting: str, value: Value, where: str) -> None:
        reason = value.data.reason if isinstance(value.data, Branches) else ""
        placed = [_placed(option, setting, where) for option in options_of(value)]
        self._state[setting_key(owner.project, owner.name, setting)] = one_of(placed, reason)

    def may_set(self, task: Handle, target: Node, value: Value, where: str) -> None:
        """Notes that a level was set on something unidentified, which may be this task."""
        owner = target.parts[0].text
        if setting := _SETTINGS.get(
            (owner if owner in ("options", "toolchain") else "task", target.text)
        ):

            def assign() -> Value:
                self.set(task, setting, value, where)
                return NULL

            self._state.maybe(f"what {where} configures is computed", assign)

    def _add_arguments(self, owner: Handle, items: list[Value], where: str) -> None:
        waiting = ("flag without its value", owner)
        for item in items:
            flag, _, attached = (text_of(item) or "").partition("=")
            if isinstance(open_flag := self._state[waiting].data, str):
                self.set(owner, open_flag, item, where)
                self._state[waiting] = NULL
            elif isinstance(item.data, Branches):
                add = partial(self._add_option, owner, where)
                self._state.either(item.data.reason, *(partial(add, o) for o in item.data.options))
            elif flag in (PREVIEW_FLAG, JABEL_OPTION):
                self.set(owner, flag, Value(True), where)
            elif flag in _FLAGS and attached:
                self.set(owner, _FLAGS[flag], Value(attached, item.origin), where)
            elif flag in _FLAGS:
                self._state[waiting] = Value(_FLAGS[flag])
            elif isinstance(item.data, Unknown) and item.data.prefix.partition("=")[0] in _FLAGS:
                self.set(owner, _FLAGS[item.data.prefix.partition("=")[0]], item, where)

    def _add_option(self, owner: Handle, where: str, option: Value) -> Value:
        self._add_arguments(owner, flattened([option]), where)
        return NULL


def _placed(value: Value, setting: str, where: str) -> Value:
    """Gives a value the origin that users see: where it was written, and where it was used."""
    if value.data is None and value.origin:  # not a plain `null`: the user's home may define it
        return unknown("it comes from a property that no file of the build defines", where)
    if isinstance(value.data, Unknown) or value.origin in ("", where):
        return Value(value.data, where)
    return (
        value
        if value.origin.endswith(")")
        else Value(value.data, f"{value.origin} ({setting} at {where})")
    )
