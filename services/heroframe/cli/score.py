"""`heroframe score`."""

import csv
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from heroframe.cli import flags, terminal
from heroframe.errors import HeroframeError, Reason

if TYPE_CHECKING:
    from heroframe.runtime.device import DeviceChoice


@click.command("score")
@click.argument("inputs", metavar="IMAGE_OR_FOLDER...", type=flags.PATH, nargs=-1, required=True)
@flags.models
def command(inputs: tuple[Path, ...], device: "DeviceChoice", model: str | None) -> None:
    """Rank still images, best first, as CSV."""
    from heroframe.local import StillScore, load_models, score_file
    from heroframe.media.source import files_under, printable
    from heroframe.media.stills import SUFFIXES
    from heroframe.parallel import in_parallel

    models = load_models(device, model)
    paths = list(dict.fromkeys(path for given in inputs for path in files_under(given, SUFFIXES) or [given]))

    def attempt(path: Path) -> StillScore | HeroframeError:
        try:
            if path.is_dir():
                raise HeroframeError(Reason.SOURCE_NOT_FOUND, "the folder holds no images")
            return score_file(path, models)
        except HeroframeError as error:
            if error.reason in (Reason.MODEL_UNAVAILABLE, Reason.INVALID_OPTION):
                raise
            return error

    stills = []
    with terminal.progress_bar("scoring") as progress:
        for done, (path, outcome) in enumerate(zip(paths, in_parallel(attempt, paths), strict=True), 1):
            progress("stills", done / len(paths))
            if isinstance(outcome, HeroframeError):
                terminal.complain(outcome, path)
            else:
                stills.append(outcome)
    table = csv.writer(sys.stdout, lineterminator="\n")
    if stills:
        table.writerow(["file", "score", *stills[0].system_scores])
    for still in sorted(stills, key=lambda still: -still.score):
        name = terminal.as_cell(printable(str(still.file)))
        table.writerow([name, *(f"{value:.4f}" for value in (still.score, *still.system_scores.values()))])
    raise SystemExit(int(len(stills) < len(paths)))
