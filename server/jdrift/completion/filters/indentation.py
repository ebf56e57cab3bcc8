"""Lays a suggestion out in the file's own indentation."""

from jdrift.completion.filters.closing_brace import with_closing_line
from jdrift.java.lexer import mask, words
from jdrift.java.sites import Site, SiteKind


def reindent(text: str, site: Site) -> str:
    text = text.rstrip()
    if not text:
        return ""
    if not site.line_before or site.line_before[-1] in " \t":
        text = text.lstrip(" \t")
    elif _starts_a_body(text, site):
        text = "\n" + text.lstrip(" \t").removeprefix("\n")

    # Masked, so that the lines of a text block are left alone.
    code_lines = mask(text).split("\n")
    lines, offset, depth = [], 0, 0
    previous = list(site.statement)
    labelled: set[int] = set()  # the depths at which a `case …:` has been written
    for number, code in enumerate(code_lines):
        line = text[offset : offset + len(code)].rstrip()
        offset += len(code) + 1
        current = words(line) if number else [*site.statement, *words(line)]
        level = depth - (current[:1] == ["}"])
        labelled = {at for at in labelled if at < level or (at == level and not _is_label(current))}
        if number and line:
            line = _indent(line, previous, level + len(labelled), site) + line.lstrip()
        if _is_label(current) and current[-1] == ":":
            labelled.add(level)
        lines.append(line)
        depth += code.count("{") - code.count("}")
        previous = current or previous
    return with_closing_line("\n".join(lines), site)


def _starts_a_body(text: str, site: Site) -> bool:
    """Whether the text goes right after the brace of `{▮}`, where the user has chosen no layout."""
    if site.kind != SiteKind.BLOCK or not site.before.endswith("{") or site.is_in_a_list:
        return False
    is_a_lambda = site.header[-1:] == ["->"]
    return not is_a_lambda or "\n" in text


def _is_label(line: list[str]) -> bool:
    return line[:1] == ["case"] or line[:2] == ["default", ":"]


def _indent(line: str, previous: list[str], level: int, site: Site) -> str:
    first = line.lstrip()
    indent = site.indent + site.unit * level
    if not previous or previous[-1] in ";{}:" or previous[0] == "@" or first[0] in "{}":
        return indent
    # How far a continuation line goes in is a matter of style, which the model has seen.
    own = line[: -len(first)]
    return own if own.startswith(indent) and set(own) <= set(site.unit) else indent + 2 * site.unit
