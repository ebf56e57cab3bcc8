"""`jdrift bench --metric mrr` and `--metric bugs`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jdrift.errors import JdriftError
from jdrift.inference.onnx_model import OnnxModel
from jdrift.progress import Progress
from jdrift_eval.report.tables import Table, bugs_table, ranks_table
from jdrift_eval.words.bugs import judge_fixes, sample_fixes
from jdrift_eval.words.mrr import BASELINE, MrrComparison, Setting
from jdrift_eval.words.ngram import Background, NgramGuesser
from jdrift_eval.words.served import served_guesser
from jdrift_eval.words.visits import sample_visits
from jdrift_training.corpus.git import git_directory, mirror_of
from jdrift_training.nlm.projects import Project, files_of

_TOKENS, _TOKENS_OF_A_TRANSFORMER, _FIXES = 40_000, 2_000, 300


Report = tuple[list[dict[str, Any]], Table]


@dataclass(frozen=True)
class WordBench:
    model: OnnxModel
    tested: Sequence[Project]
    training: Sequence[Project]
    """The baseline's."""
    limit: int | None
    seed: int
    progress: Progress

    def ranks(self, settings: Sequence[Setting]) -> Report:
        usual = _TOKENS if self.model.manifest.family == "gru" else _TOKENS_OF_A_TRANSFORMER
        visits = sample_visits(self.tested, self.limit or usual, self.seed)
        rows = list(MrrComparison(self.model, visits, self.training, self.progress).rows(settings))
        return rows, ranks_table(rows)

    def bugs(self, mirrors: Path | None) -> Report:
        model, progress = self.model, self.progress
        if model.manifest.family == "t5":
            raise JdriftError("a T5 gives no entropy to a running text: name another model")
        found = (
            mirror_of(one.name, mirrors) if mirrors else git_directory(one.folder)
            for one in self.tested
        )
        if not (histories := list(filter(None, found))):
            raise JdriftError(
                "fixes are mined from git: name a repository, or a dataset's with --mirrors"
            )
        progress("Mining fixes")
        fixes = sample_fixes(histories, self.limit or _FIXES, self.seed)
        rows = [judge_fixes(model.manifest.name, served_guesser(model), fixes, progress)]
        if self.training:
            baseline = NgramGuesser(Background(files_of(self.training)))
            rows.append(judge_fixes(BASELINE, baseline, fixes, progress))
        return rows, bugs_table(rows)
