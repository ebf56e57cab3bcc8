"""The rest of a name that is begun: one that is in scope, or that the project uses."""

import math
import re
from itertools import islice

import numpy as np

from jdrift.completion.analysis import Analysis
from jdrift.completion.derived.options import Derived, Option, weighed
from jdrift.index.usage import usage_of
from jdrift.java.completions import PLACEHOLDER, Completions
from jdrift.java.diagnostics.names import missing_imports
from jdrift.java.lexer import KEYWORDS, is_name, trailing_name

_MOST_OF_A_KIND = 12
_LEAST_SHARE = 0.1
_AFTER_A_DOT = frozenset({"class", "this", "super", "new"})
_OF_MEMBERS = frozenset({"public", "protected", "private", "static", "void", "volatile", "import"})
_GOES_ON = re.compile(r"[\w$]")


def likely_names(analysis: Analysis, share: float) -> list[Derived]:
    """Together they get at most that share. The user goes on from them."""
    likely = (one for one in weighed(name_options(analysis)) if one.share >= _LEAST_SHARE)
    return [
        Derived(one.text, one.rule, share * one.share, _imports(one.text, analysis), False)
        for one in likely
    ]


def name_options(analysis: Analysis) -> list[Option]:
    site = analysis.site
    if not is_name(typed := trailing_name(site.before)) or _GOES_ON.match(site.after):
        return []
    found = analysis.at_cursor
    words, counts = usage_of(analysis.view, typed)
    uses = np.log1p([*counts.values()])
    rows = {words[at]: at for at in np.argsort(-uses.sum(axis=0)) if uses[0, at]}
    follows = site.statement[-2:-1]
    misplaced = (
        KEYWORDS - _AFTER_A_DOT if follows == (".",) else _OF_MEMBERS if site.is_in_code else ()
    )
    names = {one for one in found.names - KEYWORDS if one.startswith(typed)}
    names.discard(typed + PLACEHOLDER)
    listed = [one for one in rows if one in names] + sorted(names - rows.keys())
    others = (
        one for one in rows if one not in names and one not in misplaced and _may_stand(one, found)
    )
    chosen = [*listed[:_MOST_OF_A_KIND], *islice(others, _MOST_OF_A_KIND)]
    at_site = {
        "letters": math.log(len(typed)),
        "rivals": math.log(len(names) or 1),
        "is_whole_already": typed in names or typed in KEYWORDS,
        "is_used_already": typed in rows,
        "is_closed": not found.may_begin(typed),
        "in_code": site.is_in_code,
    }
    options = []
    for name in (one for one in chosen if one != typed):
        facts = dict(zip(counts, uses[:, rows[name]].tolist(), strict=True)) if name in rows else {}
        facts |= {
            "is_used": name in rows,
            "length": math.log(len(name) - len(typed)),
            "fits": name in found.fitting,
            "misfits": bool(found.fitting) and name not in found.fitting,
            "is_unused": name in found.unused,
            "is_alike": name in found.alike,
            "is_deprecated": name in found.deprecated,
        }
        is_bare = follows == ("::",) or site.rest_of_line[:1] == ["("]
        text = name.removeprefix(typed) + "()" * (not is_bare and _takes_nothing(name, found))
        options.append(Option(f"name.{_kind(name, names, follows)}", text, at_site | facts))
    return options


def _may_stand(word: str, found: Completions) -> bool:
    return found.allows(word) and not found.is_doubtful(word)


def _kind(name: str, listed: set[str], follows: tuple[str, ...]) -> str:
    is_member = follows in ((".",), ("::",))
    if name in KEYWORDS:
        return "keyword"
    if name in listed:
        return "member" if is_member else "in_scope"
    return "unknown_member" if is_member else "type" if name[0].isupper() else "word"


def _takes_nothing(name: str, found: Completions) -> bool:
    return {one.member.parameters for one in found.members if one.member.name == name} == {()}


def _imports(rest: str, analysis: Analysis) -> tuple[str, ...]:
    """A name alone does not show that it is a class's."""
    name, reader = trailing_name(analysis.site.before) + rest, analysis.reader
    if not name[0].isupper() or name in reader.classes.mentioned:
        return ()
    return missing_imports(reader.in_file(f"{rest}.x"))
