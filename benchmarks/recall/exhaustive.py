"""The reference: the full scorer on a frame every half second, under the same rules of choice."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from benchmarks.masters import cache_path
from heroframe.arrays import unpack
from heroframe.fusion import steering
from heroframe.local import load_models
from heroframe.media.source import FileSource
from heroframe.options import pick_options
from heroframe.parallel import in_parallel
from heroframe.runtime.tuning import Tuning
from heroframe.stages.extract import extract
from heroframe.stages.fuse import fuse
from heroframe.stages.grouping import Grouping, Screened
from heroframe.stages.plan import plan
from heroframe.stages.prime import prime
from heroframe.stages.score import score
from heroframe.stages.shortlist import shortlist
from heroframe.stages.survey import survey
from heroframe.times import contains, span
from heroframe.v1.result_pb2 import Result, TimeRange
from heroframe.v1.stages_pb2 import Candidates, Plan, Shot, ShotGroup

_TOP = 5
# A sample is the first decoded frame after this long, which comes to half a second.
_SPACING_SECONDS = 0.45
_GROUP_SHOTS = 40


def best_shots(movie: Path, prompt: str | None = None, end: float | None = None) -> list[TimeRange]:
    """The shots of the reference's top five."""
    source, models = FileSource(movie), load_models("cpu")
    planned, scored = (
        prime(source, plan(source, pick_options(10, prompt=prompt, end=end)), models),
        scored_frames(movie),
    )
    frames = [one for one in scored.candidates if contains(planned.window, one.time_seconds)]
    if prompt:
        tuning, closenesses = (
            models.bundle.tuning,
            [steering.closeness(unpack(f.features)["siglip"], planned) for f in frames],
        )
        scored.look.closeness.extend(steering.usual(closenesses, tuning))
        scored.look.least_match = steering.least_match(frames[-1].shot_number, tuning)
    choices = fuse(planned, Candidates(candidates=frames, look=scored.look), models).choices
    return [choice.extent.range for choice in choices[:_TOP]]


def recall(result: Result, wanted: list[TimeRange], loop_seconds: float = float("inf")) -> tuple[int, int]:
    """How many of these shots hold a pick, and of how many. `loop_seconds` is for a movie that repeats itself."""
    times = [(frame.time_seconds + 1e-3) % loop_seconds for frame in result.frames]
    return sum(any(contains(shot, time) for time in times) for shot in wanted), len(wanted)


def scored_frames(movie: Path) -> Candidates:
    """They are kept between runs, for each bundle."""
    source, models = FileSource(movie), load_models("cpu")
    planned = plan(source, pick_options(10))
    planned.budget.gap_seconds, planned.budget.spacing_seconds = 0, _SPACING_SECONDS
    name = hashlib.sha256(f"{movie.resolve()} {models.bundle.version}".encode()).hexdigest()[:16]
    if not (path := cache_path(f"exhaustive-{name}")).exists():
        surveys = list(in_parallel(lambda index: survey(source, planned, index, models), range(len(planned.chunks))))
        every = shortlist(planned, surveys, models.bundle.tuning)
        shots = list(_every_sample(planned, surveys, models.bundle.tuning))
        del every.groups[:]
        every.groups.extend(ShotGroup(shots=shots[n : n + _GROUP_SHOTS]) for n in range(0, len(shots), _GROUP_SHOTS))
        groups = in_parallel(lambda index: extract(source, planned, every, index, models), range(len(every.groups)))
        path.write_bytes(score(every, list(groups), models).SerializeToString())
    return Candidates.FromString(path.read_bytes())


def _every_sample(planned: Plan, surveys: list, tuning: Tuning) -> Iterator[Shot]:
    screened = [Screened(sample, unpack(sample.features)) for one in surveys for sample in one.samples]
    grouping = Grouping(planned, surveys, screened, tuning)
    for index, one in enumerate(screened):
        yield Shot(
            extent=grouping.extent(index),
            time_seconds=one.time,
            search=span(one.time, one.time + 1e-3),
            allowed=span(one.time, one.time + 1e-3),
            number=grouping.numbers[index],
            fading=one.sample.fading,
            settled=True,
        )
