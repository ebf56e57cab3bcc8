"""The model check: how well and how fast a model serves, with its built-in adapters alone."""

import re
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import psutil

from jdrift.completion.analysis import Silence, site_of
from jdrift.completion.completer import Completer
from jdrift.completion.keystrokes import Keystrokes
from jdrift.completion.request import TIME_BUDGET_MS, Request
from jdrift.inference.onnx_model import OnnxModel
from jdrift.inference.router import Router
from jdrift.inference.runtime import thread_count
from jdrift.java.availability import Target
from jdrift.java.sites import find_site
from jdrift.models.adapters.registry import Registry
from jdrift.models.manifest import Manifest
from jdrift.models.measurements import (
    Measurement,
    fills_in_the_middle,
    measurement_path,
    measurements_folder,
    stamp_of,
)
from jdrift.models.store import ModelStore
from jdrift.progress import Progress
from jdrift.scoring.cases import Case, check_cases, sample_sources
from jdrift.scoring.match import begins_with_idiom, exact_match
from jdrift.scoring.presses import presses

# This many statements are typed from the end of each file, where the prompt is longest.
_TYPED_STATEMENTS = 3
# The machine counts as busy unless this fraction of the model's cores was free.
_LEAST_FREE = 0.8
_HEADER_LINE = re.compile(r"^(package|import) .*\n", re.MULTILINE)


def measure(store: ModelStore, model: OnnxModel, progress: Progress) -> Measurement:
    """Runs the model check, and keeps its result in the store."""
    name, cases = model.manifest.name, check_cases()
    nothing_installed = Registry(model.manifest, measurements_folder(store))
    router = Router(model, nothing_installed)
    router.prepare(cases)
    completer = Completer.local(model, router=router)

    progress(f"Checking {name} on {sum(map(len, cases.values()))} Java cases")
    verdicts = defaultdict(list)
    for java, of_level in cases.items():
        for case in of_level:
            text = completer.complete(_request(case.before, case.after, java)).text
            verdicts[kind_of(case)].append(is_right(text, case))

    progress(f"Timing {name} key by key")
    model.forget()
    began, free = time.perf_counter(), _free_seconds()
    typed = {java: _typed_cases(of_level, model.manifest) for java, of_level in cases.items()}
    ms = [one for java in typed for one in _key_ms(Keystrokes(completer), typed[java], java)]
    free_cores = (_free_seconds() - free) / (time.perf_counter() - began)
    found = Measurement(
        stamp=stamp_of(model.manifest),
        at=time.time(),
        device=model.device,
        by_kind={kind: (sum(each), len(each)) for kind, each in verdicts.items()},
        key_p50_ms=round(float(np.median(ms)), 1),
        key_p95_ms=round(float(np.percentile(ms, 95)), 1),
        was_busy=free_cores < _LEAST_FREE * thread_count(),
    )
    found.write(measurement_path(store, name))
    return found


def kind_of(case: Case) -> str:
    if case.idiom:
        return "idiom"
    site = find_site(case.before, case.after)
    return site.kind.value if site.is_in_code else "declaration"


def is_right(text: str, case: Case) -> bool:
    if case.idiom:
        return begins_with_idiom(text, case.idiom, case.before)
    return exact_match(text, case.answer)


def _typed_cases(cases: list[Case], model: Manifest) -> list[Case]:
    """A model that fills in the middle also reads the code after the cursor, which takes time.

    The check's files end soon after these statements, so more classes are added to their end.
    """
    last = [case for case in cases if _is_a_whole_line(case)][-_TYPED_STATEMENTS:]
    if not fills_in_the_middle(model):
        return last
    classes = _HEADER_LINE.sub("", "".join(sample_sources()))
    return [replace(case, after=case.after + classes) for case in last]


def _key_ms(editor: Keystrokes, cases: list[Case], java: int) -> Iterator[float]:
    """The time of each key that gets an answer. Each statement's prompt is prefilled first."""
    for case in cases:
        editor.warm(_request(case.before, case.after, java))
        for key in presses(case.before, case.answer, case.after):
            request = _request(key.before, key.after, java, automatic=True)
            if not isinstance(site_of(request), Silence):
                start = time.perf_counter()
                editor.complete(request)
                yield 1000 * (time.perf_counter() - start)


def _is_a_whole_line(case: Case) -> bool:
    starts_a_line = case.before.rpartition("\n")[2].isspace()
    return starts_a_line and case.after.startswith("\n") and "\n" not in case.answer


def _request(before: str, after: str, java: int, automatic: bool = False) -> Request:
    seconds = TIME_BUDGET_MS / 1000  # which only an automatic request heeds
    return Request(before + after, len(before), automatic, Target(java), seconds=seconds)


def _free_seconds() -> float:
    """The processor time so far that no other program took."""
    return psutil.cpu_times().idle + time.process_time()
