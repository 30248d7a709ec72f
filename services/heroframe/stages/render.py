"""Render: decode each pick at full size, find its shot's cuts, and make its files. It runs no model."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

from heroframe.artwork.encoding import encode_jpeg
from heroframe.media import bars
from heroframe.media.bounds import find_bounds
from heroframe.media.reader import EPSILON, keyframe_before, open_reader
from heroframe.media.source import Source
from heroframe.media.timecodes import timecode_at
from heroframe.parallel import in_parallel
from heroframe.stages.score import too_damaged
from heroframe.times import clock, contains
from heroframe.v1.result_pb2 import TASK_SHOTS, Frame, Image, Result
from heroframe.v1.stages_pb2 import Choice, Plan, Ranking, Shortlist

FORMAT_VERSION = 1
_SHOTS_IN_MEMORY = 128
# Stores a file under a suggested name, and returns the URI that the result should give.
Sink = Callable[[str, bytes], str]
_Rendered = tuple[Frame, bytes]


def render(source: Source, plan: Plan, shortlist: Shortlist, ranking: Ranking, sink: Sink) -> Result:
    frames = []
    for rank, (frame, data) in enumerate((_all_shots if plan.task == TASK_SHOTS else _picks)(source, plan, ranking), 1):
        frame.rank = rank
        frame.images[0].uri = sink(f"{rank:02}.jpg", data)
        frames.append(frame)
    if not frames:
        raise too_damaged()
    return Result(
        format_version=FORMAT_VERSION,
        movie=plan.track.movie,
        frames=frames,
        window=plan.window,
        skipped=plan.skipped,
        model_version=ranking.model_version,
        device=ranking.device,
        precision=ranking.precision,
        warnings=_warnings(plan, shortlist, frames),
        timeline=shortlist.timeline,
    )


def _picks(source: Source, plan: Plan, ranking: Ranking) -> Iterable[_Rendered]:
    picks: list[_Rendered] = []
    waiting = list(ranking.choices)
    while waiting and (short := plan.count - len(picks)):
        batch, waiting = waiting[:short], waiting[short:]
        for frame, data in _render_all(source, plan, batch):
            if not any(_share_shot(frame, other) for other, _ in picks):
                picks.append((frame, data))
    return sorted(picks, key=lambda pick: -pick[0].score)


def _all_shots(source: Source, plan: Plan, ranking: Ranking) -> Iterable[_Rendered]:
    choices = ranking.choices[: plan.count or None]
    for start in range(0, len(choices), _SHOTS_IN_MEMORY):
        yield from _render_all(source, plan, choices[start : start + _SHOTS_IN_MEMORY])


def _render_all(source: Source, plan: Plan, choices: Sequence[Choice]) -> list[_Rendered]:
    """In the order given. Picks that decode from one keyframe share a reader."""

    def render_run(run: list[Choice]) -> list[_Rendered]:
        rendered = []
        with open_reader(source, plan.track) as reader:
            for choice in run:
                frame = Frame(timecode=timecode_at(plan.track.movie, choice.frame.time_seconds))
                frame.MergeFrom(choice.frame)
                decoded = next(reader.frames(frame.time_seconds, frame.time_seconds + 3 * EPSILON), None)
                if decoded is None:  # Damage that coarser decoding stepped over; the next choice stands in.
                    continue
                picture = bars.crop(decoded.full(), choice.bars)
                frame.shot.CopyFrom(find_bounds(reader, decoded, choice.extent, plan.budget.reach_seconds))
                frame.images.append(Image(width=picture.shape[1], height=picture.shape[0]))
                rendered.append((frame, encode_jpeg(picture)))
        return rendered

    in_time = sorted(choices, key=lambda choice: choice.frame.time_seconds)
    runs = [list(run) for _, run in groupby(in_time, lambda c: keyframe_before(plan.track, c.frame.time_seconds))]
    by_time = {frame.time_seconds: (frame, data) for run in in_parallel(render_run, runs) for frame, data in run}
    return [by_time[time] for choice in choices if (time := choice.frame.time_seconds) in by_time]


def _share_shot(a: Frame, b: Frame) -> bool:
    return contains(a.shot, b.time_seconds) or contains(b.shot, a.time_seconds)


def _warnings(plan: Plan, shortlist: Shortlist, frames: list[Frame]) -> Iterator[str]:
    if plan.track.HasField("missing"):
        missing = plan.track.missing
        yield f"the file is cut short: {clock(missing.start_seconds)} to {clock(missing.end_seconds)} is missing"
    for lost in shortlist.damaged:
        yield f"the video is damaged from {clock(lost.start_seconds)} to {clock(lost.end_seconds)}, which was left out"
    if plan.task == TASK_SHOTS:
        return
    if frames[0].flags:
        yield f"no usable frame was found; this is the least bad one ({', '.join(frames[0].flags)})"
    elif len(frames) < plan.count:
        yield f"only {len(frames)} of the {plan.count} frames asked for: no more distinct, usable shots were found"
