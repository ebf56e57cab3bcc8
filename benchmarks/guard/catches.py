"""The share of too-new statements that the guard catches, with javac as the judge.

python -m benchmarks.guard.catches MANIFEST.tsv CHECKOUTS JDK_25_HOME
"""

import random
import subprocess
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import typer

from benchmarks.guard.corpus import Repository, Split, read_repositories
from jdrift.java.availability import Target
from jdrift.java.guard import Guard
from jdrift.java.sites import find_site
from jdrift.storage import data_home, write_atomically
from jdrift.terminal import notice, print_table
from jdrift.workspace.disk import with_line_feeds

_RELEASES = (8, 11, 17)
_FILES_PER_REPOSITORY = 80
_MODERN = 16


@dataclass(frozen=True)
class Verdict:
    path: Path
    start: int
    end: int
    release: int
    kinds: list[str]


def main(manifest: Path, checkouts: Path, jdk: Path, split: Split = Split.HELD_OUT) -> None:
    counts: Counter[tuple[str, bool]] = Counter()
    guard = Guard()
    for repository in read_repositories(manifest, checkouts, split):
        project = repository.index()
        for verdict in _verdicts(repository, jdk) if repository.java >= _MODERN else ():
            before, text, after = _cut(verdict)
            site, target = find_site(before, after), Target(verdict.release)
            classpath = project.classpath(verdict.path)
            # A statement may be too new in both ways, and each must be caught in its own right.
            caught = {found.is_api for found in guard.violations(site, text, target, classpath)}
            for kind in verdict.kinds:
                counts[kind, hit := (kind == "API") in caught] += 1
                if not hit:
                    print(kind, verdict.release, verdict.path.name, " ".join(text.split()))
    print_table(
        ["too new in", "statements", "caught", "share"],
        (
            [kind, str(total), str(counts[kind, True]), f"{counts[kind, True] / total:.1%}"]
            for kind in ("syntax", "API")
            if (total := counts[kind, True] + counts[kind, False])
        ),
    )


def _verdicts(repository: Repository, jdk: Path) -> Iterator[Verdict]:
    """javac's answers are kept, so that a run resumes."""
    kept = data_home() / "javac-verdicts" / f"{repository.name.replace('/', '+')}.tsv"
    if not kept.is_file():
        notice(f"asking javac about {repository.name}")
        files = repository.files()
        files = random.Random(0).sample(files, min(len(files), _FILES_PER_REPOSITORY))
        releases = ",".join(str(java) for java in _RELEASES if java < repository.java)
        judge = [
            jdk / "bin/java",
            "-XX:TieredStopAtLevel=1",
            Path(__file__).with_name("Judge.java"),
        ]
        command = [*map(str, judge), str(repository.root), releases]
        names = "\n".join(map(str, files))
        write_atomically(kept, subprocess.check_output(command, input=names, encoding="utf-8"))
    for line in kept.read_text("utf-8").splitlines():
        path, start, end, release, *flags = line.split("\t")
        kinds = [
            kind for kind, flag in zip(("syntax", "API"), flags, strict=True) if flag == "true"
        ]
        if kinds:
            yield Verdict(Path(path), int(start), int(end), int(release), kinds)


def _cut(verdict: Verdict) -> list[str]:
    """javac counts UTF-16 units."""
    units = verdict.path.read_bytes().decode(errors="replace").encode("utf-16-le")
    start, end = 2 * verdict.start, 2 * verdict.end
    pieces = units[:start], units[start:end], units[end:]
    return [with_line_feeds(piece.decode("utf-16-le")) for piece in pieces]


if __name__ == "__main__":
    typer.run(main)
