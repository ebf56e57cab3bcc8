from typing import Annotated

import typer

from jdrift.cli.loading import DeviceOption
from jdrift.heap import share_one_heap
from jdrift.inference.runtime import Device


def serve(
    stdio: Annotated[bool, typer.Option("--stdio", help="Accepted, since clients add it.")] = True,
    device: DeviceOption = Device.AUTO,
) -> None:
    """Run the language server on standard input and output."""
    from jdrift.lsp.server import serve_stdio

    share_one_heap()
    serve_stdio(device)
