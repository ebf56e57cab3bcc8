"""The `jdrift` command. Training and evaluation are imported only by a command that runs."""

import io
import os
import sys

import typer

from jdrift.cli import (
    adapter,
    bench,
    compare,
    complete,
    corpus,
    dataset,
    detect,
    doctor,
    drift,
    host,
    model,
    monitor,
    serve,
    study,
    train,
    vocabulary,
)
from jdrift.errors import EXTRA_OF, JdriftError, needing_space, pip_install
from jdrift.monitor.swaps import counting_swaps
from jdrift.permissions import restrict_data_folder
from jdrift.storage import data_home
from jdrift.terminal import notice

app = typer.Typer(
    help="Local Java code completion that knows which Java a module is written in.",
    no_args_is_help=True,
    add_completion=False,
    # A pretty traceback prints local variables, which hold source text.
    pretty_exceptions_enable=False,
)
app.command()(serve.serve)
app.command()(complete.complete)
app.command()(detect.detect)
app.command()(doctor.doctor)
app.command()(corpus.corpus)
app.command()(dataset.dataset)
app.command()(bench.bench)
app.command()(compare.compare)
app.command()(study.study)
app.command()(vocabulary.vocabulary)
app.command()(drift.drift)
app.command()(monitor.monitor)
app.add_typer(model.app, name="model")
app.add_typer(adapter.app, name="adapter")
app.add_typer(host.app, name="host")
app.add_typer(train.app, name="train")


@app.callback()
def _before_any_command(context: typer.Context) -> None:
    if context.invoked_subcommand != "doctor":  # which changes nothing
        restrict_data_folder(data_home())
    if context.invoked_subcommand in ("adapter", "train"):
        context.with_resource(counting_swaps())


def main() -> None:
    # The working folder may be a stranger's project. No child may take a module or git from it.
    os.environ.update(PYTHONSAFEPATH="1", NoDefaultCurrentDirectoryInExePath="1")
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows, a pipe would get a code page
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    try:
        with needing_space("what this command writes"):
            app(prog_name="jdrift")
    except (JdriftError, OSError) as error:
        notice(str(error))
        sys.exit(1)
    except ModuleNotFoundError as error:  # an extra is not installed
        package = str(error.name).partition(".")[0]
        notice(f"this needs {package}: {pip_install(EXTRA_OF.get(package))}")
        sys.exit(1)
