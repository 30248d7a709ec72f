"""`heroframe fuse`."""

from pathlib import Path

import click

from heroframe.cli import flags, learning


@click.command("fuse")
@click.argument("runs", metavar="RUN...", type=flags.PATH, nargs=-1, required=True)
@click.option("--truth", type=flags.PATH, metavar="FILE", required=True, help="MediaEval annotations or TREC qrels.")
@click.option(
    "-o",
    "--output",
    type=flags.PATH,
    default="fusion",
    help="A folder, or the fused run's file; .trec gives TREC's form.",
)
@click.option(
    "--protocol", type=click.Choice(["movie", "rskf50", "rskf75"]), default="movie", help="How items are held out."
)
@click.option("--fuser", "fusers", metavar="NAME", multiple=True, help="Compare only these.  [default: all]")
@flags.as_json
def command(
    runs: tuple[Path, ...], truth: Path, output: Path, protocol: str, fusers: tuple[str, ...], as_json: bool
) -> None:
    """Compare the fusers on existing runs, and write the best one's run."""
    from heroframe.learning.evaluation import fuse_runs
    from heroframe.learning.fusers import FUSERS

    if not set(fusers) <= FUSERS.keys():
        raise click.BadParameter(f"use {', '.join(FUSERS)}", param_hint="--fuser")
    learning.save_and_show(fuse_runs(runs, truth, fusers or list(FUSERS), protocol), output, as_json, [*runs, truth])
