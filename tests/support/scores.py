"""Made-up shadow scores."""

import random
import time
from dataclasses import replace

from jdrift.inference.router import Route
from jdrift.monitor.signals import Score, Setup


def scores(count, rate, java=8, adapter="", model="m", module="a", workspace="/w", **more):
    chance = random.Random(f"{count} {rate} {java} {adapter} {module}")
    defaults = {
        "time": time.time(),
        "site": "",
        "kind": "statement",
        "log_loss": 1.0,
        "marks": (),
        "is_novel": False,
    }
    return [
        Score(
            workspace=str(workspace),
            module=module,
            file=f"{module} {java} {rate} {number // 5}",
            setup=Setup(java, model, adapter, ""),
            model=model,
            adapter=adapter,
            exact=chance.random() < rate,
            **defaults | more,
        )
        for number in range(count)
    ]


def idioms(count, java=17, adapter="", **more):
    """Each in a file of its own. They are missed by far, unless `more` says otherwise."""
    missed = {"kind": "idiom", "marks": ("a record",), "is_novel": True, "log_loss": 30.0}
    made = scores(count, more.pop("rate", 0), java, adapter, **missed | more)
    return [replace(one, file=f"idiom {number}") for number, one in enumerate(made)]


def upgrade(workspace="/w", model="m"):
    place = {"workspace": workspace, "model": model, "module_name": "billing"}
    return scores(600, 0.6, **place) + scores(300, 0.6, 17, **place) + idioms(30, **place)


def model_hash(manifest):
    return Setup.of(0, manifest, Route()).model_hash
