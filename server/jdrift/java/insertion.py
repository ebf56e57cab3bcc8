"""A suggestion in its place in the file: parsed, and with its names resolved."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from tree_sitter import Node, Tree

from jdrift.java import repair
from jdrift.java.lifetime import Target
from jdrift.java.resolve.expressions import Expressions
from jdrift.java.resolve.names import FileNames, Sources
from jdrift.java.sites import Site
from jdrift.java.symbols.classpath import NO_PROJECT, Classpath
from jdrift.java.syntax import Reparser, nodes_touching


@dataclass(frozen=True)
class Insertion:
    tree: Tree
    start: int
    inserted: bytes
    typed: int
    """How many bytes of its statement the user wrote."""
    target: Target
    classpath: Classpath
    damage: int
    """How many bytes around it made no sense to the parser."""

    @property
    def end(self) -> int:
        return self.start + len(self.inserted)

    @cached_property
    def types(self) -> Expressions:
        sources = Sources(self.classpath, self.target)
        sources.own = FileNames(self.tree, sources, (self.start - self.typed, self.end))
        return Expressions(sources.own)

    def nodes(self) -> Iterator[Node]:
        return nodes_touching(self.tree.root_node, self.start, self.end)

    def statement_nodes(self) -> Iterator[Node]:
        return nodes_touching(self.tree.root_node, self.start - self.typed, self.end)

    def writes_some_of(self, node: Node) -> bool:
        return node.start_byte < self.end and self.start < node.end_byte

    def index(self, offset: int) -> int:
        """From bytes of the file to characters of the inserted text."""
        return len(self.inserted[: max(0, offset - self.start)].decode(errors="ignore"))


@dataclass(frozen=True)
class Reading:
    in_file: Insertion
    alone: Insertion | None
    """The statement by itself, where the file would not parse."""

    @property
    def is_broken(self) -> bool:
        return bool(self.alone and self.alone.damage)


class InsertionReader:
    """For one thread at a time."""

    def __init__(self) -> None:
        self._file_parser = Reparser()
        self._statement_parser = Reparser()

    def read(
        self, site: Site, text: str, target: Target, classpath: Classpath = NO_PROJECT
    ) -> Reading:
        typed = len(site.before[site.start :].encode())

        def soundest(parser: Reparser, drafts: Iterable[repair.Draft], at: Classpath) -> Insertion:
            tried = []
            for draft in drafts:
                before, inserted, ending = (
                    draft.before.encode(),
                    text.encode(),
                    draft.ending.encode(),
                )
                tree = parser.parse(before + inserted + ending + draft.after.encode())
                nearby = nodes_touching(
                    tree.root_node, len(before), len(before + inserted + ending)
                )
                tried.append(
                    Insertion(
                        tree, len(before), inserted, typed, target, at, sum(map(damage, nearby))
                    )
                )
                if not tried[-1].damage:
                    break
            return min(tried, key=lambda insertion: insertion.damage)

        in_file = soundest(self._file_parser, [repair.as_typed(site, text)], classpath)
        if in_file.tree.root_node.has_error:
            in_file = soundest(self._file_parser, repair.in_the_file(site, text), classpath)
        if not in_file.damage:
            return Reading(in_file, None)
        return Reading(
            in_file, soundest(self._statement_parser, repair.on_its_own(site, text), NO_PROJECT)
        )


def damage(node: Node) -> int:
    return node.end_byte - node.start_byte + 1 if node.is_error or node.is_missing else 0
