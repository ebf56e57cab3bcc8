import re
import time
from pathlib import Path
from typing import Annotated

import typer

from jdrift.cli.loading import NeededDevice, loaded
from jdrift.cli.output import JsonOption, model_label
from jdrift.completion.completer import Completer
from jdrift.completion.limits import MAX_FILE_CHARACTERS, require_small_file
from jdrift.completion.request import TIME_BUDGET_MS, Request, Suggestion
from jdrift.errors import JdriftError
from jdrift.host.laptop.choice import read_choice
from jdrift.index.project_index import ProjectIndex
from jdrift.inference.router import Router
from jdrift.inference.runtime import Device
from jdrift.java.layout import line_spans
from jdrift.models.selection import (
    SelectedModel,
    read_selection,
    selected_model,
    stored_selection,
)
from jdrift.models.store import ModelStore
from jdrift.progress import Progress
from jdrift.project.detector import Detector
from jdrift.terminal import notice, print_json, progress_line
from jdrift.workspace.disk import absolute, read_bytes
from jdrift.workspace.layout import project_root

_BYTES_A_CHARACTER = 4


def complete(
    position: Annotated[str, typer.Argument(metavar="FILE:LINE:COL", help="Counted from 1.")],
    encoding: Annotated[
        str | None, typer.Option(help="The file's encoding, if not what its build declares.")
    ] = None,
    device: NeededDevice = Device.AUTO,
    as_json: JsonOption = False,
) -> None:
    """Print the suggestion that an editor would get at this position."""
    parts = re.fullmatch(r"(.+):(\d+):(\d+)", position)
    if not parts:
        raise JdriftError(
            f"{position} is not a position: write FILE:LINE:COL, as in Main.java:12:9"
        )
    path = Path(parts[1])
    detector, file = Detector(), absolute(path)
    text = _read(path, encoding or detector.encoding_of(file))
    offset = _offset(path, text, int(parts[2]), int(parts[3]))
    level = detector.level_of(file)

    project = ProjectIndex(root, detector) if (root := project_root(file)) else None
    if project:
        project.refresh()
        if project.workspace.problem:
            notice(project.workspace.problem)
    request = Request(text, offset, False, level.target, file, project, TIME_BUDGET_MS / 1000)
    completer: Completer | None = None
    selected, host = None, read_choice()
    if host:
        from jdrift.host.laptop.backend import HostBackend
        from jdrift.host.laptop.client import Client, HostError
        from jdrift.host.laptop.gate import Withheld
        from jdrift.host.laptop.model import RemoteModel

        try:
            completer = Completer(HostBackend(RemoteModel(Client(host))))
            suggestion, ms = _timed(completer, request)
        except (HostError, Withheld) as error:
            notice(str(error))
            completer = None
    url = host.url if host and completer else None
    if completer is None:
        with progress_line() as progress:
            selected = _model(progress) if not host or stored_selection(ModelStore()) else None
        local = loaded(selected.stored, device) if selected else None
        completer = Completer.local(local, router=Router(local) if local else None)
        suggestion, ms = _timed(completer, request)
    model = completer.model
    if (route := suggestion.route).problem:
        notice(route.problem)

    name = suggestion.model
    fallback_reason = selected.selection.fallback_reason if selected else None
    imports = suggestion.choices[0].imports if suggestion.choices else ()
    if as_json:
        print_json(
            {
                "text": suggestion.text,
                "imports": imports,
                "alternatives": [choice.text for choice in suggestion.choices[1:]],
                "java": level.java,
                "model": name,
                "stand_in": fallback_reason,
                "adapter": route.adapter.name if route.adapter else None,
                "source": completer.source,
                "site": suggestion.site,
                "vetoes": suggestion.vetoes,
                "device": model.device if model else None,
                "host": url,
                "ms": round(ms, 1),
            }
        )
        return
    if suggestion.text:
        print(suggestion.text, flush=True)
        for reason in suggestion.vetoes[:1]:
            notice(f"not the {completer.source}'s first choice: {reason}")
        for needed in imports:
            notice(f"it needs `import {needed};`")
    else:
        notice(f"no suggestion: {suggestion.silence}")
    java = f"Java {level.java}" if level.java else f"Java level unknown ({level.source})"
    served_by = model_label(name, fallback_reason) if name else "the project cache"
    served_by += f" on {url}" if url else ""
    notice(
        f"{java}, {served_by}{f' with {route.adapter.name}' if route.adapter else ''}, {ms:.0f} ms"
    )


def _timed(completer: Completer, request: Request) -> tuple[Suggestion, float]:
    completer.route(request.target, request.path)  # loading the adapter is no part of the time
    start = time.perf_counter()
    suggestion = completer.complete(request)
    return suggestion, 1000 * (time.perf_counter() - start)


def _model(progress: Progress) -> SelectedModel | None:
    """A model that the user named, and that is gone, is a mistake to report."""
    store = ModelStore()
    selection = read_selection(store)
    try:
        return selected_model(store, progress, notice)
    except JdriftError as error:
        if selection and selection.named_by_user:
            raise
        notice(f"{error}; answering from the project cache alone")
        return None


def _read(path: Path, encoding: str) -> str:
    try:
        text = read_bytes(path, _BYTES_A_CHARACTER * MAX_FILE_CHARACTERS).decode(encoding)
    except LookupError as error:
        raise JdriftError(f"{encoding} is not an encoding: try latin-1, gbk or utf-16") from error
    except UnicodeError as error:
        raise JdriftError(f"{path} is not {encoding}: name its encoding with --encoding") from error
    require_small_file(text)
    return text.removeprefix("\ufeff")


def _offset(path: Path, text: str, line: int, column: int) -> int:
    lines = line_spans(text)
    if not 1 <= line <= len(lines):
        raise JdriftError(f"{path} has no line {line}: choose one from 1 to {len(lines)}")
    start, end = lines[line - 1]
    if not 1 <= column <= end - start + 1:
        raise JdriftError(
            f"line {line} of {path} has no column {column}: choose one from 1 to {end - start + 1}"
        )
    return start + column - 1
