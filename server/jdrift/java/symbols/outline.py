"""A file without the code in its bodies, which is most of a syntax tree's memory."""

import re

from jdrift.java.lexer import mask

_STRUCTURE = re.compile(r"[(){;]|(?<![\w$.])(?:class|interface|enum|record)\s+[\w$]")
_BRACE = re.compile("[{}]")


def outline(text: str) -> str:
    """Every pair of braces is emptied, but for a class's and those in parentheses."""
    code = mask(text)
    if code.count("{") != code.count("}"):  # it is being typed
        return text
    kept, start, at, parentheses, is_a_class = [], 0, 0, 0, False
    while found := _STRUCTURE.search(code, at):
        mark, at = found[0], found.end()
        parentheses += (mark == "(") - (mark == ")")
        if parentheses or mark == ")":
            continue
        if mark == "{" and not is_a_class:
            kept.append(text[start:at])
            start = at = _end_of_braces(code, at)
        is_a_class = mark not in "{;"
    return "".join(kept) + text[start:]


def _end_of_braces(code: str, inside: int) -> int:
    depth = 1
    for brace in _BRACE.finditer(code, inside):
        if not (depth := depth + (1 if brace[0] == "{" else -1)):
            return brace.start()
    return inside
