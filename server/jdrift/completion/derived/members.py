"""A member, part by part: its name, its parameters, and then what it throws or its body.

Each part follows from the header as it is written so far, by the user or by the part before.
"""

import re
from functools import partial

from jdrift.completion.analysis import Analysis
from jdrift.completion.derived import headers, loggers
from jdrift.completion.derived.matching import indented
from jdrift.completion.derived.options import RuleOption, continuing
from jdrift.completion.derived.owner import Owner, missing_imports, owner_at, remembered
from jdrift.completion.derived.signature import Signature, code_of, read_signature, split_lead
from jdrift.completion.derived.surroundings import from_surroundings, statement_end
from jdrift.java.layout import indent_at
from jdrift.java.lexer import words
from jdrift.java.sites import Bracket, Site

_CLASS_HEADER = re.compile(r"(?<!\.)\b(class|enum|record|interface)\s+[\w$]|\bnew\s[^;{}]*\)\s*$")
_HAS_LEFT = re.compile(r"(^|[;}] )(return|throw) [^;]*;$")
_BEFORE_A_BODY = re.compile(r"(\)|Exception|Throwable)\s*$")
_BEFORE_ANOTHER_PART = re.compile(r"[()]$|\bthrows\b[^{]*$")
_LONGEST_BODY = 4000


def member(analysis: Analysis) -> list[RuleOption]:
    site, depth = analysis.site, len(analysis.site.braces)
    while depth and not _CLASS_HEADER.search(_header(site, site.braces[depth - 1])):
        depth -= 1
    if depth < len(site.braces):
        return _statements(analysis, depth) if depth else []
    typed, end = site.before[site.start :], statement_end(site)
    if typed[:1] == "@" and re.match(r"[ \t]*\n?[ \t]*[\w@]", site.after[end:]):
        return []  # it annotates the member below
    if site.after[end:].lstrip().startswith("{"):
        end += _closing(site.after[end:], 0)
    owner = from_surroundings(owner_at, analysis, depth, site.start, end)
    return _parts(owner, typed, site.indent, site.unit) if owner else []


@remembered
def _parts(owner: Owner, typed: str, indent: str, unit: str) -> list[RuleOption]:
    return [
        one._replace(sequels=partial(_parts, owner, typed + one.text, indent, unit))
        if _BEFORE_ANOTHER_PART.search(one.text)
        else one
        for one in _importable(owner, _next_part(owner, typed, indent, unit))
    ]


def _next_part(owner: Owner, typed: str, indent: str, unit: str) -> list[RuleOption]:
    lead, rest = split_lead(typed)
    if "(" not in rest or "=" in rest.partition("(")[0]:
        return [*headers.names(owner, lead, rest, indent), *loggers.declarations(owner, lead, rest)]
    if rest.count("(") > rest.count(")"):
        return headers.parameters(owner, lead, rest, indent + 2 * unit)
    options = headers.throws(owner, typed)
    if _BEFORE_A_BODY.search(typed) and (signature := read_signature(typed)):
        # Its brace stands where that of its class does.
        head = owner.body.prev_sibling
        is_below = head and head.end_point.row < owner.body.start_point.row
        gap = "" if typed[-1].isspace() else f"\n{indent}" if is_below else " "
        whole = (one for one in _bodies(owner, signature, "") if not one.facts.get("is_partial"))
        options += [o.continued(gap + indented(f"{{\n{o.text}\n}}", indent, unit)) for o in whole]
    return options


def _statements(analysis: Analysis, depth: int) -> list[RuleOption]:
    site = analysis.site
    brace, *inner = site.braces[depth:]
    start = brace.offset - len(_header(site, brace).lstrip())
    signature = read_signature(site.before[start : brace.offset])
    if signature is None or len(site.before) - start > _LONGEST_BODY:
        return []
    end = _closing(site.after, 1 + len(inner))
    below = site.after[:end].strip(" \t\n;)}")
    if below and signature.result:  # only a constructor's statements may come in any order
        return []
    if not (owner := from_surroundings(owner_at, analysis, depth, start, end)):
        return []
    current = inner[0].statement_start if inner else site.start
    written = " ".join(words(site.before[brace.offset + 1 : current] + below))
    indent = indent_at(site.before, start) + site.unit
    bodies = _importable(owner, _bodies(owner, signature, written))
    options = (one.continued(indented(one.text, indent, site.unit)) for one in bodies)
    return continuing(site.before[current:].lstrip(), options)


@remembered
def _bodies(owner: Owner, signature: Signature, written: str) -> list[RuleOption]:
    """The statements that follow those which are written, whose tokens are a space apart."""
    if "static" in signature.lead or _HAS_LEFT.search(written):
        return []
    options = (one for rule in headers.RULES for one in rule.bodies(owner, signature, written))
    return [one.continued(has_code=bool(written)) for one in options if one.text]


def _importable(owner: Owner, options: list[RuleOption]) -> list[RuleOption]:
    needs = ((one, one.imports and missing_imports(owner, one.imports)) for one in options)
    return [one._replace(imports=imports) for one, imports in needs if imports is not None]


def _header(site: Site, brace: Bracket) -> str:
    return code_of(site.before[brace.statement_start : brace.offset])


def _closing(text: str, depth: int) -> int:
    """The end of the brace that closes `depth` open ones, or else the first that opens."""
    for found in re.finditer("[{}]", code_of(text[:_LONGEST_BODY])):
        depth += 1 if found[0] == "{" else -1
        if not depth:
            return found.end()
    return min(len(text), _LONGEST_BODY)
