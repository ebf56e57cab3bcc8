"""The replication package's format: a folder for each version, and two aligned files for a set."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import zip_longest
from pathlib import Path
from typing import TextIO

from jdrift.errors import JdriftError
from jdrift.models.formats.span import SENTINEL
from jdrift.scoring.masking import Scenario
from jdrift.storage import alone_with, draft_folder, move_into_place
from jdrift_training.dataset.cases import MaskedCase
from jdrift_training.dataset.parquet import read_cases
from jdrift_training.dataset.records import Part

_PREFIXES = {Part.TRAIN: "training", Part.EVALUATION: "eval", Part.TEST: "test"}
_INPUTS, _TARGETS = "masked_code", "mask"
_HEADING = re.compile(r"(\w+): ?")
# Outside comments, a literal is the only place where a backslash and an n are Java's own.
_LITERAL_OR_BREAK = re.compile(
    r"""  //.*?(?:\\n|$) | /\*.*?\*/ | \"\"\"(?:\\.|.)*?\"\"\" | \\n
      | (?P<literal> "(?:[^"\\]|\\.)*+" | '(?:[^'\\]|\\.)*+' )""",
    re.VERBOSE,
)
_ESCAPE = re.compile(r"\\.")


def version_folders(folder: Path, part: Part) -> list[Path]:
    """Those with this set: the folder itself, or the ones in it."""
    name = f"{_PREFIXES[part]}_{_INPUTS}"
    return [path.parent for path in sorted([*folder.glob(name), *folder.glob(f"*/{name}")])]


def read_text_cases(folder: Path, part: Part = Part.TEST) -> Iterator[tuple[MaskedCase, str]]:
    """Each case, and the word that began its line. Its `start` is that line's number."""
    if not folder.name.isdecimal():
        raise JdriftError(f"{folder} must be named for its Java version, as in 8 or 17")
    inputs, targets = (folder / f"{_PREFIXES[part]}_{kind}" for kind in (_INPUTS, _TARGETS))
    for number, (line, target) in enumerate(zip_longest(_lines(inputs), _lines(targets)), 1):
        if not line and not target:
            continue
        if line is None or target is None:
            raise JdriftError(f"{inputs} and {targets.name} differ in length, from line {number}")
        heading = _HEADING.match(line)
        code = line[heading.end() :] if heading else ""
        before, mask, after = code.partition(SENTINEL if SENTINEL in code else "<x>")
        if not heading or not mask:
            raise JdriftError(
                f"{inputs}:{number} must begin with a word such as BLOCK: and hold {SENTINEL}"
            )
        word = heading[1]
        scenario = Scenario(word.lower()) if word in ("CONSTRUCT", "BLOCK") else Scenario.TOKEN
        texts = (before, target.replace("<z>", ""), after)
        place = "", "", inputs.name, number, number
        yield MaskedCase(int(folder.name), False, scenario, *place, *map(_unfold, texts)), word


def write_text(dataset: Path, folder: Path) -> None:
    with alone_with(folder):
        if folder.exists():
            raise JdriftError(f"{folder} exists: name a new folder for the text files")
        with draft_folder(folder) as draft:
            for part in Part:
                _write_part(dataset, part, draft)
            move_into_place(draft, folder)


def _write_part(dataset: Path, part: Part, folder: Path) -> None:
    files: dict[int | None, list[TextIO]] = {}
    with ExitStack() as stack:
        for case in read_cases(part.file(dataset)):
            if re.search(f"{SENTINEL}|<x>|<z>", case.method):
                continue  # the format has no way to keep these as text
            if case.java not in files:
                (version := folder / str(case.java)).mkdir(exist_ok=True)
                paths = (version / f"{_PREFIXES[part]}_{kind}" for kind in (_INPUTS, _TARGETS))
                files[case.java] = [
                    stack.enter_context(path.open("w", encoding="utf-8", newline="\n"))
                    for path in paths
                ]
            line = f"{case.scenario.name}: {case.before.lstrip()}{SENTINEL}{case.after}"
            for file, text in zip(files[case.java], (line, case.answer), strict=True):
                file.write(text.replace("\n", "\\n") + "\n")


def _lines(path: Path) -> Iterator[str]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield from map(str.strip, file)
    except UnicodeDecodeError as error:
        raise JdriftError(f"{path} is not UTF-8: save it as UTF-8") from error


def _unfold(text: str) -> str:
    return _LITERAL_OR_BREAK.sub(
        lambda found: (
            found["literal"]
            or _ESCAPE.sub(lambda escape: "\n" if escape[0] == "\\n" else escape[0], found[0])
        ),
        text,
    )
