"""A supertype's type arguments: `Task, Long>` after `TaskRepository extends JpaRepository<`."""

import re
from collections.abc import Iterator, Sequence

from jdrift.completion.analysis import Analysis
from jdrift.completion.derived.options import RuleOption, continuing
from jdrift.completion.derived.signature import code_of
from jdrift.java.resolve.hierarchy import class_of, hierarchy_of
from jdrift.java.resolve.names import FileNames
from jdrift.java.symbols.sources import SourceClass
from jdrift.java.types import Type, boxed, sure

_OPEN_SUPERTYPE = re.compile(
    r"\b(?:class|interface|record|enum)\s+(?P<own>\w+)(?P<variables>\s*<)?[^{};]*"
    r"\b(?:extends|implements)\s(?:[^{};]*,)?\s*(?P<supertype>[A-Z]\w*)<(?P<typed>[\w\s,]*)$"
)
_WORD_START = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_FIRST_ARGUMENT = re.compile(r"\s*(\w+)\s*,")
_ID_ANNOTATIONS = frozenset({"Id", "EmbeddedId"})
_ID_PARAMETERS = frozenset({"ID", "Id", "PK"})
_ENTITY_SUFFIXES = "", "Entity"


def type_arguments(analysis: Analysis) -> list[RuleOption]:
    site = analysis.site
    if "<" not in site.statement or not {"extends", "implements"}.intersection(site.statement):
        return []
    header = _OPEN_SUPERTYPE.search(code_of(site.before[site.start :]))
    # A generic class usually passes its own variables on.
    if not header or header["variables"]:
        return []
    names = analysis.reader.in_file("", 1).types.names
    supertype = class_of(_named(header["supertype"], names))
    if not (supertype and supertype.type_parameters):
        return []
    is_self = supertype.name == "java.lang.Comparable" or bool(supertype.self_type)
    subjects = [header["own"]] if is_self else _subjects(header["own"], names)
    if chosen := _FIRST_ARGUMENT.match(header["typed"]):
        subjects = [chosen[1]]
    options = []
    for rank, subject in enumerate(subjects):
        rest, imports = _rest(_named(subject, names), supertype.type_parameters[1:], names)
        kind = "entity" if rest.startswith(",") else "self" if is_self else "named"
        options.append(
            RuleOption(f"type_arguments.{kind}", subject + rest, {"rank": rank}, imports)
        )
    return [one for one in continuing(header["typed"].lstrip(), options) if one.text]


def _subjects(own: str, names: FileNames) -> list[str]:
    """The project's classes that are named within this name, the longest first."""
    words, table = _WORD_START.split(own), names.classes.classpath.table
    spans = ((at, at + size) for size in range(len(words) - 1, 0, -1) for at in range(len(words)))
    stems = ("".join(words[start:end]) for start, end in spans if end < len(words))
    options = (stem + suffix for stem in stems for suffix in _ENTITY_SUFFIXES)
    found = [one for one in options if one != own and table.declaring(one)]
    # `TaskEntity` is what a repository stores, where `Task` is only the domain's view of it.
    return sorted(found, key=lambda one: not any(_ids(_named(one, names), annotated=True)))


def _rest(
    subject: Type | None, parameters: Sequence[str], names: FileNames
) -> tuple[str, tuple[str, ...]]:
    """The text after the first argument, as far as it is known, and the import that it needs."""
    if not parameters:
        return ">", ()
    is_an_id = len(parameters) == 1 and parameters[0] in _ID_PARAMETERS
    ids = (*_ids(subject, annotated=True), *_ids(subject, annotated=False)) if is_an_id else ()
    # A key of several fields is a class of its own, which the fields do not name.
    is_composite = len([*_ids(subject, annotated=True)]) > 1
    if not ids or is_composite or not (key := sure(ids[0])) or key.arguments:
        return "", ()
    key = boxed(key)
    is_in_scope = names.import_of(key.simple_name, names.root) == key.name
    return f", {key}>", () if is_in_scope else (key.name,)


def _ids(entity: Type | None, annotated: bool) -> Iterator[Type | None]:
    """The types of its members that have `@Id`, or else of its fields that are called `id`."""
    for one in hierarchy_of(entity).members:
        owner, member = one.owner.declaration, one.member
        if not annotated:
            yield from [one.result] * (member.name == "id" and member.parameters is None)
        elif isinstance(owner, SourceClass) and _ID_ANNOTATIONS & owner.annotations_on(member):
            yield one.result


def _named(name: str, names: FileNames) -> Type | None:
    """The header does not parse yet, so only the file's imports and the classpath are asked."""
    imported = names.import_of(name, names.root) or names.classes.import_for(name)
    return names.qualified(imported) if imported else None
