"""A run on disk: a line that describes it, and then a line for each prediction."""

from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, ValidationError

from jdrift.completion.request import Choice
from jdrift.errors import JdriftError, needing_space
from jdrift.scoring.match import begins_with_idiom, exact_match
from jdrift.storage import Record, alone_with, write_atomically
from jdrift_training.dataset.cases import MaskedCase

Mode = Literal["editor", "paper", "server"]


class FileCount(BaseModel, frozen=True):
    java: int | None
    files: int
    left_out: int
    """Those that do not compile as they stand."""


class Compilation(BaseModel, frozen=True):
    """How javac found the project."""

    jdk: str
    processors: bool
    files: tuple[FileCount, ...]
    first_error: str | None
    fingerprint: str
    """Of all that may change a verdict."""

    @property
    def warning(self) -> str | None:
        left_out, files = sum(n.left_out for n in self.files), sum(n.files for n in self.files)
        return self.first_error and (
            f"{left_out:,} of {files:,} files do not compile as they stand, and are left out."
            f" The first is {self.first_error}"
        )


class CompileError(BaseModel, frozen=True):
    line: int
    message: str
    is_outside: bool
    """In neither the suggestion's statement nor its imports."""


class CompileVerdict(BaseModel, frozen=True):
    """javac's. Only a finished suggestion is compiled."""

    is_finished: bool
    errors: tuple[CompileError, ...] = ()

    @property
    def compiles(self) -> bool:
        return self.is_finished and not self.errors

    @property
    def fails_only_outside(self) -> bool:
        return bool(self.errors) and all(error.is_outside for error in self.errors)


class Keys(NamedTuple):
    """What it took to type some code. Older files lack the fields from `ide_keys` on."""

    characters: int = 0
    keys: int = 0
    requests: int = 0
    shown: int = 0
    right: int = 0
    repeated: int = 0
    """Of `shown`, those that are the rest of the one before, which the user is typing along."""
    ide_keys: int = 0
    """The keys that it takes with an IDE's list alone."""
    wrong: int = 0
    """The new suggestions whose first word was wrong. `right` counts those that were all right."""
    acceptances: int = 0
    long_acceptances: int = 0
    """Those of more than one word."""
    lines: int = 0
    whole_lines: int = 0
    """Those that one acceptance wrote, before any key was pressed for them."""


class RunHeader(Record):
    model: str
    mode: Mode
    without: tuple[str, ...] = ()
    source: str
    """The dataset or project."""
    fingerprint: str
    """Of the model, the code that ran it, and the sources. A run resumes only if it is the same."""
    compilation: Compilation | None = None
    decoding: dict[str, int | float] | None = None
    """The search's constants. A plain mapping, so that the file opens after they are renamed."""


class Prediction(BaseModel, frozen=True):
    case: MaskedCase
    text: str
    unasked: str | None = None
    """What an automatic request got. None where there is no such thing."""
    ms: float
    too_new: bool | None
    """For the file's level, by the guard's verdict. None if the level is unknown."""
    new_apis: tuple[str, ...]
    """The JDK APIs from after Java 8 that the true method uses."""
    imports: tuple[str, ...] = ()
    automatic_imports: tuple[str, ...] = ()
    verdict: CompileVerdict | None = None
    automatic_verdict: CompileVerdict | None = None
    """None until javac has judged the run."""
    typing: dict[str, Keys] | None = None
    """For a case that was typed again, by the kind of site. It has no `text`."""
    key_ms: tuple[float, ...] = ()
    """How long each of its requests took."""

    @property
    def manual(self) -> Choice:
        return Choice(self.text, self.imports)

    @property
    def automatic(self) -> Choice | None:
        return None if self.unasked is None else Choice(self.unasked, self.automatic_imports)

    @cached_property
    def is_right(self) -> bool:
        case = self.case
        return (
            begins_with_idiom(self.text, case.idiom, case.before) if case.idiom else self.is_whole
        )

    @cached_property
    def is_whole(self) -> bool:
        """It is all that was hidden."""
        return exact_match(self.text, self.case.answer)


@dataclass(frozen=True)
class Run:
    path: Path
    header: RunHeader
    predictions: list[Prediction]

    def only(self, ids: Container[str]) -> "Run":
        """The last prediction for each of these cases."""
        latest = {one.case.id: one for one in self.predictions}
        return Run(self.path, self.header, [one for key, one in latest.items() if key in ids])


def read_run(path: Path) -> Run:
    first, *lines = path.read_text("utf-8-sig", errors="replace").split("\n")
    header = RunHeader.parse(first, path)
    predictions = {}
    for number, line in enumerate(lines, 2):
        try:
            prediction = Prediction.model_validate_json(line)
            predictions[prediction.case.id] = prediction
        except ValidationError as error:
            # A run that was killed may leave its last line unfinished.
            if line.strip() and number <= len(lines):
                raise JdriftError(f"{path}:{number} is damaged: delete that line") from error
    return Run(path, header, list(predictions.values()))


@contextmanager
def resuming(path: Path, header: RunHeader) -> Iterator[tuple[Run, Callable[[Prediction], None]]]:
    """What the file holds so far, and a way to add to both."""
    with alone_with(path):
        is_new = not path.exists() or not path.stat().st_size
        run = Run(path, header, []) if is_new else read_run(path)
        if run.header.fingerprint != header.fingerprint:
            raise JdriftError(
                f"{path} is from another model, mode, source or release: name a new file with --out"
            )
        if header.compilation:
            run = _with_compilation(run, header.compilation)
        write_atomically(path, "".join(map(_line, [run.header, *run.predictions])))
        with needing_space(path), path.open("a", encoding="utf-8", buffering=1) as file:

            def keep(prediction: Prediction) -> None:
                file.write(_line(prediction))
                run.predictions.append(prediction)

            yield run, keep


def _with_compilation(run: Run, compilation: Compilation) -> Run:
    """Another JDK or classpath voids the verdicts, but not the suggestions."""
    old, predictions = run.header.compilation, run.predictions
    if old and old.fingerprint != compilation.fingerprint:
        void = {"verdict": None, "automatic_verdict": None}
        predictions = [one.model_copy(update=void) for one in predictions]
    return Run(run.path, run.header.model_copy(update={"compilation": compilation}), predictions)


def _line(record: BaseModel) -> str:
    return record.model_dump_json() + "\n"
