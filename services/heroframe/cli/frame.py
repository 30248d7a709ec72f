"""`heroframe frame`."""

from typing import Any

import click

from heroframe.cli import flags, pick


@click.command("frame")
@click.argument("movie")
@click.option(
    "--at",
    "times",
    metavar="T",
    multiple=True,
    required=True,
    help="Seconds, HH:MM:SS or SMPTE timecode. May be repeated.",
)
@click.option("--box", metavar="LEFT,TOP,RIGHT,BOTTOM", help="Your own crop, in shares of the picture from 0 to 1.")
@flags.imaging
@pick.common
def command(movie: str, times: tuple[str, ...], box: str | None, **given: Any) -> None:
    """Render exactly the frame that is on screen at a time."""
    pins = [f"{time}@{box or ''}" for time in times]
    assert pick.command.callback
    pick.command.callback(movies=(movie,), count=None, task="pins", pin=pins, **given)
