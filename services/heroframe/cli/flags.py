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
imaging = together(
    click.option("--crop", metavar="SHAPES", multiple=True, help="Such as 16:9,2:3,1280x720,full: an image in each."),
    click.option("--preset", type=click.Choice(["storefront"]), help="1920x1080, 1600x1200, 1200x1600 and 2000x3000."),
    click.option("--format", metavar="KIND", default="jpeg", help="jpeg, webp, avif or png."),
    click.option("--quality", type=int, help="From 1 to 100.  [default: 92 for jpeg, 85 for webp, 65 for avif]"),
    click.option("--max-bytes", type=int, help="No image is larger."),
)
artwork = together(
    imaging,
    click.option("--trickplay", metavar="FORMATS", multiple=True, help="Scrub-bar tiles, as any of vtt,hls,dash,bif."),
    click.option("--tile-seconds", metavar="S", help="From tile to tile.  [default: 1 to 10, by the movie's length]"),
    click.option("--tile-size", type=int, help="A tile's long side.  [default: 320]"),
    click.option("--preview", metavar="S", help="A silent hover clip of this length, such as 6s."),
    click.option("--pin", metavar="T[@BOX]", multiple=True, help="Put this frame first. BOX is LEFT,TOP,RIGHT,BOTTOM."),
    click.option("--reject", metavar="T", multiple=True, help="Drop the pick whose shot holds this time."),
)
picking = together(
    click.option("-n", "--count", type=int, help="How many to give.  [default: ten frames, or all shots]"),
    click.option(
        "--effort",
        type=click.Choice(["fast", "balanced", "thorough"]),
        default="balanced",
        help="How much to look at. balanced sees every shot of 2 s or more, and thorough of 1 s or more. "
        "fast may skip shots, and is meant for back-fills.",
    ),
    click.option("--start", metavar="T", help="Pick from here on: seconds, HH:MM:SS or a percentage."),
    click.option("--end", metavar="T", help="Pick before this. A film of over 40 minutes ends at 80% by default."),
    click.option("--skip", metavar="A-B", multiple=True, help="Leave a range out. May be repeated."),
    click.option("--explain", is_flag=True, help="Add a heat map of what drove each of the first ten. Slow."),
    click.option("--prompt", metavar="TEXT", help="What to look for: a phrase, a title or a synopsis."),
    click.option("--avoid", metavar="TEXT", help="What to steer away from."),
    click.option("--allow", metavar="FLAGS", multiple=True, help="Let in frames flagged as nudity or gore."),
    artwork,
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, one line each, and nothing else on stdout.")
