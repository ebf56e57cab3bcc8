"""One replica's own metrics. No label names a user."""

from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram

from jdrift.inference.scheduler import Job
from jdrift.monitor.signals import LATENCY_BOUNDS


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        own: dict[str, Any] = {"namespace": "jdrift_host", "registry": self.registry}
        self.requests = Counter("requests", "By path and status.", ["path", "status"], **own)
        self.cancelled = Counter("cancelled", "Calls that were stopped part-way.", **own)
        self.failures = Counter("failures", "Calls that failed part-way.", **own)
        self.call_seconds = Histogram("call_seconds", "Of a call.", buckets=LATENCY_BOUNDS, **own)
        self.busy = Counter("busy_seconds", "The time in which the model ran.", **own)
        self.rows = Histogram("batch_rows", "Of a run.", buckets=(1, 2, 4, 8, 16, 32, 64), **own)
        self.running = Gauge("running", "Editors with a call under way.", **own)
        self.waiting = Gauge("waiting", "Calls that wait for the model.", **own)
        self.editors = Gauge("editors", "Those whose cache is kept.", **own)
        self.cache_bytes = Gauge("cache_bytes", "Of those caches.", **own)

    def ran(self, jobs: list[Job], seconds: float) -> None:
        self.busy.inc(seconds)
        self.rows.observe(len(jobs))
