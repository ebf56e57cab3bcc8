"""Cuts a suggestion at a line that only repeats the one above, as small models tend to."""

from jdrift.java.lexer import words
from jdrift.java.sites import Site


def drop_repetition(text: str, site: Site) -> str:
    if site.statement:  # the user began this line, and may well mean to repeat one
        return text
    previous = words(site.before.rstrip().rpartition("\n")[2])
    offset = 0
    for line in text.split("\n"):
        current = words(line)
        unnested = text.count("{", 0, offset) == text.count("}", 0, offset)
        if current == previous and current[-1:] == [";"] and unnested:
            return text[:offset]
        previous = current or previous
        offset += len(line) + 1
    return text
