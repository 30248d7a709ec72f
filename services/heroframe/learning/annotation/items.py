"""Chooses what of a movie is put to the vote."""

import os
from pathlib import Path

import numpy as np

from heroframe import pipeline
from heroframe.artwork.clip import encode_clip
from heroframe.artwork.encoding import encode
from heroframe.errors import invalid
from heroframe.learning.annotation.study import Entry, Item, Study
from heroframe.media import bars
from heroframe.media.reader import open_reader
from heroframe.media.source import FileSource
from heroframe.models import Models
from heroframe.options import pick_options
from heroframe.progress import Progress
from heroframe.results import faults_in
from heroframe.stages.plan import plan
from heroframe.times import span
from heroframe.v1.stages_pb2 import Bars

# The items span this many times their number in ranks: a house style may favour what the default does not.
_REACH = 2.5
_LONGEST_CLIP_SECONDS = 4
_SHOWN_SIDE = 1280


def name_in(study: Study, movie: Path) -> str:
    """It starts with a dot, so that a spreadsheet never takes it for a formula."""
    path = Path(os.path.relpath(movie.resolve(), study.folder.resolve())).as_posix()
    return path if path.startswith(".") else f"./{path}"


def enter(study: Study, movie: Path, count: int, models: Models, progress: Progress) -> None:
    source, shots = FileSource(movie), study.plan.shots
    options = pick_options(None, task="shots") if shots else pick_options(round(_REACH * count))
    planned = plan(source, options)
    planned.budget.reach_seconds = 0
    result = pipeline.run(source, planned, models, lambda name, file, numbered=False: name, progress)
    frames = [frame for frame in result.frames if not faults_in(frame)]
    if len(frames) < 2:
        raise invalid("it has fewer than two usable shots, so there is nothing to compare")
    spread = [frames[place] for place in np.unique(np.linspace(0, len(frames) - 1, count).round().astype(int))]
    (study.folder / "media").mkdir(exist_ok=True)
    items = []
    with open_reader(source, planned.track) as reader:
        for index, frame in enumerate(sorted(spread, key=lambda frame: frame.time_seconds)):
            box, time, name = frame.picture, frame.time_seconds, f"media/{len(study.plan.movies)}-{index}"
            cut_off = Bars(left=box.left, top=box.top, right=1 - box.right, bottom=1 - box.bottom)
            if shots:
                half = _LONGEST_CLIP_SECONDS / 2
                times = [max(frame.shot.start_seconds, time - half), min(frame.shot.end_seconds, time + half)]
                item, data = Item(media=f"{name}.mp4", times=times), encode_clip(reader, [(span(*times), cut_off)])[0]
            else:
                picture = bars.crop(reader.shown_at(time).picture(_SHOWN_SIDE), cut_off)
                item, data = Item(media=f"{name}.jpg", times=[time]), encode(picture, "jpeg", 90)
            (study.folder / item.media).write_bytes(data)
            items.append(item)
    study.add_movie(Entry(file=name_in(study, movie), items=items))
