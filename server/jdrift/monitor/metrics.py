"""The store as Prometheus metrics. Labels come from short fixed lists, and never from a project."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import accumulate

from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector

from jdrift.errors import JdriftError
from jdrift.java.availability import LATEST_KNOWN
from jdrift.monitor.comparisons import Cause, Verdict
from jdrift.monitor.signals import LATENCY, LATENCY_BOUNDS, Count, Use
from jdrift.monitor.store import EventStore
from jdrift.monitor.timeline import exact_match
from jdrift.monitor.verdicts import Finding, findings_of, most_severe

USES = {
    Use.REQUESTS: "Requests that were answered, with a suggestion or without.",
    Use.SHOWN: "Suggestions returned in time. Typing along one does not count it again.",
    Use.ACCEPTED: "Suggestions taken to their end.",
    Use.PARTLY_ACCEPTED: "Suggestions of which a part was taken.",
    Use.KEPT: "Accepted suggestions that were still there a minute later.",
    Use.SAVED_CHARACTERS: "What accepting inserted, without whitespace and the key that it took.",
    Use.VETOES: "Requests at which the level ruled out the first choice.",
    Use.CACHE_HITS: "Suggestions from the project cache alone.",
    Use.SWAPS: "Changes of the adapter that serves a level.",
    Use.ERRORS: "Requests that failed or were refused.",
}
_GAUGES: dict[str, tuple[str, Callable[[Finding], float | None]]] = {
    "drifting": ("1 if the verdict is drifting.", lambda f: f.verdict == Verdict.DRIFTING),
    "stable": ("1 if the verdict is stable.", lambda f: f.verdict == Verdict.STABLE),
    "drift_drop_ratio": ("How far exact match is below its like.", lambda f: f.drop),
    "shadow_scores": ("The scores behind the verdict.", lambda f: len(f.recent)),
    "shadow_exact_match_ratio": ("Their exact match.", lambda f: f.exact_match),
    "shadow_log_loss": ("Their log-loss, in nats.", lambda f: f.log_loss),
    "novelty_ratio": (
        "The share of scores with Java newer than the adapter's.",
        lambda f: f.novelty,
    ),
    "idiom_exact_match_ratio": ("Exact match at idioms.", lambda f: _idioms(f)[0]),
    "idiom_fitting_ratio": ("What an adapter that fits gets there.", lambda f: _idioms(f)[1]),
    "adapter_worse": ("1 if it is worse than what it replaced.", lambda f: bool(f.worse_adapter)),
}
_LEVELS = range(1, LATEST_KNOWN + 16)


class StoreCollector(Collector):
    def __init__(self, store: EventStore) -> None:
        self._store = store

    def collect(self) -> Iterator[Metric]:
        try:
            counts, findings = self._store.counts(), findings_of(self._store.scores())
        except JdriftError:
            yield _readable(False)
            return
        yield _readable(True)
        yield from _uses(counts)
        yield _latency(counts)
        yield from _verdicts(findings)


def _readable(value: bool) -> Metric:
    return GaugeMetricFamily("jdrift_store_readable", "1 if the event store can be read.", value)


def _level(java: int) -> str:
    return str(java) if java in _LEVELS else "unknown"


def _uses(counts: list[Count]) -> Iterator[Metric]:
    totals: Counter[tuple[str, str, str]] = Counter()
    for one in counts:
        totals[one.signal, _level(one.labels.java), one.labels.site or "none"] += one.times
    for use, meaning in USES.items():
        family = CounterMetricFamily(f"jdrift_{use}", meaning, labels=["java", "site"])
        # Zeros are exported too, or Prometheus's rate() would miss the first error.
        for labels in sorted({key[1:] for key in totals} | {("unknown", "none")}):
            family.add_metric(labels, totals[use, *labels])
        yield family


def _latency(counts: list[Count]) -> Metric:
    groups = defaultdict(list)
    for one in counts:
        if one.signal == LATENCY:
            groups[_level(one.labels.java), one.stage].append(one)
    meaning = "The time of a request, and of its stages."
    family = HistogramMetricFamily("jdrift_latency_seconds", meaning, labels=["java", "stage"])
    bounds = [*map(str, LATENCY_BOUNDS), "+Inf"]
    for labels, group in sorted(groups.items()):
        buckets = (sum(c.times for c in group if c.bucket == at) for at in range(len(bounds)))
        pairs = list(zip(bounds, accumulate(buckets), strict=True))
        family.add_metric(labels, pairs, sum(one.seconds for one in group))
    return family


def _idioms(finding: Finding) -> tuple[float | None, float | None]:
    if found := finding.of(Cause.JAVA):
        return found.exact_match, found.expected
    return exact_match(finding.idioms) if finding.idioms else None, None


def _verdicts(findings: list[Finding]) -> Iterator[Metric]:
    """Where several workspaces have one level, the gauges are the most severe finding's."""
    by_level = defaultdict(list)
    for finding in findings:
        if finding.is_current:
            by_level[_level(finding.setup.java)].append(finding)
    causes = GaugeMetricFamily(
        "jdrift_drift_cause", "1 for why it drifts.", labels=["java", "cause"]
    )
    for java, group in sorted(by_level.items()):
        for cause in Cause:
            causes.add_metric([java, cause], any(one.cause == cause for one in group))
    yield causes
    for name, (meaning, measure) in _GAUGES.items():
        family = GaugeMetricFamily(f"jdrift_{name}", meaning, labels=["java"])
        for java, group in sorted(by_level.items()):
            if (worst := most_severe(group)) and (value := measure(worst)) is not None:
                family.add_metric([java], float(value))
        yield family
