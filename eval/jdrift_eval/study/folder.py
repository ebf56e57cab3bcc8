"""A study on disk: what it was begun with, its models, their predictions, and the report."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from jdrift.convert.hub import description_folder
from jdrift.convert.tokenizer import read_json
from jdrift.errors import JdriftError
from jdrift.models.acquire import canonical_name
from jdrift.models.store import ModelStore
from jdrift.progress import Progress
from jdrift.storage import Record
from jdrift_eval.study.design import Arm, Design
from jdrift_eval.study.presets import Preset
from jdrift_training.corpus.sources import DEFAULT, find_sources
from jdrift_training.dataset.prepare import prepare_dataset, public_folder
from jdrift_training.dataset.records import Settings, SplitBy

STUDY_FILE = "study.json"
REPORT_FILE = "report.html"


class Beginning(Record):
    preset: Preset
    sources: list[str]
    test_methods: int
    datasets: dict[SplitBy, Path]
    model: str | None = None
    """Set once training begins."""


@dataclass(frozen=True)
class Study:
    folder: Path
    beginning: Beginning

    @property
    def preset(self) -> Preset:
        return self.beginning.preset

    @property
    def dataset(self) -> Path:
        return self.beginning.datasets[self.preset.split_by]

    @cached_property
    def design(self) -> Design:
        return Design(self.preset, self.dataset, self.beginning.datasets[SplitBy.REPOSITORY])

    def model_folder(self, arm: Arm) -> Path:
        return self.folder / "models" / arm.name

    def results_file(self, arm: Arm) -> Path:
        return self.folder / "results" / f"{arm.name}.jsonl"

    def begin_with(self, model: str) -> "Study":
        beginning = self.beginning.model_copy(update={"model": model})
        beginning.write(self.folder / STUDY_FILE)
        return Study(self.folder, beginning)


def open_study(
    folder: Path,
    preset: Preset,
    sources: list[str],
    mirrors: Path | None,
    test_methods: int,
    progress: Progress,
    notice: Progress,
) -> Study:
    """A study that has begun keeps its datasets, even if more repositories can now be had."""
    sources = [one if one == DEFAULT else str(Path(one).resolve()) for one in sources or [DEFAULT]]
    if (folder / STUDY_FILE).exists():
        found = Beginning.read(folder / STUDY_FILE)
        if (found.preset, found.sources, found.test_methods) != (preset, sources, test_methods):
            raise JdriftError(
                f"{folder} holds a study with other settings: name a new one with --out"
            )
        return Study(folder, found)
    if any((folder / name).exists() for name in ("models", "results", REPORT_FILE)):
        raise JdriftError(f"{folder} holds other files: name a new folder with --out")
    data = public_folder() if sources == [DEFAULT] else folder / "data"
    datasets = {
        split_by: prepare_dataset(
            find_sources(sources, mirrors),
            data,
            Settings(split_by=split_by, test_methods=test_methods),
            progress,
            notice,
        )
        for split_by in dict.fromkeys((preset.split_by, SplitBy.REPOSITORY))
    }
    return Study(
        folder,
        Beginning(preset=preset, sources=sources, test_methods=test_methods, datasets=datasets),
    )


def first_model(preset: Preset, progress: Progress, notice: Progress) -> str:
    *preferred, last = (canonical_name(ModelStore(), name) for name in preset.models)
    for name in preferred:
        try:
            return _require_t5(name, progress)
        except JdriftError as error:
            notice(f"{str(error).partition(': ')[0]}; taking the next model")
    return _require_t5(last, progress)


def _require_t5(name: str, progress: Progress) -> str:
    if read_json(description_folder(name, progress) / "config.json").get("model_type") != "t5":
        raise JdriftError(f"{name} is not a T5, which the study needs: name one with --model")
    return name
