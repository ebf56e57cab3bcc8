"""Proposes the rest of a string, from the pattern that the project's other strings follow."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator

from jdrift.completion.analysis import Analysis
from jdrift.completion.candidate import Candidate
from jdrift.completion.derived.options import RuleOption
from jdrift.completion.text.literals import ProjectLiterals, UsedString
from jdrift.completion.text.options import likeliest
from jdrift.completion.text.templates import Template, templates_of, usual_template
from jdrift.java.import_lines import IMPORT
from jdrift.java.string_uses import StringUse

NAMING_CONVENTION = "naming_convention"
"""The rule for an annotation's string that spells the name of what it annotates."""
_IN_THIS_FILE, _OF_THIS_CALL = 40, 60
# What a precedent counts for, beside the one that is next nearer.
_DECAY = 0.85
_WORDS_COMPARED = 8
# How often a convention holds in real projects, such as a JSON property named after its field.
_USUAL_PROBABILITY = 0.8
# So many strings of the same call that follow no pattern show that the project has none there.
_ENOUGH_WITHOUT_A_PATTERN = 4
_FEWEST_FOR_A_CONVENTION = 2


def project_strings(analysis: Analysis) -> Iterator[Candidate]:
    quote, literals = analysis.site.missing_quote, ProjectLiterals(analysis.view)
    options = string_options(analysis, literals)
    left = 1.0
    rule, usual = by_convention(analysis, literals, options)
    if usual:
        yield Candidate.in_text(rule, usual + quote, _USUAL_PROBABILITY)
        left -= _USUAL_PROBABILITY
    for one, probability in likeliest(options):
        yield Candidate.in_text(one.kind, one.text + quote, left * probability)


def string_options(analysis: Analysis, literals: ProjectLiterals) -> list[RuleOption]:
    """Each precedent in the same slot votes for what its template gives here, or for itself."""
    typed, here = analysis.site.typed_string, literals.at_cursor
    own = literals.in_this_file(_IN_THIS_FILE)
    precedents = _precedents(literals)
    voters: defaultdict[str, list[tuple[float, UsedString]]] = defaultdict(list)
    filled = set()
    for rank, (one, template) in enumerate(zip(precedents, _templates(precedents), strict=True)):
        value = template and template.filled(here)
        filled.add(value)
        if (value := value or one.value).startswith(typed):
            voters[value].append((_DECAY**rank * (1 + _likeness(one.use, here)) ** 2, one))
    total = sum(weight for votes in voters.values() for weight, _ in votes)
    values = [one.value for one in own if one.value.startswith(typed)]

    options = []
    for value, votes in voters.items():
        alike = [one for _, one in votes]
        facts = {
            "typed": math.log1p(len(typed)),
            "is_begun": bool(typed),
            "length": math.log1p(len(value) - len(typed)),
            "likeness": max(_likeness(one.use, here) for one in alike),
            "in_this_file": math.log1p(values.count(value)),
            "nearness": 1 / (1 + values.index(value)) if value in values else 0,
            "names_a_neighbour": any(templates_of(value, here)),
            "is_in_an_annotation": here.is_in_an_annotation,
            "is_from_this_file": alike[0].is_in_this_file,
            "share": math.log(sum(weight for weight, _ in votes) / total),
            "votes": math.log(len(votes)),
        }
        kind = "string_pattern" if value in filled else "call_string"
        if value != typed:
            options.append(RuleOption(kind, value.removeprefix(typed), facts))
    return options


def by_convention(
    analysis: Analysis, literals: ProjectLiterals, options: list[RuleOption]
) -> tuple[str, str]:
    """The rule's name, and the rest of the string, which is empty where no convention holds."""
    rule = NAMING_CONVENTION if literals.at_cursor.is_in_an_annotation else "usual_string"
    return rule, _own_convention(analysis, literals) or _usual_string(analysis, literals, options)


def _usual_string(analysis: Analysis, literals: ProjectLiterals, options: list[RuleOption]) -> str:
    """The rest of what most projects would write, where this one shows no pattern of its own."""
    site, here = analysis.site, literals.at_cursor
    kinds = [one.kind for one in options]
    if "string_pattern" in kinds or kinds.count("call_string") >= _ENOUGH_WITHOUT_A_PATTERN:
        return ""
    imports = [name for _, name in IMPORT.findall(site.before)] if here.is_in_an_annotation else []
    return _rest_of(usual_template(here, imports), here, site.typed_string)


def _own_convention(analysis: Analysis, literals: ProjectLiterals) -> str:
    """The rest of the annotated name, if nearly all strings in this slot spell theirs one way."""
    if not (here := literals.at_cursor).is_in_an_annotation:
        return ""
    templates = _templates(_precedents(literals))
    naming = Counter(one for one in templates if one and one.role == "annotated")
    enough = max(_FEWEST_FOR_A_CONVENTION, _USUAL_PROBABILITY * len(templates))
    template = next((one for one, count in naming.items() if count >= enough), None)
    return _rest_of(template, here, analysis.site.typed_string)


def _rest_of(template: Template | None, here: StringUse, typed: str) -> str:
    value = (template and template.filled(here)) or ""
    return value.removeprefix(typed) if value.startswith(typed) else ""


def _precedents(literals: ProjectLiterals) -> list[UsedString]:
    slot = literals.at_cursor.slot
    if slot.callee:
        others = literals.passed_to(slot.callee, _OF_THIS_CALL)
    else:
        others = literals.in_this_file(_IN_THIS_FILE)
    return [one for one in others if one.use.slot == slot]


def _templates(precedents: list[UsedString]) -> list[Template | None]:
    """Of those that fit each precedent, the one that fits the most others.

    `title` may be in any style, and `due_on` beside it shows which.
    """
    fitting = [list(templates_of(one.value, one.use)) for one in precedents]
    support = Counter(template for found in fitting for template in found)
    return [max(found, key=support.__getitem__, default=None) for found in fitting]


def _likeness(one: StringUse, other: StringUse) -> float:
    """From 0 to 1, how much of the code just before two strings is the same."""
    ours, theirs = (use.before[-_WORDS_COMPARED:] for use in (one, other))
    return len({*ours} & {*theirs}) / max(1, len({*ours} | {*theirs}))
