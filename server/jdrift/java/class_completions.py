"""The classes whose names can be written at a place, judged before any name is in the file."""

from collections.abc import Callable
from functools import cache

from tree_sitter import Node

from jdrift.java.resolve.class_uses import Suits
from jdrift.java.resolve.expressions import Expressions
from jdrift.java.types import Type, sure


def never_suits(suits: Suits, where: Node, types: Expressions) -> Callable[[str], bool]:
    """A test of whether a simple name surely means a class, and only classes that do not suit."""

    @cache
    def test(name: str) -> bool:
        meanings = _meanings(name, where, types) if name[0].isupper() else []
        return bool(meanings) and all(sure(one) and not suits(one) for one in meanings)

    return test


def _meanings(name: str, where: Node, types: Expressions) -> list[Type]:
    """The class in scope, or else each that could be imported. Empty if that is not known."""
    names = types.names
    if in_scope := names.class_in_scope(name, where):
        return [in_scope]
    is_unknown = names.import_of(name, where) or names.member_classes(where)[1]
    return [] if is_unknown else names.classes.namesakes(name)
