"""Commits of jdrift as language servers, each with a folder that keeps its answers."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from jdrift.errors import JdriftError
from jdrift.lsp.client import OWN_SERVER
from jdrift.progress import Progress
from jdrift.project.workspace import open_workspace
from jdrift.storage import data_home, digest, sha256, slug
from jdrift.workspace.layout import is_build_file
from jdrift.workspace.walk import own_files
from jdrift_eval.bench.results import Run, RunHeader
from jdrift_eval.bench.run import answer_cases
from jdrift_eval.bench.subjects import OverLsp
from jdrift_eval.bench.suites import Suite
from jdrift_eval.release import release
from jdrift_training.dataset.cases import MaskedCase

ServerOption = Annotated[
    list[str],
    typer.Option(
        metavar="NAME=TREE[,HOME]",
        help="A checkout of jdrift and its data folder. Later ones are compared with the first.",
    ),
]


@dataclass(frozen=True)
class Server:
    name: str
    subject: OverLsp
    answers: Path
    """Named after the server's code, its model and the benchmark, so a change starts afresh."""

    def ask(
        self, project: Path, cases: list[MaskedCase], automatic: bool, progress: Progress
    ) -> Run:
        folders = {(one.repository, one.commit): project for one in cases}
        suite = Suite(lambda: iter(cases), _content_of(project), folders)
        return self.answer(suite, project, cases, automatic, progress)

    def answer(
        self,
        suite: Suite,
        project: Path,
        cases: list[MaskedCase],
        automatic: bool,
        progress: Progress,
    ) -> Run:
        """Asks only what the server has not answered before."""
        fingerprint = digest(suite.content, automatic)
        header = RunHeader(
            model=self.name, mode="server", source=str(project), fingerprint=fingerprint
        )
        path = self.answers / f"{slug(project.name)}-{fingerprint}.jsonl"
        return answer_cases(
            self.subject, suite, cases, path, header, progress, automatic, with_ages=False
        )


@contextmanager
def open_servers(typed: Sequence[str], out: Path) -> Iterator[list[Server]]:
    """Each runs from a copy of its tree, which may thus be edited meanwhile."""
    with TemporaryDirectory(prefix="jdrift-") as folder:
        servers = [_server(one, Path(folder, str(at)), out) for at, one in enumerate(typed)]
        if len({server.name for server in servers}) < len(servers):
            raise JdriftError("two servers have the same name")
        yield servers


def _server(typed: str, copy: Path, out: Path) -> Server:
    name, _, folders = typed.partition("=")
    tree, _, given_home = folders.partition(",")
    if not (tree and (package := Path(tree, "server", "jdrift")).is_dir()):
        raise JdriftError(f"--server {typed} names no checkout of jdrift: write NAME=TREE[,HOME]")
    shutil.copytree(package, copy / "jdrift", ignore=shutil.ignore_patterns("__pycache__"))
    home = Path(given_home).resolve() if given_home else data_home()
    # A manifest holds the hashes of its model's files, and a table of routes those of adapters.
    records = chain(home.glob("models/**/*.json"), home.glob("adapters/**/*.json"))
    settings = {key: value for key, value in os.environ.items() if key.startswith("JDRIFT_")}
    settings.pop("JDRIFT_HOME", None)
    files = _hashes(copy, copy.rglob("*")), _hashes(home, records)
    stamp = digest(*files, sorted(settings.items()), release())
    environment = {"PYTHONPATH": str(copy), "JDRIFT_HOME": str(home), "ORT_DISABLE_TELEMETRY": "1"}
    subject = OverLsp(list(OWN_SERVER), environment)
    return Server(name, subject, out.resolve() / f"{slug(name)}-{stamp}")


def _content_of(project: Path) -> str:
    """All that a server is shown."""
    builds = filter(is_build_file, own_files(project))
    return digest(_hashes(project, chain(builds, *open_workspace(project).sources())))


def _hashes(top: Path, paths: Iterator[Path]) -> list[tuple[str, str]]:
    return sorted((p.relative_to(top).as_posix(), sha256(p)) for p in paths if p.is_file())
