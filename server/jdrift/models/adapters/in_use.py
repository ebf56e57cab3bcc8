"""The adapters of this machine's selected model, which a host's model need not be."""

from jdrift.models.adapters.registry import Registry
from jdrift.models.selection import read_selection
from jdrift.models.store import ModelStore


def registry_in_use(store: ModelStore) -> Registry | None:
    """None if no model is both selected and stored. It downloads and loads nothing."""
    selection = read_selection(store)
    stored = store.find(selection.name) if selection else None
    return Registry(stored.manifest, store.root.parent) if stored else None
