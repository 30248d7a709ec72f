"""For ranking shots: the survey follows every frame, and the shortlist cuts the window at each transition."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from heroframe.arrays import Array, Picture
from heroframe.features import transitions
from heroframe.media import shots
from heroframe.media.frame import Frame
from heroframe.media.reader import EPSILON, Reader
from heroframe.runtime.bundle import Bundle
from heroframe.runtime.tuning import Tuning
from heroframe.times import contains, span, subtract
from heroframe.v1.result_pb2 import Movie, TimeRange
from heroframe.v1.stages_pb2 import FrameSigns, Plan, Survey

# The network knows films of about this many frames a second, so of a faster one it sees every second or third.
_USUAL_RATE = 27
_BLACK_LEVEL = 24
_SHORTEST_SECONDS = 0.2
# Of the frames that the network sees: the most in the run of a cut, and how many on each side of it should be clear.
_CUT_FRAMES, _BESIDE = 3, 3
# A transition turns on one frame if that changes as at a cut, and so many times more than its usual one.
_ABRUPT = 3


class WholeShot(NamedTuple):
    range: TimeRange
    # Its middle; or where a transition reaches that far, the middle of what is clear of them.
    middle_seconds: float


def reach_seconds(movie: Movie) -> float:
    """How far the network looks each way."""
    return transitions.REACH_FRAMES * _stride(movie) / movie.frame_rate


class Follower:
    """Looking back would mean decoding from a keyframe, so each chunk reports on a span that is one reach later."""

    def __init__(self, plan: Plan, chunk: TimeRange) -> None:
        self._plan, self._chunk, self._stride = plan, chunk, _stride(plan.track.movie)
        self._signs, self._miniatures = FrameSigns(), list[Picture]()
        self._last: shots.Glimpse | None = None

    def add(self, frame: Frame) -> None:
        if self._last and frame.time_seconds <= self._last.time_seconds:
            return
        glimpse, signs = shots.Glimpse.of(frame), self._signs
        if len(signs.times) % self._stride == 0:
            self._miniatures.append(frame.miniature())
        signs.times.append(frame.time_seconds)
        signs.changes.append(shots.change(self._last.outline, glimpse.outline) if self._last else 0)
        signs.black.append(glimpse.blank and glimpse.grey.mean() < _BLACK_LEVEL)
        self._last = glimpse

    def finish(self, reader: Reader, bundle: Bundle) -> FrameSigns:
        start, end, reach = self._chunk.start_seconds, self._chunk.end_seconds, reach_seconds(reader.track.movie)
        part = next(p for p in subtract(self._plan.window, self._plan.skipped) if contains(p, start + EPSILON))
        after = self._last.time_seconds + 3 * EPSILON if self._last else end
        for frame in reader.frames(after, min(end + 2 * reach, part.end_seconds)):
            self.add(frame)
        if not self._miniatures:
            return FrameSigns()
        signs, times = self._signs, np.array(self._signs.times) + EPSILON
        first = start + reach * (start > part.start_seconds)
        own = np.flatnonzero((times >= first) & (times < min(end + reach, part.end_seconds)))
        chances = transitions.chances(np.array(self._miniatures), bundle)
        return FrameSigns(
            times=np.take(signs.times, own),
            changes=np.take(signs.changes, own),
            black=np.take(signs.black, own).tolist(),
            # A frame that the network did not see shares the chance of the next that it did.
            chances=chances.take(-(-own // self._stride), mode="clip"),
        )


def whole_shots(plan: Plan, surveys: Sequence[Survey], tuning: Tuning) -> list[WholeShot]:
    """Two shots meet in the middle of a dissolve or a wipe. The black between two belongs to neither."""
    signs, parts = FrameSigns(), subtract(plan.window, plan.skipped)
    for survey in surveys:
        signs.MergeFrom(survey.signs)
    table = np.array([signs.times, signs.chances, signs.changes, signs.black]).T
    gaps, mixed = list[TimeRange](), list[TimeRange]()
    for part in parts:
        rows = table[(table[:, 0] > part.start_seconds - EPSILON) & (table[:, 0] < part.end_seconds - EPSILON)]
        for gap, whole in _transitions(rows, part, plan.track.movie, tuning.transitions):
            gaps += gap
            mixed.append(whole)
    ranges = subtract(plan.window, [*plan.skipped, *gaps])
    lasting = [shot for shot in ranges if _length(shot) >= _SHORTEST_SECONDS - EPSILON]
    return [WholeShot(shot, _middle(shot, mixed)) for shot in lasting or ranges or parts]


def _transitions(
    rows: Array, part: TimeRange, movie: Movie, tuned: Tuning
) -> Iterator[tuple[list[TimeRange], TimeRange]]:
    """Of each, what parts the two shots, if there are two; and the whole of it."""
    chances, changes, black = rows[:, 1].copy(), rows[:, 2], rows[:, 3] > 0
    times = np.append(rows[:, 0], part.end_seconds)
    for first, after in _runs(black):
        chances[first:after] += times[after] - times[first] > _SHORTEST_SECONDS
    for first, after in _runs(chances > tuned.doubtful):
        # A cut stands alone. A short run among doubtful frames is only a piece of their doubt.
        stride, peak = _stride(movie), chances[first:after].max()
        beside = np.r_[chances[max(first - _BESIDE * stride, 0) : first], chances[after : after + _BESIDE * stride]]
        short = after - first <= _CUT_FRAMES * stride
        if peak < (tuned.sure_cut if short and beside.sum() <= len(beside) * tuned.doubtful / 3 else tuned.sure):
            continue
        # Motion or a flash beside a transition lengthens its run, but is seldom as sure.
        core = first + np.flatnonzero(chances[first:after] >= min(tuned.sure, peak))
        dark, steps = first + np.flatnonzero(black[first:after]), changes[core]
        abrupt = short or steps.max() > max(_ABRUPT * np.median(changes[first:after]), shots.CUT_CHANGE)
        turn = times[
            first + changes[first:after].argmax() if short else core[steps.argmax() if abrupt else len(core) // 2]
        ]
        inside = abrupt or 0 < first < after < len(rows)
        gaps = [span(times[dark[0]], times[dark[-1] + 1])] if len(dark) else [span(turn, turn)] * bool(inside)
        yield gaps, span(times[first], times[after - 1])


def _runs(marks: Array) -> list[list[int]]:
    """The first index of each run of true ones, and the index after it."""
    return np.flatnonzero(np.diff(marks, prepend=False, append=False)).reshape(-1, 2).tolist()


def _middle(shot: TimeRange, mixed: Sequence[TimeRange]) -> float:
    middle = (shot.start_seconds + shot.end_seconds) / 2
    near = [one for one in mixed if one.end_seconds >= shot.start_seconds and one.start_seconds <= shot.end_seconds]
    if any(contains(one, middle) for one in near) and (clear := subtract(shot, near)):
        longest = max(clear, key=_length)
        return (longest.start_seconds + longest.end_seconds) / 2
    return middle


def _length(part: TimeRange) -> float:
    return part.end_seconds - part.start_seconds


def _stride(movie: Movie) -> int:
    return max(round(movie.frame_rate / _USUAL_RATE), 1)
