"""Each text that could be shown, as the plain facts that the ranker weighs."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from jdrift.completion.candidate import NAME_RULES, Candidate, Prefix
from jdrift.completion.hypothesis import Evidence
from jdrift.completion.key_costs import KEYS_TO_READ, ide_keys, precedes_a_new_name
from jdrift.completion.request import Choice, Option
from jdrift.java.layout import squeezed
from jdrift.java.lexer import trailing_name, words
from jdrift.java.sites import Site, SiteKind

Features = dict[str, float]
Words = tuple[str, ...]

_LINES_ABOVE = 4
# A guess at the next word breaks the writer's thought. This halves the suggestions in comments.
_KEYS_TO_READ_PROSE = 2
_TEXT_WORD = re.compile(r"[\w$]+|\S")
_WEIGHED_APART = {"bias", "nll", "log nll", "log words", "whole", "letters typed"} | {
    f"{fact}derived, {company}"
    for fact in ("", "log odds of ")
    for company in ("alone", "with the model")
}


@dataclass
class _Support:
    choice: Choice
    warnings: int = 0
    model: Evidence | None = None
    by_rule: dict[str, float] = field(default_factory=dict)
    """The probability that each rule gives this text."""
    whole_probability: float = 0.0
    """The summed probability of the candidates that end with this text."""

    @property
    def ending(self) -> float:
        """The probability that the site ends here, given that this much is right."""
        if not self.whole_probability:
            return 0.0
        begun = sum(one for rule, one in self.by_rule.items() if rule not in NAME_RULES)
        begun += math.exp(-self.model.nll) if self.model else 0
        return min(1.0, self.whole_probability / begun)


def options_in(candidates: Sequence[Candidate], site: Site) -> list[Option]:
    support: dict[Words, _Support] = {}
    for candidate in sorted(candidates, key=lambda one: (not one.rule, one.nll)):
        for key, (part, is_whole) in dict(_parts(candidate, site)).items():
            one = support.setdefault(key, _Support(Choice(part.text)))
            one.choice = replace(one.choice, imports=one.choice.imports or part.imports)
            if is_whole:
                one.whole_probability += candidate.probability
                one.warnings = max(one.warnings, candidate.warnings)
            if rule := candidate.rule:
                one.by_rule[rule] = one.by_rule.get(rule, 0) + candidate.probability
            else:
                one.model = one.model or part.evidence
    at_site, typed = _of_site(site), site.line_before
    is_prose = site.kind == SiteKind.COMMENT
    opening = "//" if is_prose else typed  # a line of Javadoc would be counted as code
    above = site.before.rsplit("\n", _LINES_ABOVE + 1)[-_LINES_ABOVE - 1 : -1]
    return [
        Option(
            one.choice,
            key,
            one.ending,
            bool(one.warnings),
            _weighed_apart(site, at_site | _of(key, one, support))
            | _of_lines(typed + one.choice.text, above),
            tuple(ide_keys(opening + one.choice.text)[len(opening) :]),
            _KEYS_TO_READ_PROSE if is_prose else KEYS_TO_READ,
        )
        for key, one in support.items()
    ]


def _parts(candidate: Candidate, site: Site) -> Iterator[tuple[Words, tuple[Prefix, bool]]]:
    whole = Prefix(candidate.text, candidate.evidence, candidate.imports)
    for part in (*candidate.prefixes, *[whole] * candidate.is_finished):
        if part.text:
            split = _TEXT_WORD.findall if site.is_in_text else words
            yield tuple(split(part.text)), (part, part is whole)


def _weighed_apart(site: Site, features: Features) -> Features:
    """In a string or a comment, some facts get a second weight that corrects the one for code."""
    own = features.keys() & _WEIGHED_APART if site.is_in_text else ()
    return features | {f"{name}, in a {site.kind}": features[name] for name in own}


def _of_site(site: Site) -> Features:
    typed = trailing_name(site.before)
    earlier = site.statement[: len(site.statement) - bool(typed)]
    previous, is_naming = earlier[-1:], precedes_a_new_name(earlier)
    line_above = site.before.rpartition("\n")[0].rpartition("\n")[2]
    return {
        "bias": 1,
        "in a declaration": not site.is_in_code,
        "in a condition": site.kind == SiteKind.CONDITION,
        "in an empty block": site.kind == SiteKind.BLOCK,
        "at a statement's start": not previous,
        "at a line's start": not site.line_before.strip(),
        "under a comment": line_above.lstrip().startswith("//"),
        "in brackets": bool(site.brackets),
        "naming something": is_naming,
        # Each further letter means that the user has passed over one more guess at the name.
        "log letters of a new name": is_naming * math.log1p(len(typed)),
        "after a dot": previous == (".",),
        "letters typed": min(len(typed), 3),
    }


def _of_lines(lines: str, above: Sequence[str]) -> Features:
    """A small model likes to copy a line, which people seldom do."""
    written = [*filter(None, map(squeezed, lines.split("\n")))]
    statements = [one for one in (*map(squeezed, above), *written[:-1]) if one.endswith(";")]
    last = "".join(written[-1:])
    return {"repeats a statement": last in statements or f"{last};" in statements}


def _of(key: Words, own: _Support, every: dict[Words, _Support]) -> Features:
    rivals = [one for other, one in every.items() if other[: len(key)] != key[: len(other)]]
    features: Features = {
        "log words": math.log(len(key)),
        "later lines": min(own.choice.text.strip().count("\n"), 3),
        "literals": min(sum(word[0] in "\"'" or word[0].isdigit() for word in key), 3),
        "null": "null" in key,
        "whole": own.ending > 0 or key[-1] in (";", "}"),
    }
    if own.model:
        features |= _of_model(own.model)
        features["derived rival"] = max((sum(one.by_rule.values()) for one in rivals), default=0)
    else:
        agreed = (
            len(other) for other, one in every.items() if one.model and key[: len(other)] == other
        )
        features["share that the model wrote too"] = max(agreed, default=0) / len(key)
        features["model's rival"] = max(
            (math.exp(-max(0, one.model.nll)) for one in rivals if one.model), default=0
        )
    return features | _of_rules(own.by_rule, own.model) if own.by_rule else features


def _of_rules(by_rule: dict[str, float], model: Evidence | None) -> Features:
    probability, rule = min(sum(by_rule.values()), 0.99), max(by_rule, key=by_rule.__getitem__)
    kind = f"a {rule}".replace("_", " ") if rule in NAME_RULES else "derived"
    kind += ", with the model" if model else ", alone"
    features = {
        kind: 1,
        f"log odds of {kind}": math.log(probability / (1 - probability)),
        f"rule for {rule}": 1,
    }
    # The model's uncertainty counts for less where the symbol table leaves little choice.
    return features | {f"nll of {kind}": max(0, min(model.nll, 6))} if model else features


def _of_model(evidence: Evidence) -> Features:
    nll = max(evidence.nll, 0)
    return {
        "nll": nll,
        "log nll": math.log(nll + 0.02),
        "worst token's nll": min(evidence.worst_nll, 3),
        "log tokens": math.log1p(evidence.tokens),
        "type fit": max(-3, min(evidence.type_fit, 3)),
        "mean vote of the cache": evidence.cache_votes / max(1, evidence.tokens),
        "log tokens that the cache missed": math.log1p(evidence.cache_misses),
        "partly forced": evidence.is_forced,
        "wrong as the model went on": evidence.is_suspect,
    }
