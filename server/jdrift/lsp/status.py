"""What `jdrift/status` says of a file."""

import asyncio
from pathlib import Path
from typing import Any

from jdrift.host.laptop.gate import why_local
from jdrift.inference.router import Route
from jdrift.lsp.engine import Engine
from jdrift.lsp.model_manager import State
from jdrift.lsp.monitoring import Monitoring
from jdrift.models.adapters.built_in import built_in_adapters
from jdrift.models.manifest import Manifest
from jdrift.project.level import Level

_UNSENT_ADAPTER = "this workspace's own adapters stay on this machine, and the host serves without"


async def status_of(
    engine: Engine,
    monitoring: Monitoring | None,
    path: Path | None,
    level: Level,
    is_of_a_file: bool = True,
) -> dict[str, Any]:
    """Describes one moment, though a load may begin or end while the disk is read."""
    models, hosting = engine.models, engine.models.hosting
    has_libraries, libraries_problem = await asyncio.to_thread(engine.workspaces.libraries_of, path)
    local_only, has_own_adapter = None, False
    if is_of_a_file and hosting.is_chosen:
        local_only = await asyncio.to_thread(why_local, path, engine.workspaces.index_of(path))
        has_own_adapter = await asyncio.to_thread(models.has_workspace_adapter, level.java, path)
    while True:
        earlier = models.local, models.preferred
        serving = models.fall_back() if local_only else models.preferred
        is_local, completer = serving is models.local, serving.completer
        route = await asyncio.to_thread(completer.route, level.target, path)
        selection = await asyncio.to_thread(models.selection) if is_local else None
        if earlier == (models.local, models.preferred):
            break
    state, reason = _condition(engine, is_local, path, level, route)
    if hosting.problem and not local_only:
        state, reason = "degraded", hosting.problem
    if state == "ready" and not has_libraries:
        state, reason = "loading", "Reading the libraries"
    model = completer.model
    if local_only and not (model or models.is_stale or models.state != "ready"):
        local_only += ". Only the project cache answers, until `jdrift model pull` gets a model"
    return {
        "java": level.java,
        "source": level.source,
        "preview": level.preview,
        "model": model.manifest.name if model else None,
        "model_reason": selection and selection.why,
        "model_check": engine.review.step,
        "stand_in": selection and selection.fallback_reason,
        "adapter": route.adapter.name if route.adapter else None,
        "adapter_java": route.java,
        "adapter_problem": (_UNSENT_ADAPTER if has_own_adapter and not is_local else None)
        or (_adapter_problem(model.manifest, level, route, is_local) if model else None),
        "host": hosting.url,
        "local_only": local_only,
        "paused": engine.queue.is_paused,
        "device": model.device if model else None,
        "device_reason": model.device_reason if model else None,
        "state": state,
        "reason": reason,
        "libraries_problem": libraries_problem,
        "drift": monitoring and monitoring.drift(model, path, level.java, route),
        "monitoring_problem": monitoring and monitoring.recorder.problem,
    }


def _condition(
    engine: Engine, is_local: bool, path: Path | None, level: Level, route: Route
) -> tuple[State, str | None]:
    """The state for one file, and its reason."""
    models = engine.models
    if is_local and models.state != "ready":
        return models.state, models.reason
    if not engine.workspaces.is_indexed(path):
        return "loading", "Indexing the project"
    watcher = engine.workspaces.watcher_of(path)
    unserved = route.problem and ((is_local and models.outdated) or route.problem)
    problem = level.problem or unserved or (watcher.problem if watcher else None)
    return ("degraded" if problem else "ready"), problem


def _adapter_problem(model: Manifest, level: Level, route: Route, is_local: bool) -> str | None:
    if route.for_level or not level.java or model.family == "gru" or built_in_adapters(model.name):
        return None
    remedy = "run `jdrift train levels`" if is_local else "one can be installed on the host"
    return f"this model has no adapter for Java {level.java}: {remedy}"
