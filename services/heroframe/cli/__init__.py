"""The `heroframe` command, one subcommand a file. Each imports its work only when it runs."""

import os
import signal
import sys
from typing import Any

import click

from heroframe.cli import (
    annotate,
    doctor,
    evaluate,
    fetch,
    frame,
    fuse,
    grade,
    health,
    jobs,
    pick,
    score,
    serve,
    terminal,
    train,
)
from heroframe.errors import HeroframeError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            super().invoke(ctx)
        except HeroframeError as error:
            terminal.complain(error)
            ctx.exit(1)
        except ModuleNotFoundError as error:
            if ctx.invoked_subcommand not in ("annotate", "train", "evaluate", "fuse", "grade"):
                raise
            terminal.complain(f"this needs {error.name}: install heroframe[train]")
            ctx.exit(1)
        ctx.exit(int(terminal.FAILED in ctx.meta))


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True, "max_content_width": 110},
)
@click.version_option(package_name="heroframe")
def cli() -> None:
    """A movie in, ranked thumbnails out."""
    import logging

    # A library's warnings are for the log of a server, and not for a person at a terminal.
    logging.captureWarnings(True)


for module in (pick, frame, score, serve, jobs, health, fetch, doctor, annotate, train, evaluate, fuse, grade):
    cli.add_command(module.command)
cli.add_command(pick.shots_command)


def main() -> None:
    # Work is spread over the cores task by task, so BLAS threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Leave through `finally` blocks, so that nothing half-written stays behind.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    cli(prog_name="heroframe")
