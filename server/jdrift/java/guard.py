"""The guard: would this text, inserted here, use Java that the file's level lacks?"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tree_sitter import Node, Tree

from jdrift.java.api_check import ApiCheck, Finding, libraries_imported
from jdrift.java.features import FeatureCheck
from jdrift.java.lexer import mask
from jdrift.java.lifetime import Target
from jdrift.java.resolve.expressions import Expressions
from jdrift.java.resolve.names import FileNames, Sources, package_of, source_roots
from jdrift.java.sites import Site
from jdrift.java.syntax import Reparser, nodes_touching

# What the user has yet to type after a suggestion, likeliest first.
_ENDINGS = ["", ";", " {}", " x", " x;", " break;", " {};", " class X {}"]

_REWRITTEN_WHOLE = frozenset({"lambda_expression", "method_reference", "enhanced_for_statement"})


@dataclass(frozen=True)
class Violation:
    reason: str
    """Names a feature or a JDK API, and none of the user's code."""
    is_api: bool
    start: int
    end: int
    """The part of the inserted text to write differently."""


class Guard:
    """For one thread at a time."""

    def __init__(self) -> None:
        self._parser = Reparser()

    def violations(
        self, site: Site, text: str, target: Target, path: Path | None = None, strict: bool = False
    ) -> list[Violation]:
        """In the order of the text.

        `path` leads to the project's other classes. `strict` adds what no Java level has.
        """
        before, inserted = site.before.encode(), text.encode()
        start, end = len(before), len(before) + len(inserted)
        tree = self._parse(before + inserted, site, start)
        try:
            findings = list(_findings(tree, start, end, target, path, strict))
        except RecursionError:  # a chain of hundreds of calls, whose types are then unknown
            return []

        def index(offset: int) -> int:
            return len(inserted[: max(0, offset - start)].decode(errors="ignore"))

        return [
            Violation(found.reason, found.is_api, index(found.rewrite_from), index(found.end))
            for found in sorted(findings, key=lambda finding: (finding.start, finding.end))
            if found.start < end and start < found.end
        ]

    def _parse(self, head: bytes, site: Site, start: int) -> Tree:
        """With whichever ending leaves the fewest errors: a suggestion need not finish its line."""
        braces = _unclosed_braces(site)
        trees = []
        for ending in _ENDINGS:
            tree = self._parser.parse(head + (ending + site.after + "\n" + "}" * braces).encode())
            nearby = nodes_touching(tree.root_node, start, len(head) + len(ending))
            trees.append((sum(map(_damage, nearby)), tree))
            if not trees[-1][0]:
                break
        return min(trees, key=lambda entry: entry[0])[1]


def _findings(
    tree: Tree, start: int, end: int, target: Target, path: Path | None, strict: bool
) -> Iterator[Finding]:
    roots = source_roots(path, package_of(tree.root_node))
    types = Expressions(FileNames(tree, Sources(roots, target)))
    own = [i for i in types.names.imports if i.node.end_byte <= start or end <= i.node.start_byte]
    features = FeatureCheck(target)
    apis = ApiCheck(types, target, libraries_imported(own, target), strict)
    for node in nodes_touching(tree.root_node, start, end):
        for feature, mark in features.lacking_in(node, types):
            reason = f"{feature.name} {feature.lifetime.explain(target)}"
            rewrite = node if node.type in _REWRITTEN_WHOLE else mark
            yield Finding(reason, mark.start_byte, mark.end_byte, rewrite.start_byte, is_api=False)
        if (
            strict
            and _is_nonsense(node, types)
            and (start <= node.start_byte or node.end_byte <= end)
        ):
            first = max(start, min(node.start_byte, end - 1))
            yield Finding(
                "it is not Java", first, max(first + 1, node.end_byte), first, is_api=False
            )
        yield from apis.findings(node)


def _is_nonsense(node: Node, types: Expressions) -> bool:
    """The grammar also takes `List.new A()`, and `list.x y` as a variable of the type `list.x`."""
    if node.type in ("object_creation_expression", "scoped_type_identifier"):
        head = node.children[0]
        is_value = bool(head.is_named and types.variable(head))
        return is_value if node.type == "scoped_type_identifier" else head.is_named and not is_value
    return _damage(node) > 0


def _damage(node: Node) -> int:
    return node.end_byte - node.start_byte + 1 if node.is_error or node.is_missing else 0


def _unclosed_braces(site: Site) -> int:
    """As in a file that is being written from the top."""
    code = mask(site.after)
    return len(site.braces) + code.count("{") - code.count("}")
