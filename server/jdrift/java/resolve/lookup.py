"""The part of `Classes` that choosing an import needs."""

from typing import Protocol

from jdrift.java.availability import Target
from jdrift.java.symbols.classpath import Classpath
from jdrift.java.types import Type


class ClassLookup(Protocol):
    classpath: Classpath
    target: Target

    def qualified(self, name: str) -> Type | None: ...
    def namesakes(self, name: str) -> list[Type]: ...
