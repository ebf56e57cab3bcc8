"""The rest of a name that is begun: one that is in scope, or that the project uses."""

import math
from itertools import islice

from jdrift.completion.analysis import Analysis
from jdrift.completion.context import own_classes
from jdrift.completion.derived.options import Derived, Rule, RuleOption, weighed
from jdrift.index.usage import usage_of
from jdrift.java.completions import ALWAYS_LISTED, PLACEHOLDER, Completions
from jdrift.java.lexer import KEYWORDS, is_identifier, is_name, trailing_name, words
from jdrift.java.sites import Site
from jdrift.java.types import BOXES

_MOST_OF_A_KIND, _LEAST_PROBABILITY = 12, 0.1
_SELECTORS = ".", "::"
_BEFORE_A_CLASS = "@", "throws", "extends", "implements"
_AFTER_A_DOT = frozenset({"class", "this", "super", "new"})
_IN_AN_EXPRESSION = frozenset(
    (*BOXES, *words("new this super true false null instanceof switch final var extends"))
)
_BEGINNING_A_STATEMENT = _IN_AN_EXPRESSION.union(
    words("if else for while do try catch finally case default synchronized assert"),
    words("return yield throw break continue"),
)
_BEFORE_A_STATEMENT = "", ")", "}", ":", "->", "else"
_ENDS_A_TYPE = frozenset({*BOXES, "void", "var", ">", "]"})


def likely_names(analysis: Analysis, probability: float) -> list[Derived]:
    """Together they get at most that probability. The user goes on from them."""
    options = name_options(analysis)
    if _are_all_there_is(options):
        probability *= 1 + 1 / sum(one.odds for one in options)
    return [
        one._replace(probability=probability * one.probability, is_finished=False)
        for one in weighed(options)
        if probability * one.probability >= _LEAST_PROBABILITY
    ]


def name_options(analysis: Analysis) -> list[RuleOption]:
    site = analysis.site
    if not is_name(typed := trailing_name(site.before)):
        return []
    found = analysis.at_cursor
    usage = usage_of(analysis.view, typed)
    listed = {one for one in found.names - ALWAYS_LISTED if one.startswith(typed)}
    listed.discard(typed + PLACEHOLDER)
    classes = (one.ancestors[0].declaration for one in own_classes(analysis))
    own = {name for one in classes for name in (*one.method_names, *one.field_names)}
    rule = Rule.NAME if found.may_begin(typed) else Rule.LISTED_NAME
    at_site = {
        "letters": math.log(len(typed)),
        "rivals": math.log(len(listed) or 1),
        "is_whole_already": typed in listed or typed in KEYWORDS,
        "is_used_already": typed in usage,
        "has_all": len(listed) <= _MOST_OF_A_KIND,
        "in_code": site.is_in_code,
    }

    def option(name: str) -> RuleOption:
        facts = {
            "is_used": name in usage,
            "length": math.log(len(name) - len(typed)),
            "fits": name in found.fitting,
            "misfits": bool(found.fitting) and name not in found.fitting,
            "is_unused": name in found.unused,
            "is_alike": name in found.alike,
            "is_deprecated": name in found.deprecated,
            "is_declared_here": name in own,
        }
        text = name.removeprefix(typed) + "()" * _takes_nothing(name, found, site)
        kind = _kind(name, name in listed, site)
        return RuleOption(f"{rule}.{kind}", text, at_site | facts | usage.get(name, {}))

    unused = listed - usage.keys()
    if len(listed) > _MOST_OF_A_KIND:  # or the alphabet would choose among them
        unused &= found.fitting | found.alike
    in_scope = [*(one for one in usage if one in listed), *sorted(unused)]
    others = (one for one in usage if one not in listed and _may_stand(one, found, site))
    names = *in_scope[:_MOST_OF_A_KIND], *islice(others, _MOST_OF_A_KIND)
    return [option(name) for name in names if name != typed]


def _are_all_there_is(options: list[RuleOption]) -> bool:
    """One of a receiver's members is meant, though the project may never have used it."""
    return bool(options) and all(
        one.kind == f"{Rule.LISTED_NAME}.member"
        and one.facts["has_all"]
        and not one.facts["is_whole_already"]
        for one in options
    )


def _previous(site: Site) -> str:
    return site.statement[-2] if site.statement[1:] else ""


def _may_stand(word: str, found: Completions, site: Site) -> bool:
    is_misplaced = word in KEYWORDS and word not in _keywords_at(site)
    is_misplaced |= (
        _previous(site) in _BEFORE_A_CLASS and word not in KEYWORDS and word[0].islower()
    )
    return found.allows(word) and not (is_misplaced or found.has_warning(word))


def _keywords_at(site: Site) -> frozenset[str]:
    if _previous(site) in _SELECTORS:
        return _AFTER_A_DOT
    if _previous(site) == "@":
        return frozenset({"interface"})
    if not site.is_in_code:
        return KEYWORDS
    if is_identifier(_previous(site)):
        return frozenset({"instanceof"})
    return _BEGINNING_A_STATEMENT if _previous(site) in _BEFORE_A_STATEMENT else _IN_AN_EXPRESSION


def _kind(name: str, is_listed: bool, site: Site) -> str:
    previous = _previous(site)
    if name in KEYWORDS:
        return "keyword"
    if previous in _SELECTORS:
        return "member" if is_listed else "unknown_member"
    if is_listed:
        return "in_scope"
    if previous in _ENDS_A_TYPE or is_identifier(previous):
        return "new_variable" if site.is_in_code or site.brackets else "new_member"
    return "type" if name[0].isupper() else "word"


def _takes_nothing(name: str, found: Completions, site: Site) -> bool:
    if _previous(site) == "::" or site.rest_of_line[:1] == ["("]:
        return False
    return {one.member.parameters for one in found.members if one.member.name == name} == {()}
