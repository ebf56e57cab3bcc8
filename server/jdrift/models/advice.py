"""Tells the user, once, that this machine could run a larger model."""

from jdrift.errors import JdriftError
from jdrift.models.measurements import KEY_LIMIT_MS, measurement_path, read_measurement
from jdrift.models.selection import FALLBACK_MODEL, FIRST_CHOICE, SECOND_CHOICE, read_selection
from jdrift.models.store import ModelStore

_LARGER = {
    FALLBACK_MODEL: ("HuggingFaceTB/SmolLM2-360M", 2.7),
    FIRST_CHOICE: ("Salesforce/codet5p-770m", 3.3),
    SECOND_CHOICE: ("Qwen/Qwen2.5-Coder-1.5B", 3.1),
}
"""The next size of each family, and how many times the parameters it has."""


def take_advice(store: ModelStore) -> str | None:
    """The first caller gets it, whichever window or command that is."""
    try:
        if not (found := _advice(store)):
            return None
        larger, advice = found
        measurement_path(store, larger).with_suffix(".advised").touch(0o600, exist_ok=False)
    except (JdriftError, OSError):  # it has been said, or could not be said only once
        return None
    return advice


def _advice(store: ModelStore) -> tuple[str, str] | None:
    selection = read_selection(store)
    if not (selection and selection.name in _LARGER):
        return None
    larger, times = _LARGER[selection.name]
    own, other = (
        read_measurement(store, model.manifest) if model else None
        for model in map(store.find, (selection.name, larger))
    )
    if own is None:
        return None
    if other and other.keeps_up and other.passed > own.passed:
        facts = f"keeps up here, and passes {other.passed} cases to this one's {own.passed}"
        return larger, f"a larger model {facts}: run `jdrift model use {larger}`"
    if not measurement_path(store, larger).exists() and own.key_p95_ms * times <= KEY_LIMIT_MS:
        facts = f"should keep up here, at about {own.key_p95_ms * times:.0f} ms for a key"
        return larger, f"a larger model {facts}: to compare it, run `jdrift model check {larger}`"
    return None
