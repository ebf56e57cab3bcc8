"""Who may use a member or a class (JLS 6.6)."""

from dataclasses import dataclass
from functools import cached_property

from jdrift.java import flags
from jdrift.java.resolve.hierarchy import Hierarchy, Inherited, hierarchy_of
from jdrift.java.types import CONSTRUCTOR, Class, Type


@dataclass(frozen=True)
class Vantage:
    """A place in the code, from which members are accessible or not."""

    package: str
    enclosing: tuple[Type, ...]
    """The innermost class first."""

    def sees(self, inherited: Inherited, through: Hierarchy | None = None) -> bool:
        """`through` is the receiver, unless that is `this` or `super`."""
        member, owner = inherited.member, inherited.owner.declaration
        if self._sees(member.flags, owner):
            return True
        if not member.flags & flags.PROTECTED:
            return False
        heirs = self._heirs_of(owner.name)
        if through is None or member.is_static:
            return bool(heirs)
        is_own_kind = any(through.is_a(heir.name) or not through.is_whole for heir in heirs)
        return member.name != CONSTRUCTOR and is_own_kind

    def _sees(self, access: int, owner: Class) -> bool:
        if access & flags.PRIVATE:
            nest = self.enclosing[-1].name if self.enclosing else ""
            return not nest or f"{owner.name}.".startswith((f"{nest}.", f"{nest}$"))
        return bool(access & flags.PUBLIC) or owner.package == self.package

    def _heirs_of(self, name: str) -> list[Type]:
        pairs = zip(self.enclosing, self._hierarchies, strict=True)
        return [type_ for type_, above in pairs if above.is_a(name) or not above.is_whole]

    @cached_property
    def _hierarchies(self) -> list[Hierarchy]:
        return [hierarchy_of(type_) for type_ in self.enclosing]
