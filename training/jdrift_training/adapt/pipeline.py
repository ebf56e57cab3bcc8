"""From code to a served adapter: examples, training, the gate, and the registry."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from jdrift.errors import JdriftError
from jdrift.inference.onnx_model import OnnxModel, load_model
from jdrift.inference.router import Pinned, Router, levels_in_reach
from jdrift.inference.runtime import Device
from jdrift.java.idioms import BASELINE
from jdrift.models.acquire import acquire, origin_stamp
from jdrift.models.adapters.adapter import Adapter
from jdrift.models.adapters.peft_folder import Matrices, read_peft_folder
from jdrift.models.adapters.registry import Registry
from jdrift.models.store import ModelStore, StoredModel
from jdrift.progress import Progress
from jdrift.scoring.places import SpanKind
from jdrift.storage import slug
from jdrift_training.adapt import gate
from jdrift_training.adapt.code import TrainingCode
from jdrift_training.adapt.gate import Contender, GateComparison, GateVerdict, Windows
from jdrift_training.adapt.training_data import TrainingData
from jdrift_training.adapt.training_files import TrainingFile, read_training_files
from jdrift_training.finetune.job import (
    AdapterRecipe,
    Recipe,
    Start,
    Training,
    TrainingJob,
    WarmStart,
)
from jdrift_training.finetune.run import train
from jdrift_training.finetune.workers import is_on_cpu

_LORA = AdapterRecipe(learning_rate=1e-3, batch_size=16, epochs=2, rank=8, share_of_blocks=0.4)
# Other people's names are not worth learning.
_SHARE_DISTILLED = 0.8
_FULL = Recipe(learning_rate=5e-5, batch_size=12, epochs=5, dropout=True)  # the paper's
# A CPU has time for few examples, which must still make enough steps.
_CPU_BATCH = 4
# About as many as a minute can use, so that few are built in vain.
_EXAMPLES_A_MINUTE_ON_CPU, _EXAMPLES_A_MINUTE_ON_GPU = 350, 2000


@dataclass(frozen=True)
class TrainingSettings:
    out: Path
    minutes: float | None
    """The time budget. Without one, training makes one pass over `examples`."""
    gate_windows: int
    learning_rate: float | None = None
    examples: int | None = None
    strength: float = 0.7
    """Scales a new LoRA from public code. At 1, a briefly trained one makes statements worse."""
    share_of_prompts: float | None = None
    """As in `TrainingData`."""


@dataclass(frozen=True)
class TrainingOutcome:
    java: int | None
    """None for a project's adapter."""
    folder: Path
    training: Training
    verdict: GateVerdict | None
    """None if the trained adapter is the one that is served already."""
    installed: bool


@dataclass(frozen=True)
class Adaptation:
    stored: StoredModel
    code: TrainingCode
    java: int | None
    """None for a project's adapter."""
    workspace: Path | None
    """Where the result will serve; None for everywhere."""
    settings: TrainingSettings
    progress: Progress

    def require_enough(self) -> None:
        """Refuses an unsuitable model or too little code, before any time is spent on training."""
        if self.stored.manifest.family == "gru":
            raise JdriftError("a GRU takes no adapter: add this code to `jdrift train nlm`")
        if origin_stamp(name := self.stored.manifest.name) != self.stored.manifest.origin_stamp:
            raise JdriftError(f"{name} has changed or gone since it was imported: import it again")
        _ = self.served  # which refuses a damaged adapter
        if not (self.code.training and gate.is_enough(self._windows, SpanKind.STATEMENT)):
            raise JdriftError(
                f"there is too little {f'Java {self.java}' if self.java else 'Java'}:"
                f" {len(self.code.training):,} files to train on, and {len(self.code.held_out)}"
                f" held out, in which the gate needs {gate.FEWEST_PLACES} statements of"
                f" {gate.FEWEST_FILES} files. Add code"
            )

    def run(self) -> TrainingOutcome:
        """Trains, and installs the result if it passes the gate."""
        folder, training, matrices = self.train_adapter(self._start())
        adapter, route = Adapter.of(str(folder), matrices), self.served.route(self.java)
        if adapter == (route.for_level if self.java else route.for_project):
            return TrainingOutcome(self.java, folder, training, None, True)
        verdict = self.judge(self.served, matrices)
        if verdict.is_better:
            registry = Registry(self.stored.manifest, workspace=self.workspace)
            registry.install(str(folder), matrices, [self.java])
        return TrainingOutcome(self.java, folder, training, verdict, verdict.is_better)

    def run_in_full(self) -> TrainingOutcome:
        """Trains every weight, which gives a model that the user may choose."""
        folder, training = self._train(self.plain_start, _FULL, "-full")
        whole = load_model(acquire(ModelStore(), str(folder), self.progress), Device.AUTO)
        verdict = self._judge(Contender(self._model, self.served), Contender(whole, Pinned()))
        return TrainingOutcome(self.java, folder, training, verdict, False)

    def train_adapter(self, start: Start) -> tuple[Path, Training, Matrices]:
        is_distilled = self._model.format.learns_running_text and not self.code.is_private
        strength = 1.0 if isinstance(start, WarmStart) else self.settings.strength
        public = {"share_distilled": _SHARE_DISTILLED, "strength": strength}
        recipe = _LORA.model_copy(update=public) if is_distilled else _LORA
        folder, training = self._train(start, recipe)
        try:
            name, widths = self.stored.manifest.name, self._model.lora_widths
            return folder, training, read_peft_folder(folder, name, widths)
        except JdriftError as error:
            raise JdriftError(f"{folder} {error}") from error

    def judge(self, served: Pinned, matrices: Matrices) -> GateVerdict:
        return self._judge(*self._contenders(served, matrices))

    def judge_prompts(
        self, served: Pinned, matrices: Matrices, count: int
    ) -> GateComparison | None:
        """Compares whole lines after the editor's prompts. None unless the model reads on so."""
        if not self._model.format.learns_running_text:
            return None
        prompts = gate.prompts_in(self._judged_files(), self._model, count)
        scores = self._scores(*self._contenders(served, matrices), prompts)
        return gate.compare(*scores, SpanKind.STATEMENT)

    def _contenders(self, served: Pinned, matrices: Matrices) -> tuple[Contender, Contender]:
        adapter = Adapter.of("trained", matrices)
        routes = served.with_adapter(adapter, matrices, self.java).pinned_in(self._model)
        return Contender(self._model, served.pinned_in(self._model)), Contender(self._model, routes)

    @cached_property
    def served(self) -> Pinned:
        return Pinned.of(Router(self._model), self.workspace)

    @property
    def plain_start(self) -> Start:
        return Start(self.stored.manifest.name, self.stored.manifest.base)

    def _start(self) -> Start:
        """A level's adapter starts from the built-in one, if there is one.

        A project's adapter is trained on top of the adapter for the project's commonest level.
        """
        if self.java:
            in_reach = map(
                Registry(self.stored.manifest).built_in().get, levels_in_reach(self.java)
            )
            if not (found := next(filter(None, in_reach), None)):
                return self.plain_start
            name = self.stored.manifest.name
            return WarmStart(name, beneath=found.adapter, matrices=found.matrices())
        levels = Counter(file.target.java if file.target else None for file in self.code.training)
        beneath = self.served.route(levels.most_common(1)[0][0]).for_level
        matrices = self.served.weights[beneath] if beneath else {}
        return replace(self.plain_start, beneath=beneath, matrices=matrices)

    def _train(self, start: Start, recipe: Recipe, suffix: str = "") -> tuple[Path, Training]:
        settings, code = self.settings, self.code
        rate = _EXAMPLES_A_MINUTE_ON_CPU if is_on_cpu() else _EXAMPLES_A_MINUTE_ON_GPU
        count = settings.examples or math.ceil(rate * max(1, settings.minutes or 1))
        held_out = self._judged_files()
        data = TrainingData(self._model, self.progress, held_out, settings.share_of_prompts)
        examples = data.examples(
            read_training_files(code.training, self.java), count, self._aim == SpanKind.IDIOM
        )
        changes = {
            "minutes": settings.minutes,
            "epochs": recipe.epochs if settings.minutes else 1,
            "learning_rate": settings.learning_rate or recipe.learning_rate,
            "batch_size": _CPU_BATCH if is_on_cpu() else recipe.batch_size,
        }
        job = TrainingJob(
            start, recipe.model_copy(update=changes), examples, is_private=code.is_private
        )
        project = self.workspace.name if self.workspace else ""
        name, heading = (
            (f"java{self.java}", f"Java {self.java}")
            if self.java
            else (f"project-{slug(project)}", project)
        )
        folder = settings.out / f"{name}{suffix}-{job.fingerprint()}"
        return folder, train(
            job, folder, lambda step: self.progress(f"Training for {heading}: {step}")
        )

    def _judged_files(self) -> Iterator[TrainingFile]:
        judged = {file for file, _ in self._windows}
        return read_training_files((one for one in self.code.held_out if one in judged), self.java)

    def _judge(self, served: Contender, trained: Contender) -> GateVerdict:
        return gate.judge(*self._scores(served, trained, self._windows), self._aim)

    def _scores(
        self, served: Contender, trained: Contender, windows: Windows
    ) -> tuple[gate.Scores, gate.Scores]:
        def scores(contender: Contender, what: str) -> gate.Scores:
            def report(step: str) -> None:
                self.progress(f"Testing what {what}: {step}")

            return gate.scores_of(contender, windows, self.java, report)

        return scores(served, "is served"), scores(trained, "was trained")

    @cached_property
    def _aim(self) -> SpanKind:
        """Code at a modern level may yet be written in the old style."""
        is_modern = self._is_modern and gate.is_enough(self._windows, SpanKind.IDIOM)
        return SpanKind.IDIOM if is_modern else SpanKind.STATEMENT

    @property
    def _is_modern(self) -> bool:
        return bool(self.java and self.java > BASELINE)

    @cached_property
    def _windows(self) -> Windows:
        self.progress("Reading the held-out code")
        sources = read_training_files(self.code.held_out, self.java)
        return gate.windows_in(
            sources, self._model.format, self.settings.gate_windows, self._is_modern
        )

    @cached_property
    def _model(self) -> OnnxModel:
        return load_model(self.stored, Device.AUTO)
