"""The adapters that a host serves. It follows the registry, and ignores workspaces' adapters."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from http import HTTPStatus

from jdrift.host.limits import Refusal
from jdrift.host.protocol import Description, HostCall
from jdrift.inference.onnx_model import OnnxModel
from jdrift.inference.router import MAX_LEVEL, Route, Router
from jdrift.models.adapters.adapter import Adapter
from jdrift.models.adapters.peft_folder import Matrices

_REPLACED_KEPT = 8


class Catalogue:
    """Thread-safe."""

    def __init__(self, model: OnnxModel, on_change: Callable[[list[Matrices]], None]) -> None:
        """`on_change` is given the weights of all that may serve, before any new one does."""
        self._model, self._on_change = model, on_change
        self._router = Router(model)
        self._lock = threading.Lock()
        self._stamp: object = None
        self._held: OrderedDict[str, tuple[Adapter, Matrices]] = OrderedDict()
        self._description = Description(
            manifest=model.manifest,
            device=model.device,
            chunk_capacity=model.chunk_capacity,
            routes={},
            scores_suffixes=True,
        )

    def describe(self) -> Description:
        with self._lock:
            if (stamp := self._router.registry.stamp()) != self._stamp:
                self._read()
                self._stamp = stamp
            return self._description

    def adapter_for(self, call: HostCall) -> tuple[Adapter, Matrices] | None:
        serving = self.describe().route(call.java).adapter
        held = self._held.get(call.adapter or "")
        is_current = call.adapter == (serving and serving.sha256)
        may_go_on = call.is_sequel and (held or not call.adapter)
        if call.model != self._model.manifest.identity or not (is_current or may_go_on):
            raise Refusal(HTTPStatus.CONFLICT, "its model or its adapters have changed")
        return held

    def _read(self) -> None:
        routes, held = {}, self._held.copy()
        for java in range(1, MAX_LEVEL + 1):
            if (route := self._router.route(java)) != Route():
                routes[java] = route
            if adapter := route.adapter:
                held[adapter.sha256] = adapter, self._model.adapters.weights(adapter)
                held.move_to_end(adapter.sha256)
        serving = {route.adapter for route in routes.values()}
        while len(held) > len(serving) + _REPLACED_KEPT:
            held.popitem(last=False)
        self._on_change([matrices for _, matrices in held.values()])
        self._held = held
        self._description = self._description.model_copy(update={"routes": routes})
