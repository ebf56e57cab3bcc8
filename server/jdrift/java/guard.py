"""The guard: would this text, inserted here, use Java that the file's level lacks?"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tree_sitter import Node, Tree

from jdrift.java import repair
from jdrift.java.api_check import ApiCheck, Finding, libraries_imported
from jdrift.java.features import FeatureCheck
from jdrift.java.lifetime import Target
from jdrift.java.resolve.expressions import Expressions
from jdrift.java.resolve.names import FileNames, Sources, package_of, source_roots
from jdrift.java.sites import Site
from jdrift.java.syntax import Reparser, nodes_touching

_REWRITTEN_WHOLE = frozenset({"lambda_expression", "method_reference", "enhanced_for_statement"})


@dataclass(frozen=True, order=True)
class Violation:
    start: int
    end: int
    """The part of the inserted text to write differently."""
    reason: str
    """Names a feature or a JDK API, and none of the user's code."""
    is_api: bool


@dataclass(frozen=True)
class _Parsed:
    tree: Tree
    start: int
    inserted: bytes
    damage: int
    """How many bytes around the insertion made no sense to the parser."""

    @property
    def end(self) -> int:
        return self.start + len(self.inserted)

    def nodes(self) -> Iterator[Node]:
        return nodes_touching(self.tree.root_node, self.start, self.end)

    def blamed(self, findings: Iterable[Finding]) -> set[Violation]:
        """What the user wrote is not the suggestion's fault."""
        return {
            Violation(self._index(f.rewrite_from), self._index(f.end), f.reason, f.is_api)
            for f in findings
            if f.start < self.end and self.start < f.end
        }

    def _index(self, offset: int) -> int:
        return len(self.inserted[: max(0, offset - self.start)].decode(errors="ignore"))


class Guard:
    """For one thread at a time."""

    def __init__(self) -> None:
        self._file_parser = Reparser()
        self._statement_parser = Reparser()

    def violations(
        self, site: Site, text: str, target: Target, path: Path | None = None, strict: bool = False
    ) -> list[Violation]:
        """In the order of the text.

        `path` leads to the project's other classes. `strict` adds what no Java level has.
        """
        parsed = _soundest(self._file_parser, [repair.as_typed(site, text)], text)
        if parsed.tree.root_node.has_error:
            parsed = _soundest(self._file_parser, repair.in_the_file(site, text), text)
        types = _expressions(parsed, target, path)
        try:
            found = parsed.blamed(_too_new_syntax(parsed, types, target))
            found |= parsed.blamed(_too_new_apis(parsed, types, target, strict))
            if parsed.damage:
                alone = _soundest(self._statement_parser, repair.on_its_own(site, text), text)
                found |= alone.blamed(_too_new_syntax(alone, _expressions(alone, target), target))
            found |= parsed.blamed(_nonsense(parsed, types) if strict else ())
        except RecursionError:  # a chain of hundreds of calls, whose types are then unknown
            return []
        return sorted(found, key=lambda violation: (violation.end, violation))


def _soundest(parser: Reparser, drafts: Iterable[repair.Draft], text: str) -> _Parsed:
    tried = []
    for draft in drafts:
        before, inserted, ending = draft.before.encode(), text.encode(), draft.ending.encode()
        tree = parser.parse(before + inserted + ending + draft.after.encode())
        nearby = nodes_touching(tree.root_node, len(before), len(before + inserted + ending))
        tried.append(_Parsed(tree, len(before), inserted, sum(map(_damage, nearby))))
        if not tried[-1].damage:
            break
    return min(tried, key=lambda parsed: parsed.damage)


def _damage(node: Node) -> int:
    return node.end_byte - node.start_byte + 1 if node.is_error or node.is_missing else 0


def _expressions(parsed: _Parsed, target: Target, path: Path | None = None) -> Expressions:
    roots = source_roots(path, package_of(parsed.tree.root_node))
    return Expressions(FileNames(parsed.tree, Sources(roots, target), (parsed.start, parsed.end)))


def _too_new_syntax(parsed: _Parsed, types: Expressions, target: Target) -> Iterator[Finding]:
    features = FeatureCheck(target)
    for node in parsed.nodes():
        for feature, mark in features.lacking_in(node, types):
            reason = f"{feature.name} {feature.lifetime.explain(target)}"
            rewrite = node if node.type in _REWRITTEN_WHOLE else mark
            yield Finding(reason, mark.start_byte, mark.end_byte, rewrite.start_byte, is_api=False)


def _too_new_apis(
    parsed: _Parsed, types: Expressions, target: Target, strict: bool
) -> Iterator[Finding]:
    existing = [
        entry
        for entry in types.names.imports
        if entry.node.end_byte <= parsed.start or parsed.end <= entry.node.start_byte
    ]
    apis = ApiCheck(types, target, libraries_imported(existing, target), strict)
    return (finding for node in parsed.nodes() for finding in apis.findings(node))


def _nonsense(parsed: _Parsed, types: Expressions) -> Iterator[Finding]:
    for node in parsed.nodes():
        encloses_it = node.start_byte < parsed.start and parsed.end < node.end_byte
        if not encloses_it and (_damage(node) or _only_the_grammar_allows(node, types)):
            first = max(parsed.start, min(node.start_byte, parsed.end - 1))
            end = max(first + 1, node.end_byte)
            yield Finding("it is not Java", first, end, first, is_api=False)


def _only_the_grammar_allows(node: Node, types: Expressions) -> bool:
    """`List.new A()`; and `list.x y`, as a variable of the type `list.x`."""
    if node.type not in ("object_creation_expression", "scoped_type_identifier"):
        return False
    head = node.children[0]
    return head.is_named and bool(types.variable(head)) == (node.type == "scoped_type_identifier")
