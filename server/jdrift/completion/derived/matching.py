"""Fits a whole text between what is typed and what stands after the cursor."""

from functools import lru_cache

from jdrift.java.lexer import nesting, tokens
from jdrift.java.sites import Site

_tokens = lru_cache(maxsize=512)(tokens)


def rest_of(text: str, typed: str) -> str | None:
    """None unless it begins with the typed tokens, of which the last may be unfinished."""
    given = _tokens(typed)
    if not given:
        return text
    if not text.startswith(given[0].text) or len(given) > len(whole := _tokens(text)):
        return None
    if any(one.text != other.text for one, other in zip(given[:-1], whole, strict=False)):
        return None
    last, other = given[-1], whole[len(given) - 1]
    if last.end < len(typed):
        return text[other.end :].lstrip() if last.text == other.text else None
    return text[other.start + len(last.text) :] if other.text.startswith(last.text) else None


def up_to_what_follows(text: str, site: Site) -> str:
    """And up to a bracket that it leaves open. Empty if what follows has no place in it."""
    follows = site.next_token if site.statement_goes_on or site.next_token == "{" else "}"
    depth = opened = 0
    for token in _tokens(text):
        if not depth and token.text in (follows, "}"):
            return text[: token.start].rstrip()
        opened = opened if depth else token.start
        depth = max(0, depth + nesting(token.text))
    return (text[:opened] if depth else text) if follows in "){}" else ""


def indented(text: str, indent: str, unit: str) -> str:
    """All its lines but the first, which begins at `indent`."""
    first, *others = text.split("\n")
    lines, above, depth = [first], first, 0
    for line in others:
        depth += above.endswith("{") - line.startswith("}")
        is_whole = above.endswith((";", "{", "}")) or line[:1] in "{}"
        extra = 0 if is_whole else 1 if above.startswith("if") and above.endswith(")") else 2
        lines.append(indent + unit * (depth + extra) + line)
        above = line
    return "\n".join(lines)
