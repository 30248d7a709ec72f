"""`heroframe pick`, and `heroframe shots`, which differs only in what it ranks."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from heroframe.cli import flags, terminal
from heroframe.errors import HeroframeError, Reason
from heroframe.progress import Progress

if TYPE_CHECKING:
    from heroframe.runtime.device import DeviceChoice
    from heroframe.v1.result_pb2 import Result

# Picks from one movie, into a folder whose name is not among those given.
Picker = Callable[[str, Progress, list[str]], "Result"]

common = flags.together(
    click.option(
        "-o", "--output", type=flags.PATH, metavar="DIR", default="thumbnails", help="Each movie gets a folder here."
    ),
    flags.as_json,
    flags.models,
    click.option(
        "--server",
        metavar="HOST:PORT",
        help=f"Work on a platform; --model then names an installed bundle. {flags.SERVER_HELP}",
    ),
)


@click.command("pick")
@click.argument("movies", metavar="MOVIE...", nargs=-1, required=True)
@flags.picking
@common
def command(
    movies: tuple[str, ...],
    output: Path,
    as_json: bool,
    device: "DeviceChoice",
    model: str | None,
    server: str | None,
    **choices: Any,
) -> None:
    """Pick the best thumbnails of each movie: a file, a URL, an HLS or DASH manifest, or a folder of movies."""
    from heroframe.finding import movies_in
    from heroframe.media.source import shown

    if server and device != "auto":
        raise click.UsageError("with --server, the platform's operator chooses the device")
    pick = _remote(server, model or "", output, choices) if server else _local(device, model, output, choices)
    taken: list[str] = []

    def pick_one(movie: str) -> None:
        result = _guarded(pick, movie, Path(shown(movie)).name, taken)
        taken.append(result.folder)
        show(result, output, as_json)

    terminal.for_each(
        movies,
        lambda given: terminal.for_each([given] if "://" in given else map(str, movies_in(Path(given))), pick_one),
    )


def _guarded(pick: Picker, movie: str, title: str, taken: list[str]) -> "Result":
    """A fault of ours on one movie must not stop the others."""
    try:
        with terminal.progress_bar(title) as progress:
            return pick(movie, progress, taken)
    except HeroframeError:
        raise
    except Exception as error:
        raise HeroframeError(Reason.INTERNAL, f"unexpected {type(error).__name__}: {error}") from error


shots_command = click.Command(
    "shots",
    params=command.params,
    callback=lambda **given: command.callback and command.callback(task="shots", **given),
    help="Rank each movie's shots, and give their middle frames.",
)


def _local(device: "DeviceChoice", model: str | None, output: Path, choices: dict[str, Any]) -> Picker:
    from heroframe.local import load_models, pick_into
    from heroframe.options import pick_options

    options, models = pick_options(**choices), load_models(device, model)
    return lambda movie, progress, taken: pick_into(output, movie, options, models, progress, taken)


def _remote(server: str, bundle: str, output: Path, choices: dict[str, Any]) -> Picker:
    from heroframe.api.client import Client

    client = click.get_current_context().with_resource(Client(server))

    def pick(movie: str, progress: Progress, taken: list[str]) -> "Result":
        if "://" in movie:
            job = client.submit(movie, bundle=bundle, **choices)
        else:
            job = client.upload(movie, progress, bundle=bundle, **choices)
        try:
            client.wait(job.id, progress)
        except (KeyboardInterrupt, SystemExit):
            with suppress(HeroframeError), Client(server, patience_seconds=0) as hasty:
                hasty.cancel(job.id)
            raise
        return client.download(job.id, output, taken)

    return pick


def show(result: "Result", output: Path | None, as_json: bool) -> None:
    from heroframe.results import to_json

    for warning in result.warnings:
        terminal.complain(f"warning: {warning}", result.movie.name)
    if as_json:
        click.echo(to_json(result))
        return
    click.echo(terminal.one_line(output / result.folder / "report.html" if output else result.movie.name))
    for frame in result.frames:
        files, words = " ".join(image.uri for image in frame.images), ", ".join([*frame.reasons, *frame.flags])
        click.echo(
            f"{frame.rank:4}  {frame.timecode}  {frame.time_seconds:9.3f} s  {frame.score:.2f}  {files}  {words}"
        )
    if others := [uri for uri in (*(tiles.uri for tiles in result.trickplay), result.preview.uri) if uri]:
        click.echo(f"      {' '.join(others)}")
