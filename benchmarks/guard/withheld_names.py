"""The share of real classes' names that the place they stand in would keep from being suggested.

python -m benchmarks.guard.withheld_names PROJECT...

Each name is typed as far as its first letter, with the rest of its line gone.
"""

import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import typer

from jdrift.completion.analysis import Analysis, analyse
from jdrift.completion.checks.checker import Checker
from jdrift.completion.request import Request
from jdrift.completion.search import Extent
from jdrift.index.project_index import ProjectIndex
from jdrift.java.diagnostics import dead_ends_in, errors_in
from jdrift.java.insertion import ParseCache
from jdrift.java.lexer import mask, nesting

_PLACES = {
    "annotation": r"@([A-Z]\w+)",
    "clause": r"\b(?:throws|extends|implements|catch ?\()\s*([A-Z]\w+)",
    "new": r"\bnew ([A-Z]\w+)",
    "value": r"(?:[=(,]|->|\breturn|\bthrow)\s*([A-Z][a-z]\w*)\.",
}
_NAMES_PER_FILE = 2


def main(projects: list[Path], names: int = 200) -> None:
    """Prints each name that is withheld. `names` is how many to try for each place and project."""
    totals, withheld, parse_cache = Counter[str](), Counter[tuple[str, str]](), ParseCache()
    for folder in projects:
        (project := ProjectIndex(folder.resolve())).refresh()
        for place, request, name in _sample(project, names):
            if isinstance(analysis := analyse(request, parse_cache), Analysis):
                totals[place] += 1
                if verdict := _verdict(analysis, name):
                    withheld[place, verdict] += 1
                    line = analysis.site.line_before.strip()
                    print(f"{request.path}: {verdict}: {line}{name[1:]}", flush=True)
    for place, total in sorted(totals.items()):
        vetoed, unlikely = withheld[place, "vetoed"], withheld[place, "unlikely"]
        print(f"{place}: {vetoed} of {total} vetoed, and {unlikely} taken to be unlikely")


def _verdict(analysis: Analysis, name: str) -> str | None:
    found = analysis.at_cursor
    insertion = Checker(analysis).parse(name[1:], Extent.CUT_SHORT).in_file
    if not found.allows(name) or errors_in(insertion):
        return "vetoed"
    is_known = analysis.reader.classes.has_class(name)
    return "unlikely" if dead_ends_in(insertion) or (is_known and found.has_warning(name)) else None


def _sample(project: ProjectIndex, most: int) -> Iterator[tuple[str, Request, str]]:
    rng, files, counts = random.Random(0), sorted(project.paths()), Counter[str]()
    for path in rng.sample(files, len(files)):
        source = project.workspace.read(path) or ""
        code, target = mask(source), project.detector.level_of(path).target
        for place, pattern in _PLACES.items():
            found = list(re.finditer(pattern, code))
            for one in rng.sample(found, min(len(found), _NAMES_PER_FILE, most - counts[place])):
                counts[place] += 1
                cursor = one.start(1) + 1
                text = source[:cursor] + source[_end_of_line(code, cursor) :]
                yield place, Request(text, cursor, False, target, path, project), one[1]


def _end_of_line(code: str, start: int) -> int:
    """A line that leaves a bracket open takes the lines up to its closer with it."""
    depth = 0
    for line in re.compile(r".*").finditer(code, start):
        for mark in line[0]:
            depth = max(0, depth + nesting(mark))
        if not depth:
            return line.end()
    return len(code)


if __name__ == "__main__":
    typer.run(main)
