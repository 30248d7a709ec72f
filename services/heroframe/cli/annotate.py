"""`heroframe annotate`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from heroframe.cli import flags, learning, terminal
from heroframe.errors import HeroframeError, Reason, invalid

if TYPE_CHECKING:
    import socket

    from heroframe.learning.annotation.study import Study
    from heroframe.runtime.device import DeviceChoice


@click.command("annotate")
@click.argument("movies", metavar="MOVIE...", type=flags.PATH, nargs=-1)
@click.option(
    "-o",
    "--output",
    type=flags.PATH,
    metavar="DIR",
    default="annotation",
    help="The study's folder. One that is there goes on.",
)
@click.option("--shots", is_flag=True, help="Compare clips, and not frames.")
@click.option("-n", "--count", type=click.IntRange(2, 64), default=16, help="Items from each movie.")
@click.option("--rounds", type=click.IntRange(1, 20), default=5, help="For a new study.")
@click.option("--voters", type=click.IntRange(1, 20), default=1, help="How many each pair needs, in a new study.")
@click.option("--host", default="127.0.0.1", help="0.0.0.0 lets other machines vote.")
@click.option("--port", type=click.IntRange(0, 65535), default=8765)
@flags.models
def command(
    movies: tuple[Path, ...],
    output: Path,
    shots: bool,
    count: int,
    rounds: int,
    voters: int,
    host: str,
    port: int,
    device: "DeviceChoice",
    model: str | None,
) -> None:
    """Serve a page where people choose between pairs, and turn their votes into a labels.csv."""
    from filelock import FileLock, Timeout

    from heroframe.api.server import cannot_listen, listen
    from heroframe.finding import movies_in
    from heroframe.learning.annotation.items import enter, name_in
    from heroframe.learning.annotation.study import LABELS, PLAN, Plan, Study
    from heroframe.local import load_models

    if not (output / PLAN).exists() and (not movies or (output / LABELS).exists()):
        raise invalid(
            f"{output} holds other labels; give another -o" if movies else f"{output} holds no study; name a MOVIE"
        )
    try:  # Before the movies, which take a while.
        listener = click.get_current_context().with_resource(listen(host, port))
    except OSError as error:
        raise cannot_listen(host, port) from error
    with learning.writing(output / PLAN):
        try:
            click.get_current_context().with_resource(FileLock(output / ".lock").acquire(blocking=False))
        except Timeout:
            raise HeroframeError(Reason.WRONG_STATE, f"another `heroframe annotate` is serving {output}") from None
        study = Study(output, Plan(shots=shots, rounds=rounds, voters=voters))
        if movies and shots != study.plan.shots:
            raise invalid(f"{output} compares {'clips' if study.plan.shots else 'frames'}; give another -o")
        for given in movies:
            with terminal.complaining(given):
                for movie in (
                    movie
                    for movie in movies_in(given)
                    if not movie.resolve().is_relative_to(output.resolve() / "media")
                ):
                    if name_in(study, movie) not in {entry.file for entry in study.plan.movies}:
                        with terminal.complaining(movie), terminal.progress_bar(movie.name) as progress:
                            enter(study, movie, count, load_models(device, model), progress)
    if not study.plan.movies:
        raise SystemExit(1)
    _serve(study, host, listener)
    _sum_up(study)


def _serve(study: "Study", host: str, listener: "socket.socket") -> None:
    from socket import gethostname

    from aiohttp import web

    from heroframe.api.server import address
    from heroframe.learning.annotation.server import application

    where = address(gethostname() if host in ("0.0.0.0", "::") else host, listener.getsockname()[1])
    terminal.say("Give each voter this address. Every vote is saved at once; Ctrl-C stops.")
    url = f"http://{where}/{study.plan.secret}/"
    web.run_app(application(study), sock=listener, print=lambda _: click.echo(url), shutdown_timeout=1)


def _sum_up(study: "Study") -> None:
    from heroframe.learning.annotation.study import LABELS

    with learning.writing(study.folder / LABELS):
        summary = study.write_results()
    terminal.say(f"votes: {summary['votes']}; voters: {summary['voters']}; the study is {study.progress():.0%} done")
    if found := summary["agreement"]:
        terminal.say(
            "agreement {percent_agreement}%, Randolph's kappa {randolph_kappa}, on {pairs} pairs".format(**found)
        )
    labelled = summary["labelled_movies"]
    terminal.say(
        f"wrote {study.folder / LABELS}" if labelled else "no movie has had a whole round, so there are no labels yet"
    )
