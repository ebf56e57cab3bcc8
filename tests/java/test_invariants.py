"""`java/` does no I/O and keeps no global cache.

Package data that is loaded once, such as the JDK table, is a constant. So is whatever is derived
from only that. A cache that grows with the user's code belongs to an object, and ends with it.
"""

import ast
import pkgutil
from importlib import import_module
from pathlib import Path

import jdrift.java
from jdrift.java.availability import Target
from jdrift.java.insertion import InsertionReader
from jdrift.java.resolve import hierarchy
from jdrift.java.sites import find_site
from jdrift.java.types import Type

MODULES = {
    one.name.removeprefix("jdrift.java."): import_module(one.name)
    for one in pkgutil.walk_packages(jdrift.java.__path__, "jdrift.java.")
}
FILE_CALLS = {
    *("open", "read_text", "read_bytes", "write_text", "write_bytes", "stat", "exists"),
    *("is_file", "is_dir", "iterdir", "glob", "rglob", "resolve", "mkdir", "unlink", "print"),
}
CONSTANTS = {
    # The JDK table, and views of it.
    *("_rows", "_children", "_decoded", "jdk_packages", "jdk_classes", "jdk_class_names"),
    *("_of_the_jdk", "_package_lacking"),
    # The patterns of detect-secrets.
    "_scanner",
}


def nodes():
    for name, module in MODULES.items():
        for node in ast.walk(ast.parse(Path(module.__file__).read_text("utf-8"))):
            yield name, node


def shared_values():
    """The globals of each module, and the attributes of its classes."""
    for module in MODULES.values():
        own = [one for one in vars(module).values() if isinstance(one, type)]
        for holder in (module, *(one for one in own if one.__module__ == module.__name__)):
            yield from (pair for pair in vars(holder).items() if not pair[0].startswith("__"))


def test_the_only_file_read_is_the_jdk_table():
    calls = {
        (module, getattr(node.func, "attr", None) or getattr(node.func, "id", None))
        for module, node in nodes()
        if isinstance(node, ast.Call)
    }
    assert {call for call in calls if call[1] in FILE_CALLS} == {("symbols.jdk", "read_bytes")}


def test_only_constants_are_memoised_globally():
    assert {name for name, value in shared_values() if hasattr(value, "cache_clear")} == CONSTANTS
    assert not [module for module, node in nodes() if isinstance(node, ast.Global)]


def test_resolving_code_fills_no_global_collection():
    def sizes():
        return [(name, len(v)) for name, v in shared_values() if isinstance(v, dict | list | set)]

    before = sizes()
    site = find_site("class Shelf<T> { T top; int f(Shelf<String> other) { return ", " } }")
    insertion = InsertionReader(site, Target(17)).in_file("other.top.length();")
    call = next(node for node in insertion.nodes if node.type == "method_invocation")
    assert insertion.types.type_of(call) == Type("int")
    assert sizes() == before


def test_the_users_type_variables_stay_out_of_the_jdks_hierarchies():
    first, second = (hierarchy.hierarchy_of(Type(name, is_variable=True)) for name in "AB")
    assert first is second
