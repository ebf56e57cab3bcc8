"""The rule for the default: the first preferred model that passes the check, else the fallback."""

import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import psutil

from jdrift.errors import JdriftError
from jdrift.models.adapters.registry import Registry
from jdrift.models.measurements import (
    Measurement,
    measurement_path,
    measurements_folder,
    read_measurement,
)
from jdrift.models.selection import (
    FALLBACK_MODEL,
    FIRST_CHOICE,
    SECOND_CHOICE,
    Selection,
    obtain,
    read_selection,
    select,
    select_default,
    serve_fallback,
)
from jdrift.models.store import ModelStore, StoredModel, waiting_lock
from jdrift.progress import Progress

_PARAMETERS = {FIRST_CHOICE: 223e6, SECOND_CHOICE: 494e6}
"""The preferred models, in order."""
# An export holds the checkpoint, the fp32 graphs and the 8-bit ones, in memory and on disk.
_BYTES_A_PARAMETER = 10
# Times its files: the runtime packs a copy of the weights.
_MEMORY_TO_LOAD = 2
_RETRY_SECONDS = 24 * 3600


def is_due(store: ModelStore) -> bool:
    """Whether a review in the background has anything to do."""
    models = store.scan()[0]
    found = {one.manifest.name: read_measurement(store, one.manifest) for one in models}
    if not all(one and one.is_conclusive for one in found.values()):
        return True
    current = read_selection(store)
    if current is None or current.named_by_user:
        return current is None
    is_news = any(one and one.at > current.decided_at for one in map(found.get, _PARAMETERS))
    may_be_had = any(name not in found for name in _preferred_to(current.name))
    return is_news or (may_be_had and time.time() - current.decided_at > _RETRY_SECONDS)


def _preferred_to(name: str) -> list[str]:
    names = [*_PARAMETERS]
    return names[: names.index(name)] if name in names else names


class _ShortOfMemory(JdriftError):
    pass


def _require_memory(model: StoredModel) -> None:
    graphs = model.folder.glob(f"{model.manifest.precision}/*")
    needed = _MEMORY_TO_LOAD * sum(one.stat().st_size for one in graphs)
    if psutil.virtual_memory().available < needed:
        raise _ShortOfMemory(f"it needs {needed / 1e9:.1f} GB of free memory")


@dataclass(frozen=True)
class Review:
    store: ModelStore
    measure: Callable[[StoredModel], Measurement]
    progress: Progress
    notice: Progress
    background: bool = False
    """Nobody asked for it, so it undoes nothing that the user did, and spares the machine."""
    _began: float = field(default_factory=time.time, init=False)

    def run(self, replace_named: bool = False) -> Selection:
        """Leaves the fallback model serving while it works, if no model did."""
        if not (replace_named or self.background) and read_selection(self.store) is None:
            with suppress(JdriftError):  # a preferred model may still be had
                serve_fallback(self.store, self.progress, self.notice)
        # Two checks at once would slow each other.
        with waiting_lock(measurements_folder(self.store), "checking a model", self.progress):
            current = None if replace_named else read_selection(self.store)
            self._measure_stored(current)
            if self.background and current and current.named_by_user:
                return read_selection(self.store) or current
            best = self._kept(current) or self._best(current)
            # Again, since a download takes long enough for a training to end.
            chosen = (self._kept(current) or best).model_copy(update={"decided_at": time.time()})
            if replace_named:
                select(self.store, chosen)
            else:
                chosen = select_default(self.store, chosen)
            self._measure_stored(chosen)
        return chosen

    def _kept(self, current: Selection | None) -> Selection | None:
        if not (self.background and current and self._has_adapters(current.name)):
            return None
        reason = "you installed adapters for it: `jdrift model pull` looks for a better model"
        return Selection(name=current.name, reason=reason)

    def _best(self, current: Selection | None) -> Selection:
        reasons: list[str] = []
        is_undecided = False
        for name in _PARAMETERS:
            try:
                if not self.store.find(name):
                    if is_undecided:
                        continue
                    self._require_worth_downloading(name)
                found = self._measured(obtain(self.store, name, self.progress, self.notice))
            except JdriftError as error:
                if isinstance(error, _ShortOfMemory) and current and current.name == name:
                    return current  # which holds some of that memory itself
                cause = str(error).partition(": ")[0]  # without the remedy
                reasons.append(cause if name in cause else f"{name} cannot be used ({cause})")
                continue
            is_untimed = found.is_good_enough and not found.is_conclusive
            if not found.shortfall or (is_untimed and current and current.name == name):
                verdict = found.shortfall or (
                    f"passed {found.passed} of {found.cases} cases, and answers a key in"
                    f" {found.key_p95_ms:.0f} ms at p95"
                )
                return Selection(name=name, reason="; ".join([f"it {verdict}", *reasons]))
            reasons.append(f"{name} {found.shortfall}")
            is_undecided |= is_untimed
        obtain(self.store, FALLBACK_MODEL, self.progress, self.notice)
        return Selection(name=FALLBACK_MODEL, reason="; ".join(reasons))

    def _require_worth_downloading(self, name: str) -> None:
        fallback = self.store.find(FALLBACK_MODEL)
        smaller = read_measurement(self.store, fallback.manifest) if fallback else None
        if name == SECOND_CHOICE and smaller and smaller.is_conclusive and not smaller.keeps_up:
            raise JdriftError(f"{name} would be too slow here, as the smaller fallback model is")
        if not self.background:
            return
        if measurement_path(self.store, name).exists():
            raise JdriftError(f"{name} was removed")
        needed = _PARAMETERS[name] * _BYTES_A_PARAMETER
        free = shutil.disk_usage(self.store.root).free, psutil.virtual_memory().available
        if min(free) < needed:
            raise JdriftError(f"{name} needs {needed / 1e9:.0f} GB of free disk and memory")

    def _has_adapters(self, name: str) -> bool:
        if not (model := self.store.find(name)):
            return False
        registries = Registry(model.manifest, self.store.root.parent).all_registries()
        return any(registry.routes().histories for registry in registries)

    def _measured(self, model: StoredModel) -> Measurement:
        found = read_measurement(self.store, model.manifest)
        if found and (found.is_conclusive or found.at > self._began):
            return found
        if self.background:
            _require_memory(model)
        return self.measure(model)

    def _measure_stored(self, serving: Selection | None) -> None:
        """A command that the user waits for measures only the one that serves."""
        for model in self.store.scan()[0]:
            if self.background or (serving and serving.name == model.manifest.name):
                try:
                    self._measured(model)
                except JdriftError as error:
                    self.notice(f"{model.manifest.name} could not be checked: {error}")
