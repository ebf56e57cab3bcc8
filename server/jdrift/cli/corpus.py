from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from jdrift.cli.output import JsonOption
from jdrift.errors import JdriftError
from jdrift.storage import data_home
from jdrift.terminal import notice, print_json, print_table, progress_line


def default_corpus() -> Path:
    return data_home() / "corpus"


def corpus(
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SOURCE]...",
            help="Manifests, folders, bare git repositories, archives, or the word `default`.",
        ),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="The corpus's folder.")] = None,
    mirrors: Annotated[
        Path | None, typer.Option(help="Take a manifest's repositories from this folder of clones.")
    ] = None,
    java: Annotated[
        int | None, typer.Option(min=1, help="The level of files whose build states none.")
    ] = None,
    must_compile: Annotated[
        bool, typer.Option("--compile", help="Keep only what Maven compiles. This runs its code.")
    ] = False,
    seart: Annotated[
        Path | None, typer.Option(help="Print a manifest drawn from this SEART export, and stop.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Get the repositories from which datasets are built."""
    from jdrift_training.corpus.build import build_corpus
    from jdrift_training.corpus.manifest import draw_from_seart, manifest_text
    from jdrift_training.corpus.sources import find_sources

    if seart:
        if sources or out or as_json:
            raise JdriftError("--seart only prints a manifest: save that, and give it as a SOURCE")
        print(manifest_text(draw_from_seart(seart)), end="")
        return

    folder = (out or default_corpus()).resolve()
    found = find_sources(sources or [], mirrors)
    with progress_line() as progress:
        built = build_corpus(found, folder, progress, java, must_compile)
    for failure in built.failures:
        notice(f"skipped {failure.name}: {failure.reason}")
    if not built.repositories:
        raise JdriftError("no repository could be taken, for the reasons above")

    files = {
        repository: Counter(t.java if t else 0 for t in repository.levels(folder).values())
        for repository in built.repositories
    }
    if as_json:
        rows = [
            {
                "repository": one.name,
                "commit": one.commit,
                "files": _by_level(counts),
                "error": None,
            }
            for one, counts in files.items()
        ]
        skipped: list[dict[str, object]] = [
            {"repository": one.name, "commit": None, "files": {}, "error": one.reason}
            for one in built.failures
        ]
        print_json([*rows, *skipped])
    else:
        print_table(
            ["repository", "commit", "files by Java level"],
            (
                [
                    one.name,
                    one.commit[:10],
                    ", ".join(f"{k}: {n}" for k, n in _by_level(counts).items()),
                ]
                for one, counts in files.items()
            ),
        )
    notice(f"{len(built.repositories)} of {len(found)} repositories are in {folder}")


def _by_level(counts: Counter[int]) -> dict[str, int]:
    return {str(java or "unknown"): count for java, count in counts.most_common()}
