"""Cuts a suggestion where it starts to write the code that is already there."""

from jdrift.java.lexer import CLOSERS, is_name, nesting, tokens
from jdrift.java.sites import Site


def drop_following_code(text: str, site: Site) -> str:
    next_line = site.next_line
    if not next_line or next_line[0] in CLOSERS:
        return text

    written = tokens(text)
    starts_statement = not site.statement
    depth = site.unclosed
    for index, token in enumerate(written):
        rest = [later.text for later in written[index : index + len(next_line)]]
        may_cut = not depth and (starts_statement or site.statement_goes_on)
        if may_cut and rest == next_line[: len(rest)]:
            return text[: token.start]
        depth += nesting(token.text)
        starts_statement = token.text in (";", "}")

    # Anything else would run into an operand: `new Foo()` in front of `bar();`.
    operand = site.rest_of_line and (is_name(next_line[0]) or next_line[0][0] in "\"'0123456789")
    return "" if operand else text
