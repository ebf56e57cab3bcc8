"""The classes from which a method or a constant could be imported statically."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import pairwise, takewhile

from tree_sitter import Node

from jdrift.java import flags
from jdrift.java.resolve.hierarchy import Hierarchy, Inherited, hierarchy_of
from jdrift.java.resolve.lookup import ClassLookup
from jdrift.java.syntax import field_text

# Tests usually import these classes' methods statically. Where two have a method, the first wins.
_CUSTOMARY = (
    "org.junit.jupiter.api.Assertions",
    "org.assertj.core.api.Assertions",
    "com.google.common.truth.Truth",
    "org.hamcrest.MatcherAssert",
    "org.junit.Assert",
    "org.testng.Assert",
    "org.mockito.Mockito",
    "org.mockito.BDDMockito",
    "org.springframework.test.web.servlet.request.MockMvcRequestBuilders",
    "org.springframework.test.web.servlet.result.MockMvcResultMatchers",
    "org.springframework.test.web.servlet.result.MockMvcResultHandlers",
    "org.hamcrest.Matchers",
)


def static_methods(
    name: str, around: list[Node], classes: ClassLookup
) -> Iterator[list[Inherited]]:
    """The overloads of each class in turn, starting with those that other files import.

    `around` is the ancestors of the call, nearest first.
    """
    yield from _importable(name, classes, Hierarchy.methods)
    # Outside `collect(…)`, a name such as `mapping` or `toMap` is likelier the user's own.
    in_statement = takewhile(lambda one: one.type != "block", around)
    if any(
        inner.type == "argument_list" and field_text(call, "name") == "collect"
        for inner, call in pairwise(in_statement)
    ):
        methods = hierarchy_of(classes.qualified("java.util.stream.Collectors")).methods(name)
        usable = (one for one in methods if one.member.availability.includes(classes.target))
        if found := list(filter(_is_importable, usable)):
            yield found


def static_field(name: str, classes: ClassLookup) -> Inherited | None:
    """The constant that the project's other files import under this name, if they agree."""
    found = {one[0].owner.type.name: one[0] for one in _importable(name, classes, Hierarchy.fields)}
    return next(iter(found.values())) if len(found) == 1 else None


def _importable(
    name: str, classes: ClassLookup, members: Callable[[Hierarchy, str], list[Inherited]]
) -> Iterator[list[Inherited]]:
    habits = Counter(
        one.rpartition(".")[0] for one in classes.classpath.habits(name, own=True).elements()
    )
    for owner in dict.fromkeys(
        [*(one for one, _ in habits.most_common()), *_whole_classes(classes)]
    ):
        hierarchy = hierarchy_of(classes.qualified(owner))
        if found := list(filter(_is_importable, members(hierarchy, name))):
            yield found


def static_names(classes: ClassLookup) -> set[str]:
    owners = (hierarchy_of(classes.qualified(owner)) for owner in _whole_classes(classes))
    declarations = (ancestor.declaration for owner in owners for ancestor in owner.ancestors[:-1])
    return {
        *classes.classpath.table.statically_imported(),
        *(name for one in declarations for name in one.method_names),
    }


def _whole_classes(classes: ClassLookup) -> list[str]:
    wildcards = [
        one.removesuffix(".*") for one, _ in classes.classpath.habits("*", own=True).most_common()
    ]
    named = [one for one in wildcards if one.rpartition(".")[2][:1].isupper()]
    return named + [*_CUSTOMARY] * classes.classpath.source_set.is_test


def _is_importable(one: Inherited) -> bool:
    return one.member.is_static and bool(
        one.member.flags & one.owner.declaration.flags & flags.PUBLIC
    )
