"""Made-up shadow scores. As a program, it makes a workspace's Java 17 drift for the browser test."""

import random
import sys
import time

from jdrift.inference.router import Route
from jdrift.models.selection import selected_model
from jdrift.models.store import ModelStore
from jdrift.monitor.signals import Score, Setup
from jdrift.monitor.store import EventStore


def scores(count, rate, java=8, adapter="", model="m", module="a", workspace="/w", **more):
    chance = random.Random(f"{count} {rate} {java} {adapter} {module}")
    defaults = {
        "time": time.time(),
        "site": "statement",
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


def upgrade(workspace="/w", model="m"):
    place = {"workspace": workspace, "model": model}
    return scores(600, 0.6, **place) + scores(
        400, 0.3, 17, marks=("a record",), is_novel=True, **place
    )


def model_hash(manifest):
    return Setup.of(0, manifest, Route()).model_hash


if __name__ == "__main__":
    stored = selected_model(ModelStore(), print, print).stored
    EventStore().add(scores=upgrade(sys.argv[1], model_hash(stored.manifest)))
