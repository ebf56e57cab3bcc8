"""What is installed, what is wrong, and what fixes it. It downloads and changes nothing."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, field
from functools import cached_property
from importlib.metadata import version
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Annotated, Literal

import typer

from jdrift.cli.loading import DeviceOption
from jdrift.cli.output import JsonOption, model_label
from jdrift.cli.serving import Serving, is_host_chosen
from jdrift.errors import TRAINING_PACKAGES, JdriftError, pip_install
from jdrift.host.laptop.choice import read_choice
from jdrift.inference.onnx_model import OnnxModel, load_model
from jdrift.inference.router import Router
from jdrift.inference.runtime import (
    CUDA_NEEDS,
    Device,
    has_cuda_build,
    onnxruntime,
    require_cuda,
    thread_count,
)
from jdrift.models.adapters.adapter import Adapter
from jdrift.models.selection import check_shared, read_selection
from jdrift.models.store import ModelStore
from jdrift.monitor.store import every_store
from jdrift.permissions import can_restrict, exposed_folders
from jdrift.project.detector import Detector
from jdrift.storage import data_home
from jdrift.terminal import print_json, print_table
from jdrift.workspace.disk import absolute
from jdrift.workspace.walk import own_files

_BYTES_FOR_A_MODEL = 2_000_000_000
_MOST_FILES = 20_000
_MOST_SOURCE_SETS = 100


@dataclass(frozen=True)
class Check:
    check: str
    state: Literal["ok", "note", "wrong"]
    detail: str


class _Note(JdriftError):
    """Worth knowing, but nothing is broken."""


def doctor(
    path: Annotated[
        Path, typer.Argument(metavar="[PATH]", help="A Java file or project.")
    ] = Path(),
    device: DeviceOption = Device.AUTO,
    as_json: JsonOption = False,
) -> None:
    """Check the installation, and say what fixes it. It exits with 1 if something is wrong."""
    checks = list(_Examination(absolute(path), device).checks())
    if as_json:
        print_json([asdict(one) for one in checks])
    else:
        print_table(["", "", ""], ([one.state, one.check, one.detail] for one in checks))
    if any(one.state == "wrong" for one in checks):
        raise typer.Exit(1)


@dataclass
class _Examination:
    path: Path
    device: Device
    model: OnnxModel | None = None
    detector: Detector = field(default_factory=Detector)

    def checks(self) -> Iterator[Check]:
        yield (runtime := _run("runtime", self._runtime))
        yield _run("training", self._training)
        if runtime.state == "ok":
            yield _run("model", self._model)
            yield _run("device", self._device)
        yield _run("adapters", self._adapters)
        if is_host_chosen():
            yield _run("host", self._host)
        yield _run("events", self._events)
        yield _run("disk", self._disk)
        if os.name != "nt":  # it has access lists, and no modes
            yield _run("privacy", self._privacy)
        yield _run("level", self._level)
        yield _run("libraries", self._libraries)

    def _runtime(self) -> str:
        build = "CUDA" if has_cuda_build() else "CPU"
        return (
            f"jdrift {version('jdrift')}, ONNX Runtime {onnxruntime().__version__}, {build} build"
        )

    def _training(self) -> str:
        if missing := next((one for one in TRAINING_PACKAGES if not find_spec(one)), None):
            raise _Note(f"only training needs {missing}, which is missing: {pip_install('train')}")
        return f"torch {version('torch')}, transformers {version('transformers')}"

    def _model(self) -> str:
        store = ModelStore()
        if (selection := read_selection(store)) is None:
            if is_host_chosen():
                raise _Note("none here: `jdrift model pull` gets one, for when the host is away")
            raise _Note("none yet: the first use gets one, or run `jdrift model pull`")
        if (stored := store.find(selection.name)) is None:
            raise JdriftError(
                f"{selection.name} is missing or damaged: run `jdrift model pull {selection.name}`"
            )
        check_shared(stored, selection)
        self.model = load_model(stored, Device.CPU if self.device == Device.CPU else Device.AUTO)
        found = f"{model_label(selection.name, selection.fallback_reason)}, {self.model.precision}"
        if stored.manifest.is_outdated:
            raise _Note(f"{found}, in an older format: its next use exports it again")
        return f"{found}: {selection.why}"

    def _host(self) -> str:
        from jdrift.host.laptop.client import Client

        if (choice := read_choice()) is None:
            raise _Note("none is chosen")
        found = Client(choice).describe()
        if problem := next(filter(None, (one.problem for one in found.routes.values())), None):
            raise JdriftError(f"on {choice.url}, {problem}")
        return f"{choice.url} serves {found.manifest.name}, on {found.device}"

    def _device(self) -> str:
        if self.device == Device.CUDA:
            require_cuda()
        if self.model is None:
            raise _Note("it is chosen when a model loads")
        if self.model.device == Device.CUDA:
            return f"cuda: {self.model.device_reason}"
        if self.device != Device.CPU and has_cuda_build():
            raise JdriftError(f"CUDA cannot be used ({self.model.device_reason}). {CUDA_NEEDS}")
        return f"cpu, {thread_count()} threads: {self.model.device_reason}"

    def _adapters(self) -> str:
        local, serving = self._local_adapters(), Serving(self.model)
        if serving.host:
            return f"on {serving.host[0]}: {_names(serving.hosted().values())}"
        if self.model is None:
            raise _Note("they are checked once a model loads")
        return _names(local)

    def _local_adapters(self) -> list[Adapter]:
        """Those that serve. They are checked with a host too, since they serve while it is away."""
        if self.model is None:
            return []
        standings = (router := Router(self.model)).standings()
        adapters = [one.placement.adapter for one in standings if one.is_serving]
        for one in (standing.placement for standing in standings if standing.problem):
            if problem := router.route(one.java, one.workspace).problem:
                if one.mismatch and not one.installed:  # The model's next use exports it again.
                    raise _Note(f"{_names(adapters)}; {problem}")
                raise JdriftError(f"{problem}; see `jdrift adapter list`")
        return adapters

    def _events(self) -> str:
        for store in (stores := every_store()):
            if count := store.count_damaged():
                raise JdriftError(
                    f"{store.path} has {count:,} damaged {'record' if count == 1 else 'records'},"
                    " and only the rest count: run `jdrift monitor --repair`"
                )
        return "no record is damaged" if stores else "none is recorded yet"

    def _privacy(self) -> str:
        folders = exposed_folders(data_home())
        if stuck := next((one for one in folders if not can_restrict(one)), None):
            raise JdriftError(
                f"other users can open {stuck}, and it is not jdrift's to close:"
                " set JDRIFT_HOME to a folder of your own"
            )
        if folders:
            raise _Note(
                f"other users can open {folders[0]}: any other jdrift command closes it,"
                " if its disk allows that"
            )
        return "stored data is private"

    def _disk(self) -> str:
        home = data_home()
        nearest = next(folder for folder in (home, *home.parents) if folder.exists())
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise JdriftError(
                f"{nearest} cannot be written to: set JDRIFT_HOME to a folder that can"
            )
        free = shutil.disk_usage(nearest).free
        found = f"{free / 1e9:,.1f} GB free for {home}"
        if free < _BYTES_FOR_A_MODEL:
            raise (_Note if self.model else JdriftError)(
                f"{found}, and a new model needs 2: free some"
            )
        return found

    def _level(self) -> str:
        if not (levels := [self.detector.level_of(file) for file in self._one_file_a_folder]):
            raise _Note(f"{self.path} has no Java: name a project, as in `jdrift doctor FOLDER`")
        if problem := next((level.problem for level in levels if level.problem), None):
            raise JdriftError(problem)
        if unknown := next((level for level in levels if level.java is None), None):
            raise _Note(f"unknown for some files: {unknown.source}")
        return f"Java {', '.join(map(str, sorted({level.java or 0 for level in levels})))}"

    def _libraries(self) -> str:
        if not self.path.exists() or not self._one_file_a_folder:
            raise _Note("they are checked in a project")
        source_sets = {_source_set_of(file): file for file in self._one_file_a_folder}
        files = list(source_sets.values())[:_MOST_SOURCE_SETS]
        found = list(map(self.detector.dependencies_of, files))
        count = len({library.jar for one in found for library in one.libraries})
        summary = f"{count:,} {'jar' if count == 1 else 'jars'}"
        if len(files) < len(source_sets):
            summary += f" in the first {len(files)} source sets"
        if lacking := next((one for one in found if one.missing), None):
            others = len({name for one in found for name in one.missing}) - 1
            more = f" and {others:,} more are" if others else " is"
            raise _Note(f"{summary}; {lacking.missing[0]}{more} not on disk: {lacking.remedy}")
        if problem := next((one.problems[0] for one in found if one.problems), None):
            raise _Note(f"{summary}, and there may be others: {problem}")
        return summary

    @cached_property
    def _one_file_a_folder(self) -> list[Path]:
        if not self.path.exists():
            raise JdriftError(f"{self.path} does not exist: name a Java file or project")
        files = (
            islice(own_files(self.path, ".java"), _MOST_FILES)
            if self.path.is_dir()
            else [self.path]
        )
        return list({file.parent: file for file in files}.values())


def _names(adapters: Iterable[Adapter]) -> str:
    return ", ".join(dict.fromkeys(one.name for one in adapters)) or "none serves"


def _source_set_of(file: Path) -> Path:
    return next((above for above in file.parents if above.parent.name == "src"), file.parent)


def _run(name: str, check: Callable[[], str]) -> Check:
    try:
        return Check(name, "ok", check())
    except (JdriftError, OSError) as error:
        return Check(name, "note" if isinstance(error, _Note) else "wrong", str(error))
