"""The adapters of this machine's selected model, which a host's model need not be."""

from jdrift.models.adapters.registry import Registry
from jdrift.models.selection import stored_selection
from jdrift.models.store import ModelStore


def registry_in_use(store: ModelStore) -> Registry | None:
    """None if no model is both selected and stored. It downloads and loads nothing."""
    selected = stored_selection(store)
    return Registry(selected.stored.manifest, store.root.parent) if selected else None
