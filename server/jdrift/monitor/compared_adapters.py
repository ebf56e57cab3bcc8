"""Finds the adapters that the serving one is compared with: the built-in, and the one replaced."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from jdrift.errors import JdriftError
from jdrift.inference.onnx_model import OnnxModel
from jdrift.inference.router import Route, Router
from jdrift.models.adapters.adapter import Adapter, stacked
from jdrift.models.adapters.built_in import BuiltIn, built_in_adapters
from jdrift.models.adapters.registry import Registry, Routes
from jdrift.monitor.signals import Installation


class Replaced(NamedTuple):
    by: Installation
    adapter: Adapter | None
    """The adapter that a rollback would bring back."""


def fitting_adapter(model: OnnxModel, java: int, route: Route) -> Adapter | None:
    """The level's built-in adapter, even if it is turned off, with the project's stacked on it."""
    found = Router(model, _BuiltInOnly(model.manifest)).route(java).for_level
    return found and stacked(found, route.for_project)


def replaced_adapter(
    model: OnnxModel, java: int, path: Path | None, route: Route
) -> Replaced | None:
    """What the route's latest installed adapter replaced. None if the user installed none."""
    serving = {route.java or 0: route.for_level, None: route.for_project}
    found: list[tuple[float, Registry, int | None, str]] = []
    for registry in Registry(model.manifest).serving(path):
        with suppress(JdriftError, OSError):  # the status reports a damaged registry
            for level, history in registry.routes().histories.items():
                if (adapter := serving.get(level)) and history[-1].sha256 == adapter.sha256:
                    del serving[level]
                    found.append(
                        (registry.installed_at(history[-1]), registry, level, adapter.sha256)
                    )
    if not found:
        return None
    _, registry, level, sha256 = max(found, key=lambda one: one[0])
    before = Router(model, _RolledBack(registry, registry.folder, level)).route(java, path)
    installation = Installation(sha256, level or 0, str(registry.workspace or ""))
    return Replaced(installation, before.adapter)


class _BuiltInOnly(Registry):
    def serving(self, path: Path | None) -> list[Registry]:
        return []

    def built_in(self) -> dict[int, BuiltIn]:
        return built_in_adapters(self.model.name)


class _RolledBack(Registry):
    """A registry as it would be if the one in `folder` were rolled back at one level."""

    def __init__(self, plain: Registry, folder: Path, java: int | None) -> None:
        super().__init__(plain.model, workspace=plain.workspace)
        self._place = folder, java

    def of_workspace(self, workspace: Path | None) -> Registry:
        return _RolledBack(super().of_workspace(workspace), *self._place)

    def routes(self) -> Routes:
        histories = super().routes().histories
        kept = {
            java: history[:-1] if (self.folder, java) == self._place else history
            for java, history in histories.items()
        }
        return Routes.of(kept, self.workspace)
