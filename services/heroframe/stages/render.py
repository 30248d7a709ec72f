"""Render: decode each pick at full size, find its shot's cuts, and make its files. It runs no model."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import groupby, takewhile
from tempfile import SpooledTemporaryFile
from typing import IO

from heroframe.artwork.framing import WHOLE, Subject, sides_of
from heroframe.artwork.images import file_name, make_image
from heroframe.artwork.shapes import shapes_of
from heroframe.artwork.sink import Sink
from heroframe.media import bars
from heroframe.media.bounds import find_bounds
from heroframe.media.reader import EPSILON, ROUNDING_SECONDS, keyframe_before, open_reader
from heroframe.media.source import Source
from heroframe.media.timecodes import time_named, timecode_at
from heroframe.parallel import in_parallel
from heroframe.results import faults_in
from heroframe.stages.preview import preview
from heroframe.stages.score import too_damaged
from heroframe.stages.tiles import trickplay
from heroframe.stages.warnings import warnings
from heroframe.times import contains
from heroframe.v1.result_pb2 import TASK_FRAMES, TASK_SHOTS, Frame, Result, TimeRange
from heroframe.v1.stages_pb2 import Choice, Plan, Ranking, Shortlist, Tile

FORMAT_VERSION = 1
_SHOTS_AT_ONCE = 128
_BYTES_IN_MEMORY = 2 << 20
_NEAR_SECONDS = 5


@dataclass(frozen=True)
class _Rendered:
    frame: Frame
    # Its images, one after another. They wait here, since a file is named for a rank that is not yet known.
    files: IO[bytes]


def render(
    source: Source, plan: Plan, shortlist: Shortlist, ranking: Ranking, sink: Sink, tiles: Iterable[Tile]
) -> Result:
    movie, frames = plan.track.movie, []
    rejects = [time_named(movie, text, "a rejected time") + ROUNDING_SECONDS for text in plan.artwork.rejects]
    rejected: list[TimeRange] = []
    with ExitStack() as waiting:
        chosen = (_all_shots if plan.task == TASK_SHOTS else _picks)(source, plan, ranking, rejects, rejected, waiting)
        for rank, pick in enumerate(chosen, 1):
            pick.frame.rank = rank
            with pick.files as files:
                files.seek(0)
                for image in pick.frame.images:
                    image.uri = sink(
                        file_name(rank, image.shape, plan.artwork), io.BytesIO(files.read(image.size_bytes))
                    )
            frames.append(pick.frame)
    if not frames and ranking.choices and not rejects:
        raise too_damaged()
    result = Result(
        format_version=FORMAT_VERSION,
        movie=movie,
        task=plan.task or TASK_FRAMES,
        frames=frames,
        window=plan.window,
        skipped=plan.skipped,
        model_version=ranking.model_version,
        device=ranking.device,
        precision=ranking.precision,
        timeline=shortlist.timeline,
        unsampled=shortlist.unsampled,
        trickplay=trickplay(source, plan, tiles, sink) if plan.artwork.trickplay else (),
        preview=preview(source, plan, _for_preview(ranking, frames, rejects), sink)
        if plan.artwork.preview_seconds
        else None,
    )
    idle = [
        text
        for text, time in zip(plan.artwork.rejects, rejects, strict=True)
        if not any(contains(shot, time) for shot in rejected)
    ]
    result.warnings.extend(warnings(plan, shortlist, ranking, result, idle))
    return result


def _picks(
    source: Source, plan: Plan, ranking: Ranking, rejects: list[float], rejected: list[TimeRange], stack: ExitStack
) -> list[_Rendered]:
    """In order of choice, and the shots that were turned away go to `rejected`.

    A batch is no larger than what could be picked from it, so none is rendered in vain.
    """
    picks: list[_Rendered] = []
    pins = sum(choice.frame.pinned for choice in ranking.choices)
    count = max(plan.count, pins)
    for most, tier in groupby(ranking.choices, lambda choice: choice.most_picks):
        picked = {pick.frame.time_seconds for pick in picks}
        waiting = [choice for choice in tier if choice.frame.time_seconds not in picked]
        while waiting and (short := min(count, pins + (most or count)) - len(picks)) > 0:
            batch, waiting = waiting[:short], waiting[short:]
            for pick in _render_all(source, plan, batch, stack):
                if _is_wanted(pick.frame, rejects, [other.frame for other in picks]):
                    picks.append(pick)
                else:
                    rejected.append(pick.frame.shot)
    return picks


def _all_shots(
    source: Source, plan: Plan, ranking: Ranking, rejects: list[float], rejected: list[TimeRange], stack: ExitStack
) -> Iterator[_Rendered]:
    named = [*rejects, *(choice.frame.time_seconds for choice in ranking.choices if choice.frame.pinned)]
    choices, most = list[Choice](), max(plan.count, len(plan.artwork.pins)) if plan.count else len(ranking.choices)
    for choice in takewhile(lambda _: len(choices) < most, ranking.choices):
        if choice.frame.pinned or not any(contains(choice.extent.range, time) for time in named):
            choices.append(choice)
        else:
            rejected.append(choice.extent.range)
    for start in range(0, len(choices), _SHOTS_AT_ONCE):
        yield from _render_all(source, plan, choices[start : start + _SHOTS_AT_ONCE], stack)


def _is_wanted(frame: Frame, rejects: list[float], earlier: list[Frame]) -> bool:
    ruled_out = [*rejects, *(other.time_seconds for other in earlier)]
    return frame.pinned or not (
        any(contains(frame.shot, time) for time in ruled_out)
        or any(contains(other.shot, frame.time_seconds) for other in earlier)
    )


def _render_all(source: Source, plan: Plan, choices: Sequence[Choice], stack: ExitStack) -> list[_Rendered]:
    """In the order given. Picks that decode from one keyframe share a reader."""

    def render_run(run: list[int]) -> dict[int, _Rendered]:
        rendered = {}
        with open_reader(source, plan.track) as reader:
            for index, choice in ((index, choices[index]) for index in run):
                frame = Frame(timecode=timecode_at(plan.track.movie, choice.frame.time_seconds))
                frame.MergeFrom(choice.frame)
                decoded = next(reader.frames(frame.time_seconds, frame.time_seconds + 3 * EPSILON), None)
                if decoded is None:  # Damage that coarser decoding stepped over; the next choice stands in.
                    continue
                picture, subject = bars.crop(decoded.full(), choice.bars), Subject.of(choice)
                frame.shot.CopyFrom(find_bounds(reader, decoded, choice.extent))
                rendered[index] = _Rendered(frame, stack.enter_context(SpooledTemporaryFile(_BYTES_IN_MEMORY)))  # noqa: SIM115
                for shape in shapes_of(plan.artwork):
                    within = sides_of(choice.box) if choice.HasField("box") else WHOLE
                    image, data = make_image(picture, subject, shape, within, plan.artwork)
                    frame.images.append(image)
                    rendered[index].files.write(data)
        return rendered

    in_time = sorted(range(len(choices)), key=lambda index: choices[index].frame.time_seconds)
    runs = [
        list(run) for _, run in groupby(in_time, lambda i: keyframe_before(plan.track, choices[i].frame.time_seconds))
    ]
    done = {index: pick for run in in_parallel(render_run, runs) for index, pick in run.items()}
    return [done[index] for index in sorted(done)]


def _for_preview(ranking: Ranking, frames: Sequence[Frame], rejects: list[float]) -> list[Choice]:
    """The picks, then the runners-up. Their shots are less well known, so they keep clear of a rejected time."""
    by_time = {choice.frame.time_seconds: choice for choice in reversed(ranking.choices)}
    taken = [*rejects, *(frame.time_seconds for frame in frames)]
    others = [
        choice
        for choice in {choice.frame.time_seconds: choice for choice in ranking.choices}.values()
        if not any(contains(choice.extent.range, time) for time in taken)
        and not any(contains(frame.shot, choice.frame.time_seconds) for frame in frames)
        and all(abs(choice.frame.time_seconds - time) > _NEAR_SECONDS for time in rejects)
    ]
    chosen = [*(by_time[frame.time_seconds] for frame in frames), *others]
    return [choice for choice in chosen if choice.frame.pinned or not faults_in(choice.frame)]
