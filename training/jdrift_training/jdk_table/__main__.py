"""Joins the releases in ct.sym with the tags in src.zip, and writes the table."""

import json
import lzma
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import typer

from jdrift.java import flags
from jdrift.java.availability import ALWAYS, LATEST_KNOWN, ApiAvailability
from jdrift.java.symbols import jdk
from jdrift.java.symbols.signatures import dotted, parse_signature
from jdrift.java.types import ARRAY, CONSTRUCTOR, Type
from jdrift_training.jdk_table.history import (
    FIRST_RECORDED,
    ClassHistory,
    ReleaseHistory,
    read_history,
)
from jdrift_training.jdk_table.since_tags import MemberKey, Tags, read_tags

_KEPT_FLAGS = (
    flags.ACCESS
    | flags.STATIC
    | flags.FINAL
    | flags.VARARGS
    | flags.ABSTRACT
    | flags.ENUM
    | flags.DEPRECATED
)


@dataclass
class Dater:
    """Dates what was already there in the first recorded release."""

    classes: dict[str, ClassHistory]
    tags: Tags

    def of_class(self, name: str) -> int:
        """Its own tag, else that of the class or package around it."""
        outer = name.rpartition(".")[0]
        inherited = self.of_class(outer) if outer in self.classes else self._tag(outer, None)
        return self._tag(name, None) or inherited or 1

    def of_member(self, owner: str, key: tuple[str, str], member: ReleaseHistory) -> int:
        if tagged := self._tag(owner, _source_key(key, member)):
            return tagged
        # An untagged override came with what it overrides, unless it declares that anew, as
        # ConcurrentMap had putIfAbsent before Map did. Nor is it older than its own types.
        overridden = [
            self.of_member(parent, key, inherited)
            for parent in self._ancestors(owner)
            if key[0] != CONSTRUCTOR
            and not member.flags & flags.ABSTRACT
            and (inherited := self.classes[parent].members.get(key))
            and FIRST_RECORDED in inherited.releases
        ]
        types = map(_element, parse_signature(key[1] + ")").parameters) if key[1] else ()
        ages = [self.of_class(name) for name in types if name in self.classes]
        return max([min(overridden, default=1), *ages])

    def _tag(self, name: str, member: MemberKey | None) -> int | None:
        tag = self.tags.get((name, member))
        return tag if tag and tag <= FIRST_RECORDED else None

    def _ancestors(self, name: str) -> Iterator[str]:
        for parent in self.classes[name].supertypes.keys() & self.classes.keys():
            yield parent
            yield from self._ancestors(parent)


def main(jdk_home: Path) -> None:
    classes = read_history(jdk_home / "lib/ct.sym")
    if max(classes["java.lang.Object"].releases) != LATEST_KNOWN:
        raise typer.BadParameter(f"{jdk_home} is not JDK {LATEST_KNOWN}")
    dater = Dater(classes, read_tags(jdk_home / "lib/src.zip", set(classes)))
    lines = (
        f"{name}\t{json.dumps(_row(name, dater), separators=(',', ':'))}\n"
        for name in sorted(classes)
    )
    path = Path(jdk.__file__).with_name(jdk.TABLE_FILE)
    path.write_bytes(lzma.compress("".join(lines).encode()))
    print(f"{path}: {len(classes)} classes, {path.stat().st_size // 1000} kB")


def _row(name: str, dater: Dater) -> list[Any]:
    history = dater.classes[name]
    own = history.availability(dater.of_class(name))
    supertypes = [
        [
            parent.signature,
            0,
            _compact(ALWAYS if parent.releases == history.releases else parent.availability(1)),
        ]
        for parent in history.supertypes.values()
    ]
    fields: dict[str, list[Any]] = {}
    methods: dict[str, list[Any]] = {}
    for key, member in sorted(history.members.items()):
        kept = _KEPT_FLAGS if key[1] else _KEPT_FLAGS & ~flags.VARARGS  # a field's is `transient`
        availability = member.availability(dater.of_member(name, key, member))
        entry = [member.signature, member.flags & kept, _compact(availability)]
        (methods if key[1] else fields).setdefault(key[0], []).append(entry)
    variables = parse_signature(history.signature).type_parameters
    return [
        _compact(own),
        history.flags,
        variables,
        supertypes,
        [dotted(one) for one in history.permitted],
        history.targets,
        fields,
        methods,
    ]


def _compact(availability: ApiAvailability) -> tuple[int | None, ...]:
    return availability if availability.removed or availability.preview_since else availability[:1]


def _source_key(key: tuple[str, str], member: ReleaseHistory) -> MemberKey:
    def simple(type_: Type | None) -> str:
        assert type_
        if type_.name == ARRAY:
            return simple(type_.arguments[0]) + "[]"
        return type_.name.rpartition(".")[2]

    parameters = parse_signature(member.signature).parameters
    return key[0], tuple(map(simple, parameters)) if key[1] else None


def _element(type_: Type | None) -> str:
    assert type_
    return _element(type_.arguments[0]) if type_.name == ARRAY else type_.name


if __name__ == "__main__":
    typer.run(main)
