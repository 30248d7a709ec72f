"""Picking and scoring in this process: what `import heroframe` offers."""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Unpack

from heroframe import pipeline
from heroframe.arrays import Picture
from heroframe.artwork.folder import new_folder
from heroframe.finding import open_source
from heroframe.media.source import AnyPath, FileSource
from heroframe.media.stills import read_still
from heroframe.models import LocalModels, Models, Opinions, features_used
from heroframe.options import Choices, pick_options
from heroframe.parallel import in_parallel
from heroframe.progress import Progress, unwatched
from heroframe.runtime.backbones import Backbones
from heroframe.runtime.bundle import DEFAULT_BUNDLE, Bundle
from heroframe.runtime.device import DeviceChoice, choose_device
from heroframe.stages.plan import plan
from heroframe.times import Time
from heroframe.v1.result_pb2 import PickOptions, Result
from heroframe.v1.stages_pb2 import Look

_backbones = cache(Backbones)


def pick(
    movie: AnyPath,
    count: int | None = 10,
    *,
    output: AnyPath = "thumbnails",
    device: DeviceChoice = "auto",
    model: AnyPath | None = None,
    progress: Progress = unwatched,
    **choices: Unpack[Choices],
) -> Result:
    """Pick a movie's best frames and write them to `output / result.folder`.

    `movie` is a file, an HLS or DASH manifest or its folder, or a URL.
    `choices` are the options of `heroframe pick`. Bad input raises `HeroframeError`.
    """
    options = pick_options(count, **choices)
    return pick_into(Path(output), movie, options, load_models(device, model), progress)


def shots(
    movie: AnyPath,
    count: int | None = None,
    *,
    output: AnyPath = "thumbnails",
    device: DeviceChoice = "auto",
    model: AnyPath | None = None,
    **choices: Unpack[Choices],
) -> Result:
    """Rank a movie's shots, all of them or the best `count`, each with its middle frame."""
    choices["task"] = "shots"
    return pick(movie, count, output=output, device=device, model=model, **choices)


def frame(
    movie: AnyPath,
    at: Time,
    box: Sequence[float] = (),
    *,
    output: AnyPath = "thumbnails",
    device: DeviceChoice = "auto",
    model: AnyPath | None = None,
    **choices: Unpack[Choices],
) -> Result:
    """Render the frame on screen `at` a time or timecode. `box` is an editor's own crop: left, top, right, bottom."""
    choices["task"], choices["pin"] = "pins", [(at, box)]
    return pick(movie, None, output=output, device=device, model=model, **choices)


def pick_into(
    output: Path,
    movie: AnyPath,
    options: PickOptions,
    models: Models,
    progress: Progress,
    taken: Collection[str] = (),
) -> Result:
    with open_source(movie) as source:
        planned = plan(source, options)
        with new_folder(output) as folder:
            result = pipeline.run(source, planned, models, folder.write, progress)
            folder.publish(result, taken)
    return result


@dataclass(frozen=True)
class StillScore:
    file: Path
    score: float
    system_scores: Opinions


def score(
    images: Iterable[AnyPath], *, device: DeviceChoice = "auto", model: AnyPath | None = None
) -> list[StillScore]:
    """Rank still images, best first. A still's score depends on that still alone."""
    models = load_models(device, model)
    paths = [Path(images)] if isinstance(images, str | os.PathLike) else map(Path, images)
    return sorted(in_parallel(lambda path: score_file(path, models), paths), key=lambda still: -still.score)


def score_file(path: Path, models: Models) -> StillScore:
    with FileSource(path).open() as file:
        return StillScore(path, *score_picture(read_still(file), models))


def score_picture(picture: Picture, models: Models) -> tuple[float, Opinions]:
    opinions = models.score(models.describe([picture], features_used(models.bundle)), Look())
    return models.fuse(opinions)[0], opinions[0]


def load_models(device: DeviceChoice = "auto", model: AnyPath | None = None) -> LocalModels:
    chosen = choose_device(device)
    return LocalModels(Bundle.load(Path(model) if model else DEFAULT_BUNDLE), chosen, _backbones(chosen))
