"""Which class to import for a simple name, where there is no doubt."""

from collections import Counter
from typing import TYPE_CHECKING

from jdrift.java import flags
from jdrift.java.resolve.hierarchy import class_of
from jdrift.java.symbols.jdk import jdk_classes

if TYPE_CHECKING:
    from jdrift.java.resolve.classes import Classes


def import_for(name: str, classes: "Classes") -> str | None:
    """What the project's other files mean by the name settles it."""
    classpath = classes.classpath
    packages = {*jdk_classes().get(name, ()), *classpath.packages_with(name)}
    usable = {one for package in packages if _is_usable(one := f"{package}.{name}", classes)}
    habits = classpath.habits(name)
    if habits:
        return _settled(habits, usable, classes)
    # As in an IDE, List does not mean java.awt.List unless the project says so.
    meanings = [one for one in usable if not _is_obscure(one.rpartition(".")[0], name)]
    return meanings[0] if len(meanings) == 1 else None


def _settled(habits: Counter[str], usable: set[str], classes: "Classes") -> str | None:
    """A class that cannot be found may be in a library that is not known."""
    known = Counter(
        {one: count for one, count in habits.items() if one in usable or _is_usable(one, classes)}
    )
    rivals = known if classes.classpath.dependencies.is_whole else habits
    if not known:
        return None
    [(best, count)] = known.most_common(1)
    return best if count > 2 * (rivals.total() - count) else None


def _is_usable(qualified: str, classes: "Classes") -> bool:
    declaration = class_of(classes.qualified(qualified))
    return bool(
        declaration
        and declaration.package
        and declaration.flags & flags.PUBLIC
        and declaration.lifetime.includes(classes.target)
        and classes.classpath.is_in_reach(qualified)
    )


def _is_obscure(package: str, name: str) -> bool:
    is_jdks = package in jdk_classes().get(name, ())
    return is_jdks and (not package.startswith("java.") or f"{package}.".startswith("java.awt."))
