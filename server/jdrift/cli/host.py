import logging
import os
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from jdrift.addresses import is_loopback
from jdrift.cli.loading import NeededDevice, announced, stored_model
from jdrift.cli.output import JsonOption
from jdrift.errors import JdriftError
from jdrift.host.limits import Limits
from jdrift.host.tokens import Tokens
from jdrift.inference.onnx_model import load_model
from jdrift.inference.runtime import Device
from jdrift.logs import start_logging
from jdrift.models.manifest import TOKENIZER
from jdrift.terminal import notice, print_json, print_table, progress_line

app = typer.Typer(help="Run the model on one machine, for a team.", no_args_is_help=True)
token_app = typer.Typer(help="On the host: who may use it.", no_args_is_help=True)
app.add_typer(token_app, name="token")

_PemFile = Annotated[
    Path | None, typer.Option(exists=True, dir_okay=False, help="A PEM file, to serve HTTPS.")
]


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any that is free.")] = 8470,
    bind: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    certificate: _PemFile = None,
    key: _PemFile = None,
    batch: Annotated[
        int, typer.Option(min=1, max=256, help="The most editors in one step.")
    ] = Limits.batch,
    cache_mb: Annotated[
        int, typer.Option(min=1, help="For all the editors' caches.")
    ] = Limits.cache_megabytes,
    max_requests: Annotated[
        int, typer.Option(min=1, help="Editors that are served or wait. More are refused.")
    ] = Limits.requests,
    fp32: Annotated[bool, typer.Option("--fp32", help="The exact weights, and slower.")] = False,
    device: NeededDevice = Device.AUTO,
) -> None:
    """Serve the model in use, and its adapters, to many editors."""
    from jdrift.host import serving
    from jdrift.host.replica import Replica

    if bool(certificate) != bool(key):
        raise JdriftError("--certificate and --key go together")
    start_logging(logging.WARNING)
    with serving.bound(bind, port) as listener:
        with progress_line() as progress:
            stored = stored_model(progress)
        model = announced(load_model(stored, device, exact=fp32), device)
        tokenizer = (stored.folder / TOKENIZER).read_bytes()
        replica = Replica(model, tokenizer, Limits(batch, cache_mb, max_requests))
        address, port = listener.getsockname()[:2]
        if not (certificate or is_loopback(address)):
            notice("this is plain HTTP: put a proxy with TLS in front, or pass --certificate")
        if batch > 1 and not replica.batch:
            notice(f"this model's {model.precision} graphs take one editor at a time")
        if not Tokens().grants():
            notice("nobody has a token yet: run `jdrift host token add NAME`")
        name = f"[{address}]" if ":" in address else address
        url = f"{'https' if certificate else 'http'}://{name}:{port}"
        tls = (certificate, key) if certificate and key else None
        serving.serve(
            replica, listener, tls, lambda: notice(f"serving {model.manifest.name} at {url}")
        )


@app.command()
def use(
    url: Annotated[
        str | None, typer.Argument(help="Without one, the model runs here again.")
    ] = None,
) -> None:
    """On a laptop: complete through this host. The token is JDRIFT_TOKEN, or is asked for."""
    from jdrift.host.laptop.choice import checked_choice, checked_url, choice_path
    from jdrift.host.laptop.client import Client
    from jdrift.host.laptop.model import RemoteModel

    if url is None:
        choice_path().unlink(missing_ok=True)
        print("The model runs on this machine.")
        return
    checked_url(url)
    token = os.environ.get("JDRIFT_TOKEN") or typer.prompt("Token", hide_input=True, err=True)
    choice = checked_choice(url, token)
    model = RemoteModel(Client(choice))
    choice.write(choice_path())
    print(f"{model.manifest.name} serves from {choice.url}, which gets the code that you edit.")


@token_app.command()
def add(name: str) -> None:
    """Print a new token. Only its hash is kept, so it cannot be shown again."""
    print(Tokens().add(name))


@token_app.command(name="list")
def list_tokens(as_json: JsonOption = False) -> None:
    """Show who has a token."""
    rows = [
        {"name": one.name, "created": f"{datetime.fromtimestamp(one.created, UTC):%Y-%m-%d}"}
        for one in Tokens().grants()
    ]
    if as_json:
        print_json(rows)
    elif rows:
        print_table(list(rows[0]), (list(row.values()) for row in rows))
    else:
        notice("nobody has a token: run `jdrift host token add NAME`")


@token_app.command()
def revoke(name: str) -> None:
    """Refuse this token from the next request on."""
    Tokens().revoke(name)
    print(f"Revoked the token of {name}.")
