"""What `jdrift/status` says of a file."""

import asyncio
from pathlib import Path
from typing import Any

from jdrift.inference.router import Route
from jdrift.lsp.engine import Engine
from jdrift.lsp.monitoring import Monitoring
from jdrift.models.adapters.built_in import built_in_adapters
from jdrift.models.manifest import Manifest
from jdrift.project.level import Level


async def status_of(
    engine: Engine, monitoring: Monitoring | None, path: Path | None, level: Level
) -> dict[str, Any]:
    """It describes one moment, though a load may begin or end while the disk is read."""
    has_libraries, libraries_problem = await asyncio.to_thread(engine.workspaces.libraries_of, path)
    while True:
        completer = engine.completer
        route = await asyncio.to_thread(completer.route, level.target, path)
        selection = await asyncio.to_thread(engine.selection)
        if completer is engine.completer:
            break
    state, reason = engine.condition(path, level, route)
    if state == "ready" and not has_libraries:
        state, reason = "loading", "Reading the libraries"
    model = completer.model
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
        "adapter_problem": engine.hosting.unserved(path)
        or (_adapter_problem(model.manifest, level, route, engine.hosting.url) if model else None),
        "host": engine.hosting.url,
        "device": model.device if model else None,
        "device_reason": model.device_reason if model else None,
        "state": state,
        "reason": reason,
        "libraries_problem": libraries_problem,
        "drift": monitoring and monitoring.drift(path, level.java, route),
        "monitoring_problem": monitoring and monitoring.recorder.problem,
    }


def _adapter_problem(model: Manifest, level: Level, route: Route, host: str | None) -> str | None:
    if route.for_level or not level.java or model.family == "gru" or built_in_adapters(model.name):
        return None
    remedy = "one can be installed on the host" if host else "run `jdrift train levels`"
    return f"this model has no adapter for Java {level.java}: {remedy}"
