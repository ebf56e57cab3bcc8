"""Counts each change of the adapter that serves a level, once, whether or not an editor is open."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from jdrift.errors import JdriftError
from jdrift.models.adapters.registry import Registry
from jdrift.models.store import ModelStore
from jdrift.monitor.signals import ServingAdapter
from jdrift.monitor.store import EventStore
from jdrift.storage import digest


@contextmanager
def counting_swaps() -> Iterator[None]:
    """Wraps a command that may change adapters. Nothing is counted if there is no event store."""
    _count()
    try:
        yield
    finally:
        _count()


def _count() -> None:
    with suppress(JdriftError, OSError):  # counting must not fail a command that frees the disk
        if (store := EventStore()).exists():
            for stored in ModelStore().scan()[0]:
                store.count_swaps(stored.manifest.name, dict(_serving(Registry(stored.manifest))))


def _serving(shared: Registry) -> Iterator[tuple[str, ServingAdapter]]:
    for java, one in shared.built_in().items():
        yield digest(None, java), ServingAdapter(java, one.adapter.sha256)
    for registry in shared.all_registries():
        for level, history in registry.routes().histories.items():
            yield digest(registry.workspace, level), ServingAdapter(level or 0, history[-1].sha256)
