"""Chooses the class to import for a simple name, or none where that would be a guess."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from jdrift.java import flags
from jdrift.java.resolve.hierarchy import has_flag
from jdrift.java.resolve.lookup import ClassLookup
from jdrift.java.symbols.jdk import jdk_class
from jdrift.java.types import Type

EVERYDAY_PACKAGES = [
    *("java.util", "java.util.function", "java.util.stream", "java.util.regex"),
    *("java.util.concurrent", "java.util.concurrent.atomic", "java.util.random"),
    *("java.io", "java.nio", "java.nio.file", "java.nio.charset", "java.net", "java.net.http"),
    *("java.time", "java.time.format", "java.time.temporal", "java.math", "java.text"),
]
"""A class in these wins over a library's class of the same name. The JDK's `Logger` should not,
so java.util.logging is left out."""
_INTERNAL = re.compile(r"\.(internals?|impl|shaded?|shadow|repackaged)\.")


class Clue(NamedTuple):
    """What one use of a name requires of its class, such as a static method `emptyList`."""

    fits: Callable[[Type], bool]
    is_place: bool = False
    """The clue only says whether an annotation or an ordinary class belongs there."""
    is_telling: bool = False
    """A class is unlikely to fit the clue by chance."""
    is_binding: bool = False
    """The use is in the user's finished code, so a class that does not fit is never meant."""


class ImportChoice(NamedTuple):
    """The class to import, and what speaks for it besides its name."""

    name: str
    fits_a_use: bool
    """The file uses it in a way that few classes allow, as in `HttpStatus.OK`."""
    is_familiar: bool
    """It is the project's own, other files import it, or this file imports from its package."""


def choice_for(
    name: str, classes: ClassLookup, clues: Sequence[Clue], packages: Collection[str]
) -> ImportChoice | None:
    if not (chosen := import_for(name, classes, clues, packages)):
        return None
    type_ = next(one for one in classes.namesakes(name) if one.name == chosen)
    is_habit = chosen in classes.classpath.habits(name)
    is_familiar = is_habit or _is_own(type_, classes) or _package(type_) in packages
    return ImportChoice(chosen, _fits_a_use(type_, clues), is_familiar)


def import_for(
    name: str, classes: ClassLookup, clues: Sequence[Clue] = (), packages: Collection[str] = ()
) -> str | None:
    """`packages` are those that the file itself imports from."""
    habits, every = classes.classpath.habits(name), classes.namesakes(name)
    found = [one for one in every if all(clue.fits(one) for clue in clues if clue.is_binding)]
    found = _fitting(found, [clue for clue in clues if clue.is_place])
    ordinary = [one for one in found if one.name in habits or not is_obscure(one, classes)]
    vouched = (one for one in found if _is_vouched_for(one, clues, packages))
    found = _fitting(ordinary or list(vouched), clues)

    if not classes.classpath.dependencies.is_whole:
        # Other files may import the name from a library that could not be read.
        unknown = Counter({one: n for one, n in habits.items() if not classes.qualified(one)})
        if unknown:
            return _majority(Counter({one.name: habits[one.name] for one in found}), unknown)
    if habitual := [one for one in found if one.name in habits]:
        votes = Counter({one.name: habits[one.name] for one in habitual})
        return _majority(votes) or _only(_from(packages, habitual))
    return _only(found) or _preferred(found, classes, packages)


def _preferred(found: list[Type], classes: ClassLookup, packages: Collection[str]) -> str | None:
    """Chooses among classes of one name that all fit, and that no other file imports by name."""
    own = [one for one in found if _is_own(one, classes)]
    everyday = [one for one in found if _package(one) in EVERYDAY_PACKAGES]
    if own and everyday:
        return _only(_from(packages, own))
    found = own or everyday or _fitting(found, [Clue(_is_current)])
    found = _from(packages, found) or found
    table = classes.classpath.table
    votes = Counter({one.name: table.files_importing_from(_package(one)) for one in found})
    return _only(found) or _majority(votes)


def _fitting(found: list[Type], clues: Sequence[Clue]) -> list[Type]:
    """A clue that fits no class is ignored, so that the type check can report the mistake."""
    for clue in clues:
        found = list(filter(clue.fits, found)) or found if found[1:] else found
    return found


def _majority(votes: Counter[str], against: Counter[str] | None = None) -> str | None:
    """The class with over twice the votes of all the others."""
    total = votes.total() + (against.total() if against else 0)
    return next((one for one, count in votes.items() if count > 2 * (total - count)), None)


def _only(found: list[Type]) -> str | None:
    return found[0].name if len(found) == 1 else None


def _from(packages: Collection[str], found: list[Type]) -> list[Type]:
    return [one for one in found if _package(one) in packages]


def _package(type_: Type) -> str:
    return type_.name.rpartition(".")[0]


def _is_current(type_: Type) -> bool:
    return not has_flag(type_, flags.DEPRECATED)


def _is_own(type_: Type, classes: ClassLookup) -> bool:
    return bool(classes.classpath.declaring(_package(type_), type_.simple_name))


def is_obscure(type_: Type, classes: ClassLookup) -> bool:
    """As in an IDE, `List` means neither `java.awt.List` nor a library's internal class."""
    if not type_.declaration and jdk_class(type_.name):
        return not type_.name.startswith("java.") or type_.name.startswith("java.awt.")
    return bool(_INTERNAL.search(type_.name)) and not _is_own(type_, classes)


def _is_vouched_for(type_: Type, clues: Sequence[Clue], packages: Collection[str]) -> bool:
    """An obscure class needs more than its name: `Book` is rarely `java.awt.print.Book`."""
    return _package(type_) in packages or _fits_a_use(type_, clues)


def _fits_a_use(type_: Type, clues: Sequence[Clue]) -> bool:
    return any(clue.fits(type_) for clue in clues if clue.is_telling)
