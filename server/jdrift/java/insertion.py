"""A suggestion in its place in the file: parsed, and with its names resolved."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, takewhile

from tree_sitter import Node, Tree

from jdrift.java.availability import Target
from jdrift.java.lexer import is_name, trailing_name, words
from jdrift.java.padding import paddings
from jdrift.java.repair import Draft, Repair
from jdrift.java.resolve.classes import Classes
from jdrift.java.resolve.expressions import Expressions
from jdrift.java.resolve.source_files import SourceFiles
from jdrift.java.sites import Site
from jdrift.java.symbols.classpath import NO_PROJECT, Classpath
from jdrift.java.syntax import CLASS_BODIES, Reparser, nodes_touching, text_of

_BODIES = ("block", "constructor_body")
_HOLDING_STATEMENTS = frozenset(
    {*_BODIES, *CLASS_BODIES, "enum_body_declarations", "switch_block_statement_group", "program"}
)


@dataclass(frozen=True)
class Insertion:
    tree: Tree
    start: int
    inserted: bytes
    typed: int
    """How many bytes of its statement the user wrote."""
    made_up: float
    """Where the code stops, and the ending that was made up for the parser begins."""
    files: SourceFiles
    blanked: str
    """Broken lines elsewhere, which the parser did not see."""
    error_bytes: int
    """How many bytes around it made no sense to the parser."""

    @property
    def end(self) -> int:
        return self.start + len(self.inserted)

    @property
    def classes(self) -> Classes:
        return self.files.classes

    @property
    def target(self) -> Target:
        return self.classes.target

    @cached_property
    def statement_start(self) -> int:
        """`typed` counts from the last brace, but an array's brace begins no statement."""
        start = self.start - self.typed
        around = [node for node in self.nodes if node.start_byte < start < node.end_byte]
        around.sort(key=lambda node: (node.start_byte, -node.end_byte))
        inside = list(takewhile(lambda node: node.type not in _HOLDING_STATEMENTS, around[::-1]))
        is_in_an_array = any(node.type.endswith("array_initializer") for node in inside)
        return inside[-1].start_byte if is_in_an_array and not self.error_bytes else start

    @cached_property
    def types(self) -> Expressions:
        names = self.files.names_at_cursor(self.tree, (self.statement_start, self.end))
        if self.error_bytes:
            return Expressions(names)
        if self.files.own and any(
            node.type in _BODIES and node.start_byte < self.start <= self.end < node.end_byte
            for node in self.nodes
        ):
            names.share(self.files.own)
        self.files.own = self.files.own or names
        return Expressions(names)

    @cached_property
    def nodes(self) -> list[Node]:
        return list(nodes_touching(self.tree.root_node, self.start, self.end))

    @cached_property
    def unread_names(self) -> frozenset[str]:
        """The names in code that does not parse, since that code may declare them."""
        broken, stack = [self.blanked], [self.tree.root_node]
        for node in stack:
            broken += [text_of(node)] if node.is_error else []
            stack += [child for child in node.children if child.has_error and not node.is_error]
        return frozenset(filter(is_name, words(" ".join(broken))))

    def covering(self, node: Node) -> "Insertion":
        """A copy that counts this node as the inserted text."""
        other = replace(self, start=node.start_byte, inserted=node.text or b"", made_up=math.inf)
        other.__dict__["types"] = self.types
        return other

    def unfinished(self, text: str) -> "Insertion":
        """A copy for a prefix of the text that the user will go on from, so it is not settled."""
        inserted = text.encode()
        end = self.start + len(inserted)
        return replace(self, inserted=inserted, made_up=end) if self.made_up > end else self

    def statement_nodes(self) -> Iterator[Node]:
        return nodes_touching(self.tree.root_node, self.statement_start, self.end)

    def writes_some_of(self, node: Node) -> bool:
        return node.start_byte < self.end and self.start < node.end_byte

    def is_settled(self, node: Node) -> bool:
        """Whether real code follows the node, so `name` cannot grow into `name.length()`."""
        return node.end_byte < self.made_up

    def is_whole(self, node: Node) -> bool:
        return node.end_byte <= self.made_up

    def index(self, offset: int) -> int:
        """Converts a byte offset in the file to a character index in the inserted text."""
        return len(self.inserted[: max(0, offset - self.start)].decode(errors="ignore"))


@dataclass(frozen=True)
class ParseResult:
    in_file: Insertion
    alone: Insertion | None
    """The statement by itself, where the file would not parse."""


class ParseCache:
    """What one request leaves for the next: trees, and classes. For one thread at a time."""

    def __init__(self) -> None:
        self.file = Reparser()
        self.statement = Reparser()
        self._files: tuple[object, SourceFiles] | None = None

    def source_files(self, site: Site, target: Target, classpath: Classpath) -> SourceFiles:
        """Reuses the resolved classes for as long as only the current statement changes."""
        lines = *site.before[: site.start].split("\n"), *site.after.split("\n")[1:]
        declares_nothing = site.is_in_code or not (site.braces or site.statement)
        place = None if declares_nothing else site.start
        key = (
            list(filter(None, map(str.strip, lines))),
            place,
            target,
            classpath,
            classpath.table.revision,
        )
        if not (self._files and self._files[0] == key and len(site.braces) > 1):
            text = f"{site.before.removesuffix(trailing_name(site.before))} {site.after}"
            self._files = key, SourceFiles(classpath, target, text)
        return self._files[1]


class InsertionReader:
    """Reads any number of texts at one site."""

    def __init__(
        self,
        site: Site,
        target: Target,
        classpath: Classpath = NO_PROJECT,
        parse_cache: ParseCache | None = None,
    ) -> None:
        self.site = site
        self._cache = parse_cache or ParseCache()
        self.files = self._cache.source_files(site, target, classpath)
        self.classes = self.files.classes
        self._repair = Repair(site)
        self._typed = len(site.before[site.start :].encode())
        self._insertions: dict[tuple[str, int | None], Insertion] = {}

    def read(self, text: str) -> ParseResult:
        in_file = self.in_file(text)
        if not in_file.error_bytes:
            return ParseResult(in_file, None)
        files = SourceFiles(NO_PROJECT, self.classes.target)
        return ParseResult(
            in_file,
            self._soundest(self._cache.statement, text, self._repair.alone(text), files),
        )

    def read_beginning(self, text: str) -> ParseResult:
        """Parses a text that the user will go on from, padded to make it whole."""
        readings = []
        for padding in [*paddings(self.site, text), ""]:  # what follows the cursor may do
            readings.append(self.read(text + padding))
            if not readings[-1].in_file.error_bytes:
                break
        reading = min(readings, key=lambda one: one.in_file.error_bytes)
        alone = reading.alone and reading.alone.unfinished(text)
        return ParseResult(reading.in_file.unfinished(text), alone)

    def in_file(self, text: str, attempts: int | None = None) -> Insertion:
        """`attempts` bounds how many endings are tried."""
        if (text, attempts) not in self._insertions:
            drafts = islice(self._repair.in_the_file(text), attempts)
            self._insertions[text, attempts] = self._soundest(
                self._cache.file, text, drafts, self.files
            )
        return self._insertions[text, attempts]

    def _soundest(
        self, parser: Reparser, text: str, drafts: Iterable[Draft], files: SourceFiles
    ) -> Insertion:
        tried, inserted = [], text.encode()
        for before, ending, after, real in drafts:
            tree, end = (
                parser.parse(before + inserted + ending + after),
                len(before) + len(inserted),
            )
            root = tree.root_node
            nearby = nodes_touching(root, len(before), end + len(ending)) if root.has_error else ()
            stop = end + real if real else len(before) + len(inserted.rstrip())
            place = tree, len(before), inserted, self._typed, math.inf if real is None else stop
            tried.append(
                Insertion(*place, files, self._repair.blanked, sum(map(error_bytes, nearby)))
            )
            if not tried[-1].error_bytes:
                break
        return min(tried, key=lambda insertion: insertion.error_bytes)


def error_bytes(node: Node) -> int:
    return node.end_byte - node.start_byte + 1 if node.is_error or node.is_missing else 0
