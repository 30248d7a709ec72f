"""`heroframe pick`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from heroframe.cli import flags, terminal
from heroframe.errors import HeroframeError, Reason

if TYPE_CHECKING:
    from heroframe.runtime.device import DeviceChoice
    from heroframe.v1.result_pb2 import Result

# The next movie would fail in the same way.
_FATAL = (Reason.DEVICE_UNAVAILABLE, Reason.MODEL_UNAVAILABLE)


@click.command("pick")
@click.argument("movies", metavar="MOVIE...", nargs=-1, required=True)
@click.option(
    "-o", "--output", type=flags.PATH, metavar="DIR", default="thumbnails", help="Each movie gets a folder here."
)
@flags.picking
@flags.as_json
@flags.models
def command(
    movies: tuple[str, ...], output: Path, as_json: bool, device: "DeviceChoice", model: str | None, **choices: Any
) -> None:
    """Pick the best thumbnails of each movie."""
    from heroframe.local import load_models, pick_into
    from heroframe.media.source import FileSource
    from heroframe.options import pick_options

    options = pick_options(**choices)
    models = load_models(device, model)
    taken: list[str] = []
    for movie in movies:
        try:
            with terminal.progress_bar(Path(movie).name) as progress:
                result = pick_into(output, FileSource(Path(movie)), options, models, progress, taken)
        except HeroframeError as error:
            if error.reason in _FATAL:
                raise
            terminal.complain(error, movie)
        else:
            taken.append(result.folder)
            show(result, output, as_json)
    raise SystemExit(int(len(taken) < len(movies)))


def show(result: "Result", output: Path | None, as_json: bool) -> None:
    from heroframe.results import to_json

    for warning in result.warnings:
        terminal.complain(f"warning: {warning}", result.movie.name)
    if as_json:
        click.echo(to_json(result))
        return
    title = output / result.folder / "report.html" if output else result.movie.name
    click.echo(terminal.one_line(title))
    for frame in result.frames:
        click.echo(
            f"{frame.rank:4}  {frame.timecode}  {frame.score:.2f}  {frame.images[0].uri}  {', '.join(frame.reasons)}"
        )
