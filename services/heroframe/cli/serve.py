"""`heroframe serve`."""

import os
from pathlib import Path

import click

from heroframe.cli import flags


@click.command("serve")
@click.argument("role", type=click.Choice(["gateway", "extractor", "scorer", "fuser"]), required=False)
@click.option("--port", type=int, help="The gRPC port.  [default: 50051]")
@click.option("--data-dir", type=flags.PATH, metavar="DIR", help="Where jobs and their files are kept.")
def command(role: str | None, port: int | None, data_dir: Path | None) -> None:
    """Run the whole platform on this machine, or one role of it. Settings come from HEROFRAME_*."""
    # Children are started by exec, so gRPC need not prepare for a fork.
    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
    import asyncio

    from heroframe.jobs.logs import log_as_json
    from heroframe.jobs.settings import read_settings

    settings = read_settings(port=port, data_dir=data_dir)
    log_as_json()
    if role is None:
        from heroframe.serving.one_machine import serve_all

        asyncio.run(serve_all(settings))
    elif role == "gateway":
        from heroframe.serving.gateway import serve_gateway

        asyncio.run(serve_gateway(settings))
    else:
        from heroframe.serving.stage import serve_stage

        asyncio.run(serve_stage(role, settings))
