"""The rule for the default: the first preferred model that passes the check, else the fallback."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import psutil

from jdrift.errors import JdriftError
from jdrift.models.adapters.registry import Registry
from jdrift.models.consent import allow_downloads, read_consent, was_asked
from jdrift.models.footprint import Footprint
from jdrift.models.measurements import (
    Measurement,
    last_measurement,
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
from jdrift.models.trial import ModelTrial
from jdrift.models.upgrade import upgraded
from jdrift.progress import Progress

CANDIDATES = {
    FIRST_CHOICE: Footprint(download=447e6, parameters=223e6),
    SECOND_CHOICE: Footprint(download=999e6, parameters=494e6),
}
"""The preferred models, in order. Their sizes are known here, so the question needs no network."""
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
    if current is None or _failed_trials(store, current):
        return True
    if current.named_by_user:
        return False
    consent = read_consent(store)
    is_news = any(one and one.at > current.decided_at for one in map(found.get, CANDIDATES))
    may_be_had = any(name in consent.allowed for name in _untried(store, current))
    is_time = consent.at > current.decided_at or time.time() - current.decided_at > _RETRY_SECONDS
    return is_news or (may_be_had and is_time)


def worth_offering(store: ModelStore) -> list[str]:
    """The models that a review in the background might download, if the user agreed."""
    current = read_selection(store)
    if current is None or current.named_by_user or _has_adapters(store, current.name):
        return []
    names = _untried(store, current)
    for name in names:
        with suppress(JdriftError):
            CANDIDATES[name].require_room(name, store.root, may_swap=False)
            return names
    return []


def _untried(store: ModelStore, current: Selection) -> list[str]:
    return [
        name
        for name in _preferred_to(current.name)
        if not (store.find(name) or measurement_path(store, name).exists())
        and not _would_be_too_slow(store, name)
    ]


def _would_be_too_slow(store: ModelStore, name: str) -> bool:
    fallback = store.find(FALLBACK_MODEL)
    smaller = read_measurement(store, fallback.manifest) if fallback else None
    is_slow = smaller and smaller.is_conclusive and not smaller.keeps_up
    return name == SECOND_CHOICE and bool(is_slow)


def _failed_trials(store: ModelStore, serving: Selection) -> list[str]:
    """The stored models that jdrift fetched by itself, that failed, and that nobody uses."""
    return [
        name
        for name in CANDIDATES
        if name != serving.name
        and ModelTrial(store, name).is_open
        and (model := store.find(name))
        and (found := read_measurement(store, model.manifest))
        and found.has_failed
        and not _has_adapters(store, name)
    ]


def _has_adapters(store: ModelStore, name: str) -> bool:
    if not (model := store.find(name)):
        return False
    registries = Registry(model.manifest, store.root.parent).all_registries()
    return any(registry.routes().histories for registry in registries)


def _preferred_to(name: str) -> list[str]:
    names = [*CANDIDATES]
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
                self._remove_failed()
                return read_selection(self.store) or current
            best = self._kept(current) or self._best(current, replace_named)
            if not (self.background or replace_named):
                # Not earlier: a user who interrupts `model pull` has agreed to nothing.
                allow_downloads(self.store, CANDIDATES)
            # Again, since a download takes long enough for a training to end.
            chosen = (self._kept(current) or best).model_copy(update={"decided_at": time.time()})
            if replace_named:
                select(self.store, chosen)
            else:
                chosen = select_default(self.store, chosen)
            self._measure_stored(chosen)
            self._remove_failed()
        return chosen

    def _remove_failed(self) -> None:
        serving = read_selection(self.store)
        for name in _failed_trials(self.store, serving) if serving else []:
            self.progress(f"Removing {name}, which failed the check")
            try:
                ModelTrial(self.store, name).remove_model(self.progress)
            except (JdriftError, OSError) as error:
                self.notice(f"{name} could not be removed: {error}")

    def _kept(self, current: Selection | None) -> Selection | None:
        if not (self.background and current and _has_adapters(self.store, current.name)):
            return None
        reason = "you installed adapters for it: `jdrift model pull` looks for a better model"
        return Selection(name=current.name, reason=reason)

    def _best(self, current: Selection | None, heeds_a_no: bool) -> Selection:
        reasons: list[str] = []
        is_undecided = False
        for name in CANDIDATES:
            try:
                if not self.store.find(name):
                    if is_undecided:
                        continue
                    self._remove_failed()  # Its disk space may be what this one needs.
                    self._require_worth_downloading(name, heeds_a_no)
                found = self._measured(self._obtain(name))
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

    def _obtain(self, name: str) -> StoredModel:
        """In the background, a stored model that is old or damaged is not downloaded again."""
        if self.background and (stored := self.store.find(name)):
            return upgraded(self.store, stored, self.progress, self.notice, background=True)
        return obtain(self.store, name, self.progress, self.notice)

    def _require_worth_downloading(self, name: str, heeds_a_no: bool) -> None:
        earlier = last_measurement(self.store, name)
        if earlier and earlier.has_failed and ModelTrial(self.store, name).is_open:
            raise JdriftError(f"{name} {earlier.shortfall}")
        if _would_be_too_slow(self.store, name):
            raise JdriftError(f"{name} would be too slow here, as the smaller fallback model is")
        needs_a_yes = self.background or (heeds_a_no and was_asked(self.store))
        if needs_a_yes and name not in read_consent(self.store).allowed:
            raise JdriftError(f"{name} is not downloaded unasked (run `jdrift model pull`)")
        if not self.background:
            return
        if measurement_path(self.store, name).exists():
            raise JdriftError(f"{name} was removed")
        CANDIDATES[name].require_room(name, self.store.root, may_swap=False)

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
