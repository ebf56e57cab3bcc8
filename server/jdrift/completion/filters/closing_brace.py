"""Keeps a block's closing brace on a line of its own, where it follows the cursor as in `{▮}`.

An editor leaves the cursor at the end of what it inserts. So a whole statement can bring the line
break for the brace, but half a statement cannot: the user would have to go back to finish it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from jdrift.completion.request import Option
from jdrift.java.sites import Site, find_site


def fit_to_closing_brace(options: Iterable[Option], site: Site) -> Iterator[Option]:
    """Gives each option its line break, and drops those that would leave the brace after code."""
    for option in options:
        text = with_closing_line(option.choice.text, site, option.is_whole)
        # Where the brace follows half a statement already, more of that statement does no harm.
        adds_a_line = "\n" in text or not site.line_before.strip()
        if not (adds_a_line and _crowds_the_brace(text, site)):
            yield option._replace(choice=replace(option.choice, text=text))


def with_closing_line(text: str, site: Site, ends_the_site: bool = False) -> str:
    """Adds the line break before the brace, if the text ends a statement or a whole list."""
    if not _crowds_the_brace(text, site):
        return text
    if not ((ends_the_site and site.is_in_a_list) or _ends_a_statement(text, site)):
        return text
    if site.line_before.isspace() and not text[:1].isspace():
        text = site.indent[len(site.line_before) :] + text  # the cursor was at the brace's depth
    gap = site.after[: site.after.index("}")]
    return f"{text}\n{site.closing_indent.removesuffix(gap)}"


def _crowds_the_brace(text: str, site: Site) -> bool:
    """Whether the brace would follow code, on a later line than the brace that it closes."""
    if not (site.braces and site.after.lstrip(" \t").startswith("}")):
        return False
    if site.is_in_a_list and site.line_before.strip() and not text.startswith("\n"):
        return False  # the rows of `{1, 2,` and `3, 4}` are a common style
    _, newline, last_line = (site.before[site.braces[-1].offset :] + text).rpartition("\n")
    return bool(newline and last_line.strip())


def _ends_a_statement(text: str, site: Site) -> bool:
    code = (site.before[site.braces[-1].offset + 1 :] + text).rstrip()
    return code.endswith((";", "}")) and not find_site(code, "").statement
