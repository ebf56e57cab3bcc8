"""The syntax tree that Groovy, Kotlin and Java share."""

import re
from dataclasses import dataclass

from jdrift.project.gradle.values import Value
from jdrift.project.memo import cached_property

_LEVEL_WORD = re.compile(
    r"(set)?sourceCompatibility|(get)?(release|languageVersion|compilerArgs)|jvmToolchain", re.I
)


@dataclass(frozen=True, eq=False)
class Node:
    """
    | kind                       | text         | parts                            |
    |----------------------------|--------------|----------------------------------|
    | name, number, text         | as written   |                                  |
    | string, list, block        |              | pieces, items, statements        |
    | constant                   |              | none: it has its `value` already |
    | pair                       |              | key, value                       |
    | member                     | its name     | owner                            |
    | call                       | its name     | receiver or `implicit`, operands |
    | closure                    | parameters   | body                             |
    | function                   | its name     | closure, the type it extends     |
    | class                      | its name     | members                          |
    | getter                     | its name     | closure: `val Project.x get()`   |
    | declare, delegated         | the variable | value, or what follows `by`      |
    | assign                     |              | target, value                    |
    | if                         |              | condition, then, else            |
    | return                     |              | value                            |
    | unapplied                  |              | the plugin before `apply false`  |
    | opaque                     |              | statements that may not run      |

    Operators are calls: `a + b` is `a.+(b)`.
    """

    kind: str
    text: str
    line: int
    parts: tuple["Node", ...] = ()
    value: Value | None = None

    @cached_property
    def mentions_level(self) -> bool:
        named = _LEVEL_WORD.fullmatch(self.text)
        return bool(named) or any(part.mentions_level for part in self.parts)

    @cached_property
    def mentions_jabel(self) -> bool:
        return "jabel" in self.text.lower() or any(part.mentions_jabel for part in self.parts)

    @cached_property
    def literal(self) -> str | None:
        plain = self.kind == "string" and all(part.kind == "text" for part in self.parts)
        return "".join(part.text for part in self.parts) if plain else None


IMPLICIT = Node("implicit", "", 0)
NOTHING = Node("name", "null", 0)


def call(receiver: Node, name: str, line: int, *operands: Node) -> Node:
    return Node("call", name, line, (receiver, *operands))


def member(owner: Node, name: str, line: int) -> Node:
    return Node("name", name, line) if owner is IMPLICIT else Node("member", name, line, (owner,))


def invocation(callee: Node, operands: list[Node]) -> Node:
    """A call, with Java's accessors and a property's `set` reduced to reads and assignments."""
    if callee.kind not in ("name", "member"):
        return call(callee, "call", callee.line, *operands)
    receiver, name, line = (*callee.parts, IMPLICIT)[0], callee.text, callee.line
    if name in ("set", "value", "assign") and len(operands) == 1 and receiver is not IMPLICIT:
        return Node("assign", "", line, (receiver, operands[0]))
    if re.match("set[A-Z]", name) and len(operands) == 1:
        return Node("assign", "", line, (member(receiver, accessed(name), line), operands[0]))
    if re.match("get(?!OrNull)[A-Z]", name) and not operands:
        return member(receiver, accessed(name), line)
    return call(receiver, name, line, *operands)


def accessed(accessor: str) -> str:
    """`release` for `getRelease`."""
    return accessor[3].lower() + accessor[4:]
