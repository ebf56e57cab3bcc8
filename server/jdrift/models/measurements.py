"""What the model check found for a model on this machine, and the bar for a default model."""

import os
import platform
from contextlib import suppress
from functools import cache
from importlib.metadata import distributions, version
from pathlib import Path

from jdrift.errors import JdriftError
from jdrift.models.manifest import Manifest
from jdrift.models.store import ModelStore
from jdrift.storage import Record, digest, slug

CASES_NEEDED = 29
"""What SmolLM2-135M passes with its built-in adapters. A test on its real weights holds this."""
KEY_LIMIT_MS = 300
"""At p95."""


class Measurement(Record):
    stamp: str
    at: float
    device: str
    by_kind: dict[str, tuple[int, int]]
    """Cases passed, and cases."""
    key_p50_ms: float
    key_p95_ms: float
    was_busy: bool
    """Other programs held the cores while the keys were timed."""

    @property
    def passed(self) -> int:
        return sum(passed for passed, _ in self.by_kind.values())

    @property
    def cases(self) -> int:
        return sum(cases for _, cases in self.by_kind.values())

    @property
    def keeps_up(self) -> bool:
        return self.key_p95_ms <= KEY_LIMIT_MS

    @property
    def is_conclusive(self) -> bool:
        """A busy machine can make a model seem slow, but never fast."""
        return self.keeps_up or not self.was_busy

    @property
    def is_good_enough(self) -> bool:
        return self.passed >= CASES_NEEDED

    @property
    def has_failed(self) -> bool:
        """Whether it falls short in a way that a quieter machine would not change."""
        return not self.is_good_enough or (self.is_conclusive and not self.keeps_up)

    @property
    def shortfall(self) -> str | None:
        """Why it may not be the default, as the rest of a sentence that begins with its name."""
        if not self.is_good_enough:
            return f"passed {self.passed} of {self.cases} cases, and needs {CASES_NEEDED}"
        if not self.is_conclusive:
            return "could not be timed, since the machine was busy"
        if not self.keeps_up:
            return f"took {self.key_p95_ms:.0f} ms for a key at p95, and may take {KEY_LIMIT_MS}"
        return None


def stamp_of(model: Manifest) -> str:
    """Changes when the model has to be measured again."""
    # Such a model was once timed at the end of a file, and those figures are too good.
    place = ["mid-file"] if fills_in_the_middle(model) else []
    return digest(model.identity, model.format_version, version("jdrift"), CASES_NEEDED, *place)


def fills_in_the_middle(model: Manifest) -> bool:
    """Whether its prompt holds the code after the cursor too."""
    return model.prompt_format in ("fim", "span")


def measurements_folder(store: ModelStore) -> Path:
    return store.root / "measurements"


def measurement_path(store: ModelStore, name: str) -> Path:
    """It outlives the model. Machines that share a data folder each have their own."""
    return measurements_folder(store) / f"{slug(name)}-{digest(name, _machine())}.json"


def read_measurement(store: ModelStore, model: Manifest) -> Measurement | None:
    """None unless it is of these weights, on this machine, with this release."""
    found = last_measurement(store, model.name)
    return found if found and found.stamp == stamp_of(model) else None


def last_measurement(store: ModelStore, name: str) -> Measurement | None:
    """The last one on this machine, even if the model has since been removed."""
    try:
        return Measurement.read(measurement_path(store, name))
    except (JdriftError, OSError):  # it can be taken again
        return None


@cache
def _machine() -> tuple[object, ...]:
    """Not the host's name, which is new in each container."""
    processor = platform.processor()
    with suppress(OSError), Path("/proc/cpuinfo").open(errors="replace") as lines:
        processor = next((line for line in lines if line.startswith("model name")), processor)
    has_cuda = any(distributions(name="onnxruntime-gpu"))
    return platform.machine(), processor, os.cpu_count(), has_cuda
