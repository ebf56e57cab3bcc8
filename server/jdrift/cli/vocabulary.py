from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from jdrift.cli.output import JsonOption
from jdrift.errors import JdriftError
from jdrift.storage import write_atomically
from jdrift.terminal import print_json, print_tables, progress_line


def vocabulary(
    folders: Annotated[
        list[Path], typer.Argument(metavar="FOLDER...", help="A dataset, or Java projects.")
    ],
    held_out: Annotated[
        Path | None,
        typer.Option(help="The code to look for unseen tokens in; else a dataset's tests."),
    ] = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE.svg", help="Also draw it.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Measure a corpus's vocabulary, under each way of cutting code into tokens."""
    from jdrift_eval.report.figures import vocabulary_svg
    from jdrift_eval.report.tables import vocabulary_table
    from jdrift_eval.words.vocabulary import VocabularyStudy, count_lexemes
    from jdrift_training.dataset.records import Part
    from jdrift_training.nlm.projects import files_of, is_dataset, projects_in

    if plot and plot.suffix.lower() != ".svg":
        raise JdriftError(f"the plot is an SVG: name {plot.with_suffix('.svg')}")
    if not (others := [held_out] if held_out else list(filter(is_dataset, folders))):
        raise JdriftError("name another project with --held-out, to look for unseen tokens in")
    with progress_line() as progress:
        progress("Reading the code")
        sides = [
            count_lexemes(
                file.text for one in side for file in files_of(projects_in(one.resolve(), part))
            )
            for side, part in ((folders, Part.TRAIN), (others, Part.TEST))
        ]
        if not all(sides):
            raise JdriftError(
                f"there is no Java in {(others if sides[0] else folders)[0]}: name another folder"
            )
        progress("Cutting it in each way")
        rows = VocabularyStudy(sides[0]).measure(sides[1])
    if plot:
        write_atomically(plot, vocabulary_svg(rows))
    if as_json:
        print_json([asdict(row) for row in rows])
    else:
        print_tables([vocabulary_table(rows)])
