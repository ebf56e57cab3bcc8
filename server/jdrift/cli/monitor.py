import shutil
from contextlib import suppress
from typing import Annotated

import typer

from jdrift.monitor.pool import Pool
from jdrift.monitor.store import every_store, monitor_folder
from jdrift.terminal import notice


def monitor(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any that is free.")] = 9464,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    erase: Annotated[
        bool, typer.Option("--erase", help="Delete all that has been recorded, and stop.")
    ] = False,
    repair: Annotated[
        bool, typer.Option("--repair", help="Delete only the damaged records, and stop.")
    ] = False,
) -> None:
    """Serve a dashboard, and /metrics for Prometheus."""
    if erase:
        with suppress(FileNotFoundError):
            shutil.rmtree(monitor_folder())
        print("Erased all events, scores and replays.")
        return
    if repair:
        count = sum(store.delete_damaged() for store in every_store())
        print(f"Deleted {count:,} damaged {'record' if count == 1 else 'records'}.")
        return

    from jdrift.monitor import web

    with web.listen(host, port) as listener, suppress(KeyboardInterrupt):
        if not web.is_private(listener):
            notice("anyone who can reach this address can see your figures and folder names")
        port = listener.getsockname()[1]
        name = f"[{host}]" if ":" in host else host
        notice(f"the dashboard is at http://{name}:{port}/, and metrics at /metrics")
        web.serve(Pool(), listener)
