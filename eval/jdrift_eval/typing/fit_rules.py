"""Fits the odds of what is derived from a class, on public code that is typed anew. No model runs.

python -m jdrift_eval.typing.fit_rules

The ranker takes these odds as a feature, so fit it afterwards.
"""

import json
import random
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import typer
from numpy.typing import NDArray
from scipy.optimize import minimize
from sklearn.feature_extraction import DictVectorizer
from tree_sitter import Node

from jdrift.completion.analysis import Analysis, analyse
from jdrift.completion.derived import choices_at
from jdrift.completion.derived.names import name_options
from jdrift.completion.derived.options import ODDS_FILE, Odds, RuleOption
from jdrift.completion.request import Request
from jdrift.errors import JdriftError
from jdrift.index.project_index import ProjectIndex
from jdrift.java.insertion import ParseCache
from jdrift.java.layout import squeezed
from jdrift.java.lexer import is_name, mask, tokens, trailing_name
from jdrift.java.symbols.declarations import members_of
from jdrift.java.syntax import CLASS_BODIES, parse_text
from jdrift.terminal import notice
from jdrift_eval.typing.draft import TypedText
from jdrift_eval.typing.fit import REPOSITORIES
from jdrift_eval.typing.typist import agreement, type_again
from jdrift_training.corpus.build import build_corpus
from jdrift_training.corpus.manifest import DEFAULT_MANIFEST, read_manifest
from jdrift_training.corpus.records import Repository
from jdrift_training.corpus.sources import entry_sources
from jdrift_training.dataset.prepare import public_folder

_SLOW_TO_INDEX = {"hardwood-hq/hardwood", "smithy-lang/smithy-java"}
# From each repository, so many members that match. The rare kinds get more than their share.
_QUOTAS = {
    r"\bLog(ger)? \w+ =": 6,
    r"\bswitch ?\(": 8,
    r"^[^{]*\b(equals|hashCode|toString)\(": 14,
    r"^@Override": 50,
    r"^(@\w+\s+)*(p\w+ )?[A-Z]\w*\(": 35,
    r"\)\s*\{\s*(return )?(this\.)?\w+( = \w+)?;": 35,
    r"\)[^=]*\{": 70,
    r";$": 25,
    r"": 5,
}
_LONGEST_FILE, _LONGEST_MEMBER = 40_000, 1200
_SHARE_WRITTEN_LAST = 0.3
# Most keys are like the one before, so the typist skips the rest of a word, or of a member.
_SKIPS_A_WORD, _SKIPS_A_MEMBER = 0.6, 0.1
_NAMES_A_CASE, _MEAN_LETTERS = 10, 3
# The precision of each weight's prior. The choices within one member say much the same.
_PRIOR = 3.0
_LEAST_WEIGHT = 0.15


class RuleCase(NamedTuple):
    path: Path
    start: int
    code: str
    end: int
    """Of what is removed. The last member to be written has none below it."""


class RuleChoice(NamedTuple):
    options: list[RuleOption]
    right: int | None
    """The one that says most of what the user wrote."""


def main(mirrors: Path | None = None) -> None:
    choices = []
    for repository, files in _fetched({*REPOSITORIES} - _SLOW_TO_INDEX, mirrors):
        notice(f"typing in {repository.name}")
        choices += choices_in(files)
    ODDS_FILE.write_text(json.dumps(fit(choices), indent=1, sort_keys=True) + "\n", "utf-8")
    print(f"{ODDS_FILE} is fitted on {len(choices):,} choices.")


def _fetched(names: Collection[str], mirrors: Path | None) -> list[tuple[Repository, Path]]:
    """With their files. All or none, since what is fitted on fewer would be shipped unnoticed."""
    entries = [one for one in read_manifest(DEFAULT_MANIFEST) if one.repo in names]
    folder = public_folder() / "ranker"
    corpus = build_corpus(entry_sources(entries, mirrors), folder, notice)
    for failure in corpus.failures:
        raise JdriftError(f"{failure.name} cannot be used: {failure.reason}")
    return [(one, one.files(folder)) for one in corpus.repositories]


def fit(choices: Sequence[RuleChoice]) -> Odds:
    """A conditional logit, in which the user may also write what no option says."""
    rows = [(at, one) for at, choice in enumerate(choices) for one in choice.options]
    groups = np.array([at for at, _ in rows])
    is_right = np.array([at == one.right for one in choices for at in range(len(one.options))])
    columns = DictVectorizer()
    facts = columns.fit_transform(
        {f"{one.kind} {name}": float(value) for name, value in {"odds": 1, **one.facts}.items()}
        for _, one in rows
    )

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        logits = facts @ weights
        totals = 1 + np.bincount(groups, np.exp(logits))
        nll = np.log(totals).sum() - logits @ is_right
        gradient = facts.T @ (np.exp(logits) / totals[groups] - is_right)
        return nll + _PRIOR * weights @ weights / 2, gradient + _PRIOR * weights

    weights = minimize(loss, np.zeros(facts.shape[1]), jac=True, method="L-BFGS-B").x
    odds: Odds = defaultdict(dict)
    for (kind, name), weight in zip(map(str.split, columns.feature_names_), weights, strict=True):
        if name == "odds" or abs(weight) > _LEAST_WEIGHT:
            odds[kind][name] = float(f"{np.exp(weight):.2g}")
    return dict(odds)


def choices_in(folder: Path) -> list[RuleChoice]:
    project, chance, recent = ProjectIndex(folder), random.Random(0), ParseCache()
    project.refresh()
    strata = defaultdict(list)
    for case in _cases(project, chance):
        strata[next(one for one in _QUOTAS if re.search(one, case.code))].append(case)
    cases = [
        case
        for pattern, stratum in strata.items()
        for case in chance.sample(stratum, min(len(stratum), _QUOTAS[pattern]))
    ]
    return [one for case in sorted(cases) for one in _typed(project, case, chance, recent)]


def _cases(project: ProjectIndex, chance: random.Random) -> Iterator[RuleCase]:
    """Members, and the heads of files."""
    for path in sorted(project.paths()):
        text = project.workspace.read(path) or ""
        if len(text) > _LONGEST_FILE or (root := parse_text(text).root_node).has_error:
            continue
        if head := re.match(r"[^{]*\b(class|interface|enum|record) \w+", mask(text)):
            yield RuleCase(path, 0, text[: head.end()], len(text))
        for member, body in _members(root):
            start, end = member.byte_range
            is_last = chance.random() < _SHARE_WRITTEN_LAST
            if end - start < _LONGEST_MEMBER:
                yield RuleCase(path, start, text[start:end], body.end_byte - 1 if is_last else end)


def _members(holder: Node) -> Iterator[tuple[Node, Node]]:
    for node in members_of(holder):
        if (body := node.child_by_field_name("body")) and body.type in CLASS_BODIES:
            yield from _members(body)
        elif node.type in ("method_declaration", "constructor_declaration", "field_declaration"):
            yield node, holder


def _typed(
    project: ProjectIndex, case: RuleCase, chance: random.Random, recent: ParseCache
) -> list[RuleChoice]:
    text, choices = project.workspace.read(case.path) or "", list[RuleChoice]()
    target = project.detector.level_of(case.path).target
    is_read_whole = not case.start or bool(re.search(r"\b(switch|equals)\b", case.code))

    def analysed(before: str, after: str) -> Analysis | None:
        request = Request(before + after, len(before), True, target, case.path, project)
        return found if isinstance(found := analyse(request, recent), Analysis) else None

    def ask(cursor: int) -> str:
        (before, after), truth = draft.around(cursor), case.code[cursor:]
        if draft.prose_at(cursor) or not (analysis := analysed(before, after)):
            return ""
        found = choices_at(analysis)
        choices.extend(_judged(options, before, truth) for options in found)
        if found or not analysis.site.is_in_code:
            skips = trailing_name(before) and chance.random() < _SKIPS_A_WORD
            return truth[: tokens(truth[:100])[0].end] if skips else ""
        if not is_read_whole and chance.random() < _SKIPS_A_MEMBER:
            return truth
        return next((truth[: one.end] for one in tokens(truth) if one.text in "(,:;{}"), truth)

    gap = "\n" * (case.start + len(case.code) < case.end)
    draft = TypedText(text[: case.start], case.code, gap + text[case.end :])
    type_again(draft, ask)
    for cursor in _within_names(case.code):
        if analysis := analysed(*draft.around(cursor)):
            choices.append(
                _judged(name_options(analysis), analysis.site.before, case.code[cursor:])
            )
    return [one for one in choices if one.options]


def _within_names(code: str) -> list[int]:
    """Mostly after a letter or two, as by then the user has accepted most names."""
    chance = random.Random(code)
    names = [one for one in tokens(code) if is_name(one.text) and one.text[1:]]
    chosen = chance.sample(names, min(len(names), _NAMES_A_CASE))
    return sorted(
        one.start + min(1 + int(chance.expovariate(1 / _MEAN_LETTERS)), len(one.text))
        for one in chosen
    )


def _judged(options: list[RuleOption], before: str, truth: str) -> RuleChoice:
    begun = trailing_name(before)
    code, packed = begun + truth, squeezed(truth)
    hopeful = (one.text * packed.startswith(squeezed(one.text)) for one in options)
    agreed = (agreement(code, len(begun), text) if text else (0, False) for text in hopeful)
    ends = [end * is_whole for end, is_whole in agreed]
    plain = [RuleOption(one.kind, "", dict(one.facts)) for one in options]
    return RuleChoice(plain, ends.index(max(ends)) if any(ends) else None)


if __name__ == "__main__":
    typer.run(main)
