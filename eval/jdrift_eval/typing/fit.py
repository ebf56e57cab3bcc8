"""Fits the ranker again, on lines of public commits that the model in use completes.

python -m jdrift_eval.typing.fit
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from jdrift.completion.completer import Completer
from jdrift.completion.ranking import WEIGHTS_FILE, Ranker
from jdrift.errors import JdriftError
from jdrift.inference.onnx_model import load_model
from jdrift.inference.router import Pinned, Router
from jdrift.inference.runtime import Device
from jdrift.models.selection import selected_model
from jdrift.models.store import ModelStore
from jdrift.storage import data_home, digest, write_atomically
from jdrift.terminal import notice
from jdrift_eval.release import release
from jdrift_eval.replay.history import History
from jdrift_eval.typing.commits import commit_cases, history_scratch
from jdrift_eval.typing.recording import Recording, record
from jdrift_eval.typing.summary import total_of
from jdrift_training.corpus import git
from jdrift_training.corpus.manifest import DEFAULT_MANIFEST, ManifestRow, read_manifest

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
_RECENT_COMMITS = 150
_SAVED_ANYWAY = (0.0, 0.1, 0.2, 0.3, 0.4)


def main(mirrors: Path | None = None, cases: int = 15) -> None:
    """`cases` are typed in each repository. Run it again to resume."""
    model = load_model(selected_model(ModelStore(), notice, notice).stored, Device.AUTO)
    adapters = Pinned.of(Router(model))
    completer = Completer.local(model, router=adapters)
    # A recording holds every option, so it does not depend on the weights that are being fitted.
    stamp = digest(model.manifest, release(WEIGHTS_FILE), adapters.hashes())
    folder = data_home() / "results" / f"ranker-{stamp}"
    recordings: list[Recording] = []
    for entry in read_manifest(DEFAULT_MANIFEST):
        if entry.repo in REPOSITORIES:
            notice(f"typing in {entry.repo}")
            with _recent_history(entry, mirrors) as history:
                recordings += _recordings(completer, history, cases, folder)
    ranker = fit(recordings)
    WEIGHTS_FILE.write_text(json.dumps(asdict(ranker), indent=2) + "\n", "utf-8")
    print(
        f"{WEIGHTS_FILE} is fitted on {len(recordings):,} cases,"
        f" where it saves {share_saved(ranker, recordings):.1%} of the IDE's keys."
    )


def fit(recordings: Sequence[Recording]) -> Ranker:
    """Fits each option's chance, and then chooses the policy that saves the most keys."""
    rows = [
        # The options of a request are alike, and together count for about one.
        (option.features, is_right, len(options) ** -0.5)
        for recording in recordings
        for options in recording.requests()
        for option, is_right in options
    ]
    features, labels, weights = zip(*rows, strict=True)
    columns = DictVectorizer(sparse=False)
    model = LogisticRegression(fit_intercept=False, solver="newton-cholesky")
    model.fit(columns.fit_transform(features), labels, sample_weight=weights)
    fitted = Ranker(
        dict(zip(columns.feature_names_, model.coef_[0].round(3).tolist(), strict=True))
    )
    policies = (replace(fitted, saved_anyway=share) for share in _SAVED_ANYWAY)
    return max(policies, key=lambda ranker: share_saved(ranker, recordings))


def share_saved(ranker: Ranker, recordings: Iterable[Recording]) -> float:
    total = total_of(one.replay(ranker) for one in recordings)
    return 1 - total.keys / total.ide_keys


@contextmanager
def _recent_history(entry: ManifestRow, mirrors: Path | None) -> Iterator[History]:
    """A repository that cannot be had stops the fit, which would otherwise be shipped unnoticed."""
    with TemporaryDirectory(prefix="jdrift-") as scratch:
        directory = git.mirror_of(entry.repo, mirrors) if mirrors else Path(scratch, entry.name)
        if directory is None:
            raise JdriftError(f"{mirrors} has no clone of {entry.repo}")
        if not mirrors:
            git.fetch(entry.url, entry.commit, directory, _RECENT_COMMITS + 1)
        yield History(directory.resolve(), f"{entry.commit}~{_RECENT_COMMITS}..{entry.commit}")


def _recordings(
    completer: Completer, history: History, count: int, folder: Path
) -> Iterator[Recording]:
    cases = commit_cases(history, count, 0)
    with history_scratch(history) as scratch:
        for case in cases:
            if not (kept := folder / f"{case.id}.json").exists():
                write_atomically(kept, record(completer, scratch, case).model_dump_json())
            yield Recording.model_validate_json(kept.read_bytes())


if __name__ == "__main__":
    typer.run(main)
