"""Part of shortlist: which samples belong to one shot, and what is known of that shot's bounds."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise

from heroframe.arrays import FeatureSet
from heroframe.media.reader import EPSILON
from heroframe.media.shots import SAME_SHOT_CHANGE, change
from heroframe.runtime.tuning import Tuning
from heroframe.times import merge, span, subtract
from heroframe.v1.result_pb2 import TimeRange
from heroframe.v1.stages_pb2 import Extent, Plan, Sample, Survey

_UNSAMPLED_REACH_SECONDS = 4


@dataclass(frozen=True)
class Screened:
    sample: Sample
    features: FeatureSet

    @property
    def time(self) -> float:
        return self.sample.time_seconds


class _Join(Enum):
    """How a sample follows the one before."""

    SAME_SHOT = auto()
    # The gap was not watched, and the pictures do not settle it.
    DOUBT = auto()
    NEW_SHOT = auto()


@dataclass(frozen=True)
class _Link:
    join: _Join
    # For a new shot: from where the old one is known to reach, to where the new one is known to have begun.
    gap: TimeRange
    watched: bool
    # Whether it reaches the end of what is searched, so that without a cut in it, the shot does too.
    closing: bool = False


class Grouping:
    """The shots of a movie's samples. A doubt parts two shots here, and is settled only if one of them is picked."""

    def __init__(self, plan: Plan, surveys: Sequence[Survey], screened: Sequence[Screened], tuning: Tuning) -> None:
        self._tuned = tuning.grouping
        self._frame, self._reach = 1 / plan.track.movie.frame_rate, plan.budget.reach_seconds
        self._exact_starts = plan.budget.exact_starts
        self._cuts = [cut for survey in surveys for cut in survey.cuts]
        self._watched = merge((part for survey in surveys for part in survey.watched), EPSILON)
        # For each sample, the link before it and the link after it.
        self._before: list[_Link] = []
        self._after: list[_Link] = []
        for part in subtract(plan.window, plan.skipped):
            members = [one for one in screened if part.start_seconds - EPSILON <= one.time < part.end_seconds - EPSILON]
            if members:
                links = [self._edge(part.start_seconds, members[0].time), *self._links(members)]
                self._before += links
                self._after += [*links[1:], self._edge(members[-1].time, part.end_seconds, closing=True)]
        # For each sample, from 1.
        self.numbers: list[int] = []
        for link in self._before:
            self.numbers.append((self.numbers or [0])[-1] + (link.join is not _Join.SAME_SHOT))

    def extent(self, index: int) -> Extent:
        """Of the shot that holds a sample."""
        start, earliest, earlier = self._end_of(self._before[index::-1], exact=self._exact_starts)
        end, latest, later = self._end_of(self._after[index:], exact=True)
        return Extent(
            range=span(start.end_seconds, end.start_seconds),
            widest=span(earliest.end_seconds, latest.start_seconds),
            doubts=[*reversed(earlier), *later],
        )

    def _end_of(self, links: Sequence[_Link], *, exact: bool) -> tuple[TimeRange, TimeRange, list[TimeRange]]:
        """The nearest and the furthest gap at which a shot may end, and those that the budget can look into."""
        gaps, doubts, left = [], [], self._reach
        for link in (link for link in links if link.join is not _Join.SAME_SHOT):
            gaps.append(link.gap)
            left -= link.gap.end_seconds - link.gap.start_seconds
            if not link.watched and left >= 0 and (exact or link.join is _Join.DOUBT):
                doubts.append(span(link.gap.start_seconds - self._frame, link.gap.end_seconds))
                gaps += [span(link.gap.end_seconds, link.gap.end_seconds)] * link.closing
            if link.join is _Join.NEW_SHOT or left < 0:
                break
        return gaps[0], gaps[-1], doubts

    def _links(self, members: Sequence[Screened]) -> Iterator[_Link]:
        first = steady = members[0]
        tuned = self._tuned
        for earlier, later in pairwise(members):
            link = self._seen_cut(earlier.time, later.time)
            if not link:
                watched = self._was_watched(earlier.time, later.time)
                unrelated = change(steady.features["outline"], later.features["outline"]) > tuned.unrelated_change
                # A cut is not the only way out of a shot: a fade or a dissolve ends one too, and so does a long drift.
                faded = earlier.sample.fading and not steady.sample.fading and unrelated
                drifted = not first.sample.fading and _likeness(first, later) < tuned.another_picture
                if not later.sample.fading and (faded or (drifted and (unrelated or watched))):
                    join = _Join.NEW_SHOT
                else:
                    join = _Join.SAME_SHOT if watched or _plainly_one_shot(earlier, later, tuned) else _Join.DOUBT
                link = _Link(join, span(min(earlier.time + self._frame, later.time), later.time), watched)
            if link.join is not _Join.SAME_SHOT or first.sample.fading:
                first = later
            if link.join is not _Join.SAME_SHOT or not later.sample.fading:
                steady = later
            yield link

    def _edge(self, start: float, end: float, *, closing: bool = False) -> _Link:
        """Between a sample and the edge of what is searched."""
        if link := self._seen_cut(start, end):
            return link
        if self._was_watched(start, end) or end - start < 1.5 * self._frame:
            return _Link(_Join.NEW_SHOT, span(end, end) if closing else span(start, start), watched=True)
        return _Link(_Join.NEW_SHOT, span(start + self._frame * closing, end), watched=False, closing=closing)

    def _seen_cut(self, start: float, end: float) -> _Link | None:
        """From the first to the last of the cuts that were seen between two times, if there are any."""
        first, after = (bisect_right(self._cuts, t + EPSILON, key=lambda cut: cut.end_seconds) for t in (start, end))
        cuts = self._cuts[first:after]
        return _Link(_Join.NEW_SHOT, span(cuts[0].start_seconds, cuts[-1].end_seconds), watched=True) if cuts else None

    def _was_watched(self, start: float, end: float) -> bool:
        place = bisect_right(self._watched, start + EPSILON, key=lambda part: part.start_seconds)
        return bool(place and self._watched[place - 1].end_seconds > end - EPSILON)


def extent_around(plan: Plan, time: float, known: TimeRange | None = None) -> Extent:
    """Of a frame that is no sample, such as a pin. Past what is known of its shot, all within reach is in doubt."""
    movie, reach = plan.track.movie, min(plan.budget.reach_seconds, _UNSAMPLED_REACH_SECONDS)
    frame = 1 / movie.frame_rate
    start, end = (known.start_seconds, known.end_seconds) if known else (time, time + frame)
    widest = span(max(start - reach, 0), min(end + reach, movie.duration_seconds))
    doubts = [span(widest.start_seconds, start), span(end - frame, widest.end_seconds)]
    return Extent(range=span(start, end), widest=widest, doubts=doubts if reach else ())


def _likeness(a: Screened, b: Screened) -> float:
    return float(a.features["embedding"] @ b.features["embedding"])


def _plainly_one_shot(earlier: Screened, later: Screened, tuned: Tuning) -> bool:
    """To the screen, two people in one setting can be one picture, so their outlines must be related too."""
    changed = change(earlier.features["outline"], later.features["outline"])
    moved = changed < tuned.unrelated_change and _likeness(earlier, later) > tuned.same_picture
    return bool(later.time - earlier.time < tuned.join_seconds and (changed < SAME_SHOT_CHANGE or moved))
