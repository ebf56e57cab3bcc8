from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

import typer

from jdrift.cli.loading import NeededDevice, loaded, stored_model
from jdrift.cli.output import JsonOption, model_label
from jdrift.errors import JdriftError, pip_install
from jdrift.inference.onnx_model import OnnxModel, open_model
from jdrift.inference.runtime import Device
from jdrift.models.acquire import origin_stamp
from jdrift.models.advice import take_advice
from jdrift.models.measurements import CASES_NEEDED, KEY_LIMIT_MS, Measurement
from jdrift.models.selection import selection_of
from jdrift.models.store import ModelStore
from jdrift.progress import Progress
from jdrift.scoring import checks
from jdrift.scoring.calibration import calibrate
from jdrift.scoring.model_check import measure
from jdrift.scoring.trials import project_trials
from jdrift.terminal import notice, print_json, print_table, progress_line


def check(
    source: Annotated[
        str | None,
        typer.Argument(metavar="[MODEL]", help="A hub name or a folder; else the model in use."),
    ] = None,
    project: Annotated[
        Path | None,
        typer.Option("--calibrate", metavar="FOLDER", help="Also tune it on this project's Java."),
    ] = None,
    cases: Annotated[int, typer.Option(min=20, help="How many statements to tune on.")] = 200,
    device: NeededDevice = Device.AUTO,
    as_json: JsonOption = False,
) -> None:
    """Measure a model's parity, quality and speed on this machine."""
    store = ModelStore()
    with progress_line() as progress:
        trials = project_trials(project.resolve(), cases) if project else []
        stored = stored_model(progress, source)
        manifest = stored.manifest
        served = loaded(stored, device)
        progress("Completing easy Java cases")
        results = checks.run_easy_cases(served)
        found = measure(store, served, progress)
        exact = open_model(stored.folder, manifest, "fp32")
        parity, verdict = _parity(exact, progress)
        progress("Comparing the served weights with fp32")
        expected = checks.top_tokens(exact)
        agreement = checks.agreement(expected, checks.top_tokens(served))
        tuning = manifest.tuning
        if project:
            calibration = calibrate(served, trials, project.resolve().name, progress)
            store.retune(stored, tuning := calibration.tuning, progress)
            notice(
                f"on those {calibration.cases} statements, {calibration.shown:.0%} get a suggestion"
                f" automatically, and {calibration.shown_right or 0:.0%} of these begin rightly"
            )

    current = selection_of(store, manifest.name)
    fallback_reason = current.fallback_reason if current else None
    passed = sum(result.passed for result in results)
    ms = checks.median_ms(results)
    if as_json:
        print_json(
            {
                "model": manifest.name,
                "stand_in": fallback_reason,
                "device": served.device,
                "precision": served.precision,
                "parity": parity,
                "parity_detail": verdict,
                "agreement": agreement,
                "easy_cases": len(results),
                "easy_cases_passed": passed,
                "ms": round(ms, 1),
                "check": as_record(found),
                **tuning.model_dump(),
            }
        )
    else:
        print_table(
            ["", ""],
            [
                ["model", f"{model_label(manifest.name, fallback_reason)} on {served.device}"],
                ["parity", verdict],
                [
                    "weights",
                    f"{served.precision}: {agreement:.1%} top-1 agreement with fp32",
                ],
                ["quality", _quality(found)],
                ["", f"{passed} of {len(results)} easy cases, on the model alone"],
                [
                    "tuning",
                    f"cache weight {tuning.cache_weight}, confidence {tuning.least_confidence}"
                    f" ({tuning.calibrated_on or 'defaults'})",
                ],
                ["speed", _speed(found)],
                ["", f"{ms:.0f} ms for a cold request (median of the easy cases)"],
            ],
        )
    if advice := take_advice(store):
        notice(advice)
    if parity is False:
        raise JdriftError(f"{manifest.name} is not faithful here: remove it and pull it again")


def as_record(found: Measurement) -> dict[str, Any]:
    figures = found.model_dump(exclude={"format_version", "stamp", "at"})
    return {"passed": found.passed, "cases": found.cases, **figures, "shortfall": found.shortfall}


def _quality(found: Measurement) -> str:
    kinds = ", ".join(f"{kind} {passed}/{cases}" for kind, (passed, cases) in found.by_kind.items())
    return f"{found.passed} of {found.cases} cases ({kinds}); a default needs {CASES_NEEDED}"


def _speed(found: Measurement) -> str:
    busy = ", while the machine was busy" if found.was_busy else ""
    return (
        f"a key takes {found.key_p50_ms:.0f} ms at p50 and {found.key_p95_ms:.0f} at p95{busy};"
        f" a default may take {KEY_LIMIT_MS}"
    )


def _parity(exact: OnnxModel, progress: Progress) -> tuple[bool | None, str]:
    """None where transformers, or the checkpoint, is not at hand."""
    manifest = exact.manifest
    if not (find_spec("torch") and find_spec("transformers")):
        return None, f"not checked without transformers: {pip_install('train')}"
    if origin_stamp(manifest.name) != manifest.origin_stamp:
        return None, "not checked: its checkpoint is gone or has changed"
    from jdrift_training.parity import matches_transformers
    from jdrift_training.pretrained import load_checkpoint

    try:
        reference = load_checkpoint(manifest.name, manifest.base, progress).model
    except JdriftError as error:
        return None, f"not checked: {error}"
    progress("Comparing fp32 with transformers")
    same = matches_transformers(exact, reference)
    return same, f"fp32 greedy output {'equals' if same else 'is NOT'} transformers'"
