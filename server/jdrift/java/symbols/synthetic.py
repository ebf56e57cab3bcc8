"""Classes that no file declares: an array's, and those that Lombok writes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from jdrift.java import flags as modifiers
from jdrift.java.availability import ALWAYS, ApiAvailability
from jdrift.java.types import ARRAY, INT, Member, Type

Members = dict[str, list[Member]]


@dataclass(eq=False)
class SyntheticClass:
    name: str
    package: str = ""
    flags: int = modifiers.PUBLIC | modifiers.STATIC
    is_complete: bool = True
    type_parameters: Sequence[str] = ()
    supertypes: Sequence[tuple[Type | None, ApiAvailability]] = ()
    method_table: Members = field(default_factory=dict)
    field_table: Members = field(default_factory=dict)
    availability: ApiAvailability = ALWAYS
    permitted: Sequence[Type | None] = ()
    nested_names: Collection[str] = ()
    self_type: str | None = None
    targets: Collection[str] | None = None

    @property
    def method_names(self) -> Collection[str]:
        return self.method_table.keys()

    @property
    def field_names(self) -> Collection[str]:
        return self.field_table.keys()

    def methods(self, name: str) -> Sequence[Member]:
        return self.method_table.get(name, ())

    def fields(self, name: str) -> Sequence[Member]:
        return self.field_table.get(name, ())

    def nested(self, name: str) -> None:
        return None


ARRAY_CLASS = SyntheticClass(
    ARRAY,
    flags=modifiers.PUBLIC | modifiers.FINAL,
    type_parameters=("E",),
    supertypes=[(Type("java.lang.Cloneable"), ALWAYS), (Type("java.io.Serializable"), ALWAYS)],
    method_table={
        "clone": [Member("clone", Type(ARRAY, (Type("E", is_variable=True),)), parameters=())]
    },
    field_table={"length": [Member("length", INT, modifiers.PUBLIC | modifiers.FINAL)]},
)
