"""What the commands say of adapters. It comes from the Router, or from the chosen host's."""

import os
from collections import defaultdict
from functools import cached_property
from typing import TYPE_CHECKING

from jdrift.errors import JdriftError
from jdrift.host.laptop.choice import choice_path, read_choice
from jdrift.inference.onnx_model import OnnxModel, load_model
from jdrift.inference.router import Route, Router, Standing
from jdrift.inference.runtime import Device
from jdrift.models.adapters.adapter import Adapter
from jdrift.models.adapters.placement import every_placement
from jdrift.models.adapters.registry import Registry
from jdrift.models.selection import check_shared, stored_selection
from jdrift.models.store import ModelStore
from jdrift.terminal import notice

if TYPE_CHECKING:
    from jdrift.host.protocol import Description

_LOCAL_ONLY = "with the local model only: your team's host has adapters of its own"


def is_host_chosen() -> bool:
    return os.path.lexists(choice_path())


def host_caveat() -> str:
    """Ends a sentence about this machine's adapters, which a chosen host does not use."""
    return f", {_LOCAL_ONLY}" if is_host_chosen() else ""


def warn_of_host() -> None:
    if is_host_chosen():
        notice(f"this adapter is for use {_LOCAL_ONLY}")


class Serving:
    """What an editor on this machine would get now: the host's adapters, or else the local ones."""

    def __init__(self, model: OnnxModel | None = None) -> None:
        """`model` spares a second load, if the caller has loaded the one in use."""
        self._model = model

    @cached_property
    def host(self) -> "tuple[str, Description] | None":
        """The chosen host's URL and routes. None while it is away, when the local model serves."""
        if not is_host_chosen():
            return None
        from jdrift.host.laptop.client import Client

        try:
            return (choice.url, Client(choice).describe()) if (choice := read_choice()) else None
        except (JdriftError, OSError):  # `jdrift doctor` says what is wrong with it.
            return None

    def hosted(self) -> dict[int, Adapter]:
        """The host's adapters, by the level for which they were installed."""
        routes = self.host[1].routes.values() if self.host else ()
        return {one.java: one.for_level for one in routes if one.java and one.for_level}

    def standings(self, shared: Registry) -> list[Standing]:
        """Of this machine's adapters."""
        if not (placements := list(every_placement(shared))):
            return []
        if isinstance(router := self._router, str):
            return [Standing(one, False, router) for one in placements]
        displaced = "only while the host is away"
        return [
            Standing(one.placement, False, displaced) if self.host and one.is_serving else one
            for one in router.standings()
        ]

    def sentences(self, registry: Registry, *levels: int | None) -> str:
        """What these levels get, once a command has changed the registry. None is the project."""
        by_outcome: dict[str, list[int | None]] = defaultdict(list)
        for java in dict.fromkeys(levels):
            by_outcome[self._outcome(registry, java)].append(java)
        return " ".join(f"{registry.describe(*same)} {text}." for text, same in by_outcome.items())

    def _outcome(self, registry: Registry, java: int | None) -> str:
        def part(route: Route) -> Adapter | None:
            return route.for_level if java else route.for_project

        def name(adapter: Adapter | None) -> str:
            return adapter.name if adapter else "the base model" if java else "no project adapter"

        if isinstance(router := self._router, str):
            return f"gets no adapter from this machine, since {router}"
        local = part(router.route(java, registry.workspace))
        if not is_host_chosen():
            return f"now gets {name(local)}"
        if not self.host:
            return f"gets {name(local)} only until your team's host is back"
        url, description = self.host
        if (hosted := part(description.route(java))) == local:  # It may share this data folder.
            return f"now gets {name(hosted)} from {url}"
        return (
            f"still gets {name(hosted)} from {url}, whose adapters are changed on that host."
            f" It gets {name(local)} only while the host is away"
        )

    @cached_property
    def _router(self) -> Router | str:
        """Or why there is none. Adapters can be listed and dropped though their model is broken."""
        try:
            return Router(self._model or _model_in_use())
        except (JdriftError, OSError) as error:
            return f"the model does not load: {error}"


def _model_in_use() -> OnnxModel:
    """As it is stored: nothing is downloaded or exported."""
    if not (selected := stored_selection(ModelStore())):
        raise JdriftError("run `jdrift model pull`")
    check_shared(selected.stored, selected.selection)
    return load_model(selected.stored, Device.CPU)
