"""What a laptop knows of names and of its project, as data, and the host's guesses from that."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

from jdrift.completion.constraints import NameConstraints
from jdrift.host.protocol import Hints, NameHints
from jdrift.index.ngram import Continuation
from jdrift.java.completions import ANYTHING, Completions
from jdrift.java.sites import Site, SiteKind, find_site

_UNHEARD_OF = "qzqzq", "Qzqzq"
_LINES_AFTER = 4
# In any comment, a suggestion ends with the line.
_A_COMMENT = "//"
# A guess that has been followed so far is likelier than it was.
_LEAST_DOUBT = 0.25


def names_of(found: Completions) -> NameHints:
    lower, upper = map(found.may_begin, _UNHEARD_OF)
    return NameHints(
        names=found.names,
        fitting=found.fitting,
        unused=found.unused,
        alike=found.alike,
        deprecated=found.deprecated,
        is_required=found.is_required,
        others=(lower, upper),
    )


def constraints_from(hints: Hints) -> NameConstraints:
    def completions_at(head: str) -> Completions:
        if (known := hints.names.get(head)) is None:
            return ANYTHING
        facts = {name: value for name, value in known if name != "others"}
        return Completions(may_begin=partial(_may_begin, known.others), **facts)

    return NameConstraints(hints.before, completions_at, lambda: hints.var_weight)


def _may_begin(others: tuple[bool, bool], prefix: str) -> bool:
    return others[not prefix[0].islower()]


def site_from(hints: Hints) -> Site:
    site = replace(find_site(hints.before, hints.after), may_run_on=hints.may_run_on)
    return replace(site, kind=SiteKind.COMMENT) if hints.before == _A_COMMENT else site


def excerpt(site: Site) -> tuple[str, str]:
    """Enough text around the cursor to tell where a suggestion ends."""
    if site.kind == SiteKind.COMMENT:
        return _A_COMMENT, ""
    brace = site.braces[-1] if site.braces else None
    header = site.before[brace.statement_start : brace.offset + 1] if brace else ""
    earlier = ";" * (site.kind != SiteKind.BLOCK)
    lines = [line for line in site.after.split("\n")[1:] if line.strip()][:_LINES_AFTER]
    after = "\n".join([site.after.partition("\n")[0], *lines])
    return f"{header}{earlier}\n{site.indent}{site.before[site.start :]}", after


@dataclass(frozen=True)
class Guesses:
    """Stands for the project cache."""

    known: Mapping[str, list[Continuation]]

    def continuations(self, written: str = "") -> list[Continuation]:
        if written in self.known:
            return self.known[written]
        if (nearest := max(filter(written.startswith, self.known), key=len, default=None)) is None:
            return []
        since = written[len(nearest) :]
        followed = [one for one in self.known[nearest] if one.text.startswith(since)]
        total = sum(one.probability for one in followed) + _LEAST_DOUBT
        return [
            Continuation(one.text[len(since) :], one.probability / total)
            for one in followed
            if one.text != since
        ]
