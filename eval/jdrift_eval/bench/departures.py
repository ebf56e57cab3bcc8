"""Every deliberate way in which a benchmark differs from the editor. docs/bench.md says why."""

from jdrift_eval.bench.results import Mode, RunHeader

_COMMON = (
    "jdrift has no time budget, except in typing",
    "only shared adapters serve",
    "no editor passes a classpath",
    "no time passes between keys",
)
DEPARTURES: dict[Mode, tuple[str, ...]] = {
    "editor": (
        *_COMMON,
        "only typing prefills, and each manual request starts cold",
        "the local model never stands in for a host",
    ),
    "server": (*_COMMON, "monitoring and the model check are off"),
    "paper": ("the fp32 model sees the method alone, with no checks and no ranker",),
}


def departures_of(header: RunHeader) -> str:
    """The sentence that a run prints below its figures."""
    ablations = (f"it runs without {name}" for name in header.without)
    return f"unlike in an editor: {'; '.join([*DEPARTURES[header.mode], *ablations])}"
