"""Turns the bytes of a class file into the stub that the symbol table keeps."""

from jdrift.java import flags
from jdrift.java.availability import ALWAYS
from jdrift.java.symbols.binary import Entry, Stub
from jdrift.java.symbols.class_files import read_class
from jdrift.java.symbols.signatures import dotted, parse_signature, supertypes_in
from jdrift.java.types import Type


def stub_of(content: bytes, package: str, nested: list[str]) -> Stub:
    """`nested` is the simple names of the classes directly inside this one."""
    file = read_class(content)
    own = file.declaration
    fields: dict[str, list[Entry]] = {}
    methods: dict[str, list[Entry]] = {}
    for one in file.members:
        if not one.flags & (flags.PRIVATE | flags.SYNTHETIC) and one.name != "<clinit>":
            is_method = one.descriptor.startswith("(")
            # On a field, the bit for varargs means `transient`.
            access = one.flags if is_method else one.flags & ~flags.VARARGS
            entry = Entry(one.signature, access, ALWAYS, tuple(one.parameter_names))
            (methods if is_method else fields).setdefault(one.name, []).append(entry)
    signature = parse_signature(own.signature)
    variables = signature.type_parameters
    self_types = (
        name
        for name, bound in zip(variables, signature.bounds, strict=True)
        if bound and bound.name == dotted(own.name) and Type(name, (), True) in bound.arguments
    )
    parents = [Entry(one) for one in supertypes_in(own.signature)]
    permitted = [dotted(one) for one in own.permitted]
    return Stub(
        dotted(own.name),
        package,
        own.flags,
        ALWAYS,
        variables,
        parents,
        permitted,
        nested,
        fields,
        methods,
        next(self_types, None),
        own.targets,
    )
