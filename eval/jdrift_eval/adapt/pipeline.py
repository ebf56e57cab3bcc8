"""From a dataset to a served adapter: prompts, training, the gate, and the registry."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from jdrift.errors import JdriftError
from jdrift.inference.onnx_model import OnnxModel, load_model
from jdrift.inference.router import Pinned, Router
from jdrift.inference.runtime import Device
from jdrift.models.acquire import acquire, origin_stamp
from jdrift.models.adapters.adapter import Adapter
from jdrift.models.adapters.peft_folder import read_peft_folder
from jdrift.models.adapters.registry import Registry
from jdrift.models.store import ModelStore, StoredModel
from jdrift.progress import Progress
from jdrift.storage import slug
from jdrift_eval.adapt.gate import FEWEST_CASES, Verdict, judge
from jdrift_eval.adapt.training_data import TrainingData
from jdrift_eval.bench.sampling import choose
from jdrift_eval.bench.subjects import Deployed
from jdrift_eval.bench.suites import Suite, open_suite
from jdrift_training.dataset.cases import MaskedCase, sample
from jdrift_training.dataset.prepare import is_public
from jdrift_training.dataset.records import Part
from jdrift_training.finetune.examples import Example
from jdrift_training.finetune.job import Job, Recipe, Start, Training
from jdrift_training.finetune.run import train
from jdrift_training.finetune.workers import is_on_cpu

_LORA = Recipe(learning_rate=1e-3, batch_size=16, epochs=2, rank=16)
_FULL = Recipe(learning_rate=5e-5, batch_size=12, epochs=5, dropout=True)  # the paper's
# A CPU has time for few cases, which must still make enough steps.
_CPU_BATCH = 4
# More prompts than a minute can use, so that few are built in vain.
_CASES_A_MINUTE_ON_CPU, _CASES_A_MINUTE_ON_GPU = 100, 1000


@dataclass(frozen=True)
class Outcome:
    java: int | None
    """None for a project's adapter."""
    folder: Path
    training: Training
    verdict: Verdict | None
    """None if it is what serves already."""
    installed: bool
    share_read: float = 1.0
    """Of a project, within the budget."""


@dataclass(frozen=True)
class Adaptation:
    stored: StoredModel
    dataset: Path
    workspace: Path | None
    """Where the result will serve; None for everywhere."""
    out: Path
    minutes: float
    gate_cases: int
    learning_rate: float | None
    progress: Progress

    def require_enough(self, java: int | None) -> None:
        """Before any time is spent."""
        if self.stored.manifest.family == "gru":
            raise JdriftError("a GRU takes no adapter: add this code to `jdrift train nlm`")
        if origin_stamp(name := self.stored.manifest.name) != self.stored.manifest.origin_stamp:
            raise JdriftError(f"{name} has changed or gone since it was imported: import it again")
        self._served()
        trained, held_out = (len(self._cases(part, java)) for part in (Part.TRAIN, Part.EVALUATION))
        if not trained or held_out < FEWEST_CASES:
            what = f"Java {java}" if java else "Java"
            raise JdriftError(
                f"there is too little {what}: {trained:,} cases to train on, and {held_out} held"
                f" out, of the {FEWEST_CASES} needed to judge the result. Add code"
            )

    def for_level(self, java: int, full: bool = False) -> Outcome:
        """`full` trains every weight, which gives a model that the user may choose."""
        examples = self._data.at_cursors(self._affordable(self._cases(Part.TRAIN, java)))
        job = self._job(self._start, _FULL if full else _LORA, examples)
        folder = self.out / f"java{java}{'-full' * full}-{job.fingerprint()}"
        training = self._train(job, folder, f"Java {java}")
        if not full:
            return self._offer(folder, training, java)
        challenger = Deployed(acquire(ModelStore(), str(folder), self.progress), Device.AUTO)
        return Outcome(java, folder, training, self._judge(self._served(), challenger, java), False)

    def for_project(self) -> Outcome:
        """One pass, on top of the adapter of the project's commonest level."""
        assert self.workspace
        cases = self._cases(Part.TRAIN, None)
        if self._model.format.learns_running_text:
            examples, offered = list(self._data.whole_files()), 1.0
        else:
            chosen = self._affordable(cases)
            examples, offered = self._data.at_cursors(chosen), len(chosen) / len(cases)
        [(java, _)] = Counter(case.java for case in cases).most_common(1)
        served = self._served()
        beneath = served.route(java).for_level
        start = replace(
            self._start, beneath=beneath, matrices=served.weights[beneath] if beneath else {}
        )
        job = self._job(start, _LORA.model_copy(update={"epochs": 1}), examples)
        folder = self.out / f"project-{slug(self.workspace.name)}-{job.fingerprint()}"
        training = self._train(job, folder, self.workspace.name)
        share = offered * training.steps / job.recipe.steps(len(examples))
        return replace(self._offer(folder, training, None), share_read=share)

    def _offer(self, folder: Path, training: Training, java: int | None) -> Outcome:
        manifest = self.stored.manifest
        try:
            matrices = read_peft_folder(folder, manifest.name, self._model.lora_widths)
        except JdriftError as error:
            raise JdriftError(f"{folder} {error}") from error
        adapter, served = Adapter.of(str(folder), matrices), self._served()
        route = served.route(java)
        if adapter == (route.for_level if java else route.for_project):
            return Outcome(java, folder, training, None, True)
        routes = served.with_adapter(adapter, matrices, is_projects=not java)
        verdict = self._judge(served, Deployed(self.stored, Device.AUTO, adapters=routes), java)
        if verdict.is_better:
            Registry(manifest, workspace=self.workspace).install(str(folder), matrices, [java])
        return Outcome(java, folder, training, verdict, verdict.is_better)

    def _judge(self, served: Pinned, challenger: Deployed, java: int | None) -> Verdict:
        cases = choose(self._cases(Part.EVALUATION, java), self.gate_cases, 0)
        incumbent = Deployed(self.stored, Device.AUTO, adapters=served)
        suite = self._suites[Part.EVALUATION]
        return judge(incumbent, challenger, suite, cases, self.dataset, self.progress)

    def _job(self, start: Start, recipe: Recipe, examples: list[Example]) -> Job:
        changes = {
            "minutes": self.minutes,
            "learning_rate": self.learning_rate or recipe.learning_rate,
            "batch_size": _CPU_BATCH if is_on_cpu() else recipe.batch_size,
        }
        private = not is_public(self.dataset)
        return Job(start, recipe.model_copy(update=changes), examples, is_private=private)

    def _train(self, job: Job, folder: Path, heading: str) -> Training:
        return train(job, folder, lambda step: self.progress(f"Training for {heading}: {step}"))

    def _affordable(self, cases: list[MaskedCase]) -> list[MaskedCase]:
        rate = _CASES_A_MINUTE_ON_CPU if is_on_cpu() else _CASES_A_MINUTE_ON_GPU
        return sample(cases, math.ceil(rate * max(1, self.minutes)))

    def _cases(self, part: Part, java: int | None) -> list[MaskedCase]:
        return [case for case in self._suites[part].cases() if java in (None, case.java)]

    def _served(self) -> Pinned:
        return Pinned.of(Router(self._model), self.workspace)

    @property
    def _start(self) -> Start:
        return Start(self.stored.manifest.name, self.stored.manifest.base)

    @cached_property
    def _suites(self) -> dict[Part, Suite]:
        return {part: open_suite(self.dataset, part, 0) for part in (Part.TRAIN, Part.EVALUATION)}

    @cached_property
    def _model(self) -> OnnxModel:
        return load_model(self.stored, Device.CPU)

    @cached_property
    def _data(self) -> TrainingData:
        held_out = self._cases(Part.EVALUATION, None)
        return TrainingData(self._model, self._suites[Part.TRAIN], held_out, self.progress)
