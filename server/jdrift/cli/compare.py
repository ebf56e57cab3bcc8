from pathlib import Path
from typing import Annotated

import typer

from jdrift.cli.output import JsonOption
from jdrift.errors import JdriftError
from jdrift.storage import write_atomically
from jdrift.terminal import notice, print_json, print_tables


def compare(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Bench results, or tables of counts.")
    ],
    html: Annotated[Path | None, typer.Option(help="Also write a report to this file.")] = None,
    reference: Annotated[
        int | None, typer.Option(min=1, help="The version to test against, if not Java 8.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Test for differences between Java versions, and between runs on the same cases."""
    from jdrift_eval.report import tables
    from jdrift_eval.statistics.analysis import analyse

    if html and html.suffix.lower() not in (".html", ".htm"):
        raise JdriftError(f"--html would overwrite {html}: give a name that ends in .html")
    analysis = analyse(files, reference)
    if as_json:
        print_json(analysis.rows())
    else:
        every = (
            *(tables.typing_table(rows, label) for label, rows in analysis.typing.items()),
            tables.versions_table(analysis.versions),
            *tables.idioms_tables(analysis.idioms),
            tables.eras_table(analysis.eras),
            tables.new_apis_table(analysis.new_apis),
            tables.pairings_table(analysis.pairings),
        )
        print_tables(every)
    for message in analysis.notices:
        notice(message)
    if html:
        from jdrift_eval.report.page import render

        write_atomically(html, render(analysis))
        notice(f"the report is in {html}")
