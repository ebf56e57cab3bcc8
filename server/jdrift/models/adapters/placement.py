"""The order in which adapters are tried for a file. The first one that loads serves it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from jdrift.models.adapters.adapter import Adapter
from jdrift.models.adapters.built_in import BuiltIn, built_in_adapters
from jdrift.models.adapters.peft_folder import Matrices
from jdrift.models.adapters.registry import Installed, Registry, Routes
from jdrift.models.manifest import Manifest
from jdrift.models.migration import built_in_adapter_mismatch


@dataclass(frozen=True)
class Placement:
    """An adapter, with the level and the workspace for which it was installed or built in."""

    adapter: Adapter
    java: int | None
    """None for a project's adapter."""
    workspace: Path | None
    installed: Installed | None
    """None for a built-in adapter."""
    read: Callable[[], Matrices] = field(compare=False)
    mismatch: str | None = field(compare=False)
    """Why the stored model cannot take it, as the rest of a sentence that begins with its name."""

    @classmethod
    def of_installed(cls, registry: Registry, java: int | None, one: Installed) -> "Placement":
        adapter, read = Adapter(one.name, one.sha256), partial(registry.matrices, one)
        return cls(adapter, java, registry.workspace, one, read, registry.mismatch(one))

    @classmethod
    def of_built_in(cls, model: Manifest, java: int, one: BuiltIn) -> "Placement":
        mismatch = built_in_adapter_mismatch(model)
        return cls(one.adapter, java, None, None, one.matrices, mismatch)


def in_order(
    levels: Iterable[int | None], routes: Mapping[Registry, Routes], shared: Registry
) -> Iterator[Placement]:
    """A nearer level always comes first, so an installed Java 17 never displaces a built-in 21.

    Within a level, the registries keep their order, each with its newest adapter first, and the
    built-in adapter comes last.
    """
    built_in = shared.built_in()
    histories = {registry: one.histories for registry, one in routes.items()}
    for java in levels:
        for registry, by_level in histories.items():
            for installed in reversed(by_level.get(java, [])):
                yield Placement.of_installed(registry, java, installed)
        if java and java in built_in:
            yield Placement.of_built_in(shared.model, java, built_in[java])


def every_placement(shared: Registry) -> Iterator[Placement]:
    """The installed adapters, newest first in each level, and the built-in ones, on or off."""
    for registry in shared.all_registries():
        for java, history in registry.routes().histories.items():
            for installed in reversed(history):
                yield Placement.of_installed(registry, java, installed)
    for java, one in built_in_adapters(shared.model.name).items():
        yield Placement.of_built_in(shared.model, java, one)
