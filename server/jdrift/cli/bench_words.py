"""`jdrift bench --metric mrr` and `--metric bugs`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jdrift.errors import JdriftError
from jdrift.models.onnx_model import OnnxModel
from jdrift.models.store import Progress

if TYPE_CHECKING:
    from jdrift_eval.words.mrr import Setting
    from jdrift_training.nlm.projects import Project

_TOKENS, _TOKENS_OF_A_TRANSFORMER, _FIXES = 40_000, 2_000, 300


def mrr_rows(
    model: OnnxModel,
    projects: tuple[Sequence["Project"], Sequence["Project"]],
    settings: Sequence["Setting"],
    limit: int | None,
    seed: int,
    progress: Progress,
) -> list[dict[str, Any]]:
    from jdrift_eval.words.mrr import Comparison, sample_visits

    tested, training = projects
    limit = limit or (_TOKENS if model.manifest.family == "gru" else _TOKENS_OF_A_TRANSFORMER)
    return list(
        Comparison(model, sample_visits(tested, limit, seed), training, progress).rows(settings)
    )


def bug_rows(
    model: OnnxModel,
    projects: tuple[Sequence["Project"], Sequence["Project"]],
    mirrors: Path | None,
    limit: int | None,
    seed: int,
    progress: Progress,
) -> list[dict[str, Any]]:
    from jdrift_eval.words.bugs import judge_fixes, sample_fixes
    from jdrift_eval.words.mrr import BASELINE
    from jdrift_eval.words.ngram import Background, NgramGuesser
    from jdrift_eval.words.served import served_guesser
    from jdrift_training.corpus.git import git_directory, mirror_of
    from jdrift_training.nlm.projects import files_of

    if model.manifest.family == "t5":
        raise JdriftError("a T5 gives no entropy to a running text: name another model")
    tested, training = projects
    found = (
        mirror_of(one.name, mirrors) if mirrors else git_directory(one.folder) for one in tested
    )
    if not (histories := list(filter(None, found))):
        raise JdriftError(
            "fixes are mined from git: name a repository, or a dataset's with --mirrors"
        )
    progress("Mining fixes")
    fixes = sample_fixes(histories, limit or _FIXES, seed)
    own = judge_fixes(model.manifest.name, served_guesser(model), fixes, progress)
    if not training:
        return [own]
    return [
        own,
        judge_fixes(BASELINE, NgramGuesser(Background(files_of(training))), fixes, progress),
    ]
