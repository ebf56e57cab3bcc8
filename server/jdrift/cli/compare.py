from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from jdrift.cli.output import JsonOption, print_json, print_table
from jdrift.errors import JdriftError


def compare(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Tables of counts.")],
    as_json: JsonOption = False,
) -> None:
    """Test whether a model does worse on each Java version than on Java 8."""
    try:
        from jdrift_eval.statistics.counts import read_counts
        from jdrift_eval.statistics.versions import compare_versions
    except ModuleNotFoundError as error:
        raise JdriftError(
            f'this needs {error.name}: run `pip install ".[study]"` in jdrift\'s folder'
        ) from error

    results = compare_versions([row for path in files for row in read_counts(path)])
    if as_json:
        print_json([asdict(result) for result in results])
        return
    print_table(
        ["model", "java", "scenario", "odds ratio", "p, adjusted"],
        (
            [
                result.model,
                str(result.java),
                result.scenario,
                "-" if result.odds_ratio is None else f"{result.odds_ratio:.2f}",
                "< 0.001" if result.p_adjusted < 0.001 else f"{result.p_adjusted:.3f}",
            ]
            for result in results
        ),
    )
