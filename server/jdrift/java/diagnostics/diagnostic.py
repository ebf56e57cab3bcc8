from typing import NamedTuple

from tree_sitter import Node


class Diagnostic(NamedTuple):
    reason: str
    start: int
    """The byte from which to write something else."""
    end: int
    """Whatever begins as the text does up to this byte is wrong too."""
    replacement: str | None = None

    @classmethod
    def at(cls, node: Node, reason: str) -> "Diagnostic":
        """With the mark after it, since `size` is wrong where `size()` is not."""
        return cls(reason, node.start_byte, node.end_byte + 1)
