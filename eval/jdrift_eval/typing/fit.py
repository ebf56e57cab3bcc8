"""Fits the ranker again, on public code that the model in use completes as it is typed anew.

python -m jdrift_eval.typing.fit
"""

import json
import random
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import typer
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from jdrift.completion.completer import Completer
from jdrift.completion.derived.options import ODDS_FILE
from jdrift.completion.keystrokes import Keystrokes
from jdrift.completion.ranking import WEIGHTS_FILE
from jdrift.completion.request import Request, Suggestion
from jdrift.errors import JdriftError
from jdrift.inference.onnx_model import load_model
from jdrift.inference.router import Pinned, Router
from jdrift.inference.runtime import Device
from jdrift.java.lexer import trailing_name
from jdrift.models.selection import selected_model
from jdrift.models.store import ModelStore
from jdrift.storage import data_home, digest, sha256, write_atomically
from jdrift.terminal import notice
from jdrift_eval.bench.scratch import Scratch, scratch_copy
from jdrift_eval.release import release
from jdrift_eval.typing.cases import draw, typing_cases
from jdrift_eval.typing.typist import accepted_until, type_again
from jdrift_training.corpus.build import build_corpus
from jdrift_training.corpus.manifest import DEFAULT_MANIFEST, read_manifest
from jdrift_training.corpus.records import Repository
from jdrift_training.corpus.sources import entry_sources
from jdrift_training.dataset.cases import MaskedCase
from jdrift_training.dataset.prepare import public_folder

# Of the default manifest. No adapter has learnt from them, and no figure is reported on them.
REPOSITORIES = (
    "jhy/jsoup",
    "dnsjava/dnsjava",
    "commonmark/commonmark-java",
    "kagkarlsson/db-scheduler",
    "kiwiproject/kiwi",
    "adorsys/keycloak-config-cli",
    "hardwood-hq/hardwood",
    "smithy-lang/smithy-java",
    "airlift/airlift",
)
# Only a manual trigger shows how the unlikely fares.
_SHARE_MANUAL = 0.03


class RankerExample(NamedTuple):
    features: dict[str, float]
    is_right: bool
    weight: float
    """The options of a request are alike, and together count for about one."""


def main(mirrors: Path | None = None, cases: int = 10) -> None:
    """`cases` are typed in each repository. Run it again to resume."""
    model = load_model(selected_model(ModelStore(), notice, notice).stored, Device.AUTO)
    adapters = Pinned.of(Router(model))
    completer = Keystrokes(Completer.local(model, router=adapters))
    fitted = sha256(WEIGHTS_FILE), sha256(ODDS_FILE), adapters.hashes()
    rows: list[RankerExample] = []
    for repository, files in fetched(REPOSITORIES, mirrors):
        facts = model.manifest, release(), fitted, repository, cases
        kept = data_home() / "results" / f"ranker-{digest(*facts)}.json"
        if not kept.exists():
            notice(f"typing in {repository.name}")
            chosen = draw(typing_cases((repository.name, repository.commit), files), cases, 0)
            with scratch_copy(files) as scratch:
                typed = [row for case in chosen for row in _typed(completer, scratch, case)]
            write_atomically(kept, json.dumps(typed))
        rows += (RankerExample(*row) for row in json.loads(kept.read_text("utf-8")))
    WEIGHTS_FILE.write_text(json.dumps(fit(rows), indent=2) + "\n", "utf-8")
    print(f"{WEIGHTS_FILE} is fitted on {len(rows):,} options.")


def fetched(names: Collection[str], mirrors: Path | None) -> list[tuple[Repository, Path]]:
    """With their files. All or none, since what is fitted on fewer would be shipped unnoticed."""
    entries = [one for one in read_manifest(DEFAULT_MANIFEST) if one.repo in names]
    folder = public_folder() / "ranker"
    corpus = build_corpus(entry_sources(entries, mirrors), folder, notice)
    for failure in corpus.failures:
        raise JdriftError(f"{failure.name} cannot be used: {failure.reason}")
    return [(one, one.files(folder)) for one in corpus.repositories]


def fit(rows: Iterable[RankerExample]) -> dict[str, float]:
    features, labels, weights = zip(*rows, strict=True)
    columns = DictVectorizer(sparse=False)
    model = LogisticRegression(fit_intercept=False, solver="newton-cholesky")
    model.fit(columns.fit_transform(features), labels, sample_weight=weights)
    return dict(zip(columns.feature_names_, model.coef_[0].round(3).tolist(), strict=True))


def rows_of(suggestion: Suggestion, before: str, truth: str) -> Iterator[RankerExample]:
    begun = trailing_name(before)
    for one in suggestion.options:
        is_right = accepted_until(begun + truth, len(begun), one.choice.text) is not None
        yield RankerExample(one.features, is_right, len(suggestion.options) ** -0.5)


def _typed(completer: Keystrokes, scratch: Scratch, case: MaskedCase) -> list[RankerExample]:
    rows: list[RankerExample] = []
    chance = random.Random(case.id)
    with scratch.hiding(case) as asked:

        def ask(before: str, after: str, truth: str) -> str:
            request = Request(
                before + after, len(before), True, asked.target, asked.path, scratch.project
            )
            if chance.random() < _SHARE_MANUAL:
                manual = completer.completer.complete(replace(request, automatic=False))
                rows.extend(rows_of(manual, before, truth))
            suggestion = completer.complete(request)
            rows.extend(rows_of(suggestion, before, truth))
            return suggestion.text

        type_again(asked.before, case.answer, asked.after, ask)
    return rows


if __name__ == "__main__":
    typer.run(main)
