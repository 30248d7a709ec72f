"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])
PATH = click.Path(path_type=Path, readable=False)
SERVER_HELP = "For TLS, write tls://HOST:PORT."


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


device = click.option(
    "--device", type=click.Choice(["auto", "cpu", "cuda"]), default="auto", help="Where the networks run."
)
models = together(
    device,
    click.option("--model", metavar="DIR", help="A bundle to use in place of the default."),
)
picking = together(
    click.option("-n", "--count", type=int, help="How many to give.  [default: ten frames, or all shots]"),
    click.option(
        "--effort", type=click.Choice(["fast", "balanced", "thorough"]), default="balanced", help="How much to look at."
    ),
    click.option("--start", metavar="T", help="Pick from here on: seconds, HH:MM:SS or a percentage."),
    click.option("--end", metavar="T", help="Pick before this. A film of over 40 minutes ends at 80% by default."),
    click.option("--skip", metavar="A-B", multiple=True, help="Leave a range out. May be repeated."),
    click.option("--explain", is_flag=True, help="Add a heat map of what drove each of the first ten. Slow."),
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, one line each, and nothing else on stdout.")
