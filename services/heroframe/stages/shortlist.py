"""Shortlist: the one stage that sees the whole movie. It learns its look and names the shots worth a closer one."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from heroframe.arrays import FeatureSet, unpack
from heroframe.errors import HeroframeError, Reason
from heroframe.fusion import steering
from heroframe.fusion.faults import faults
from heroframe.fusion.variety import choose
from heroframe.media import bars
from heroframe.media.shots import alike, change
from heroframe.systems import FORMULAS, faces, text
from heroframe.systems.look import look_of
from heroframe.times import merge, span, subtract
from heroframe.v1.result_pb2 import TASK_PINS, TASK_SHOTS, InterestPoint, TimeRange
from heroframe.v1.stages_pb2 import Extent, Look, Plan, Sample, Shortlist, Shot, ShotGroup, Survey

# The share of each formula in a sample's promise; the small network's own guess has the rest.
_FACES_SHARE = 0.16
_GUESS = {"composition": 0.1, "exposure": 0.08, "recurring": 0.05, "representative": 0.04}
_GROUP_SHOTS = 2
_SHORTEST_SECONDS = 0.2
# Unwatched samples that look alike are one shot only if this close in time.
_JOIN_SECONDS = 4.5
# Cosine of DINOv2 embeddings under which a take has become another picture altogether.
_ANOTHER_PICTURE = 0.35
# With fewer sound shots than picks, this many faulty ones get a second opinion from the large network.
_SECOND_OPINIONS = 4
_SPARE_SHOTS = 3
_SAME_MOMENT, _REPEAT_WORTH = 0.93, 0.85


@dataclass(frozen=True)
class _Seen:
    sample: Sample
    features: FeatureSet
    chunk: TimeRange

    @property
    def time(self) -> float:
        return self.sample.time_seconds

    @property
    def glanced(self) -> bool:
        return "glance" in self.features


def shortlist(plan: Plan, surveys: Sequence[Survey]) -> Shortlist:
    seen = [
        _Seen(sample, unpack(sample.features), chunk.range)
        for chunk, survey in zip(plan.chunks, surveys, strict=True)
        for sample in survey.samples
    ]
    if not seen:
        damaged = any(survey.damaged for survey in surveys)
        why = "the video is damaged throughout the window" if damaged else "no frame starts inside the window"
        raise HeroframeError(Reason.UNREADABLE_MEDIA if damaged else Reason.INVALID_OPTION, why)
    glanced = [one for one in seen if one.glanced]
    look = look_of([one.features for one in glanced])
    look.bars.extend(bars.agree([one.sample.bars for one in seen]))
    if plan.HasField("sentences"):
        look.closeness.extend(np.quantile([steering.closeness(one.features, plan) for one in glanced], 0.4, axis=0))
    promise = {one.time: _promise(one, plan, look) for one in glanced}
    cuts = [cut for survey in surveys for cut in survey.cuts]
    if plan.task == TASK_SHOTS:
        chosen = _every_shot(plan, cuts)
    else:
        chosen = [] if plan.task == TASK_PINS else _best_shots(plan, seen, cuts, promise)
    return Shortlist(
        look=look,
        groups=_groups(chosen, plan.track.keyframes),
        timeline=[InterestPoint(time_seconds=time, interest=min(max(value, 0), 1)) for time, value in promise.items()],
        damaged=merge((lost for survey in surveys for lost in survey.damaged), 3 * plan.budget.spacing_seconds),
    )


def _best_shots(plan: Plan, seen: list[_Seen], cuts: list[TimeRange], promise: dict[float, float]) -> list[Shot]:
    """Enough shots to choose the picks from; the rest of the budget goes on other moments of the best."""
    shots = [
        (sorted(members, key=lambda one: -promise[one.time]), extent)
        for run, extent in _shots(seen, cuts, plan)
        if (members := [one for one in run if one.glanced])
    ]
    order = choose(
        np.array([promise[members[0].time] for members, _ in shots]),
        [members[0].features for members, _ in shots],
        np.array([place_in(plan, members[0].time) for members, _ in shots]),
        plan.budget.candidates,
    )
    sound = sum(promise[shots[index][0][0].time] > 0 for index in order)
    order = order[: sound + (_SECOND_OPINIONS if sound < plan.count + 2 else 0)]
    needed = plan.count + _SPARE_SHOTS
    firsts = [(promise[shots[index][0][0].time], shots[index][0][0], index) for index in order]
    seconds = [(*moment, index) for index in order[:needed] for moment in _other_moments(shots[index][0], promise)]
    others = sorted(firsts[needed:] + [moment for moment in seconds if moment[0] > 0], key=lambda moment: -moment[0])
    chosen = sorted((firsts[:needed] + others)[: plan.budget.candidates], key=lambda moment: moment[1].time)
    return [_shot(one, shots[index][1], index + 1, plan) for _, one, index in chosen]


def _other_moments(members: list[_Seen], promise: dict[float, float]) -> Iterator[tuple[float, _Seen]]:
    """Of a shot's samples, best first, those that differ from every better one; each is worth less than the last."""
    taken = members[:1]
    for one in members[1:]:
        if all(one.features["dino"] @ other.features["dino"] < _SAME_MOMENT for other in taken):
            yield promise[one.time] * _REPEAT_WORTH ** len(taken), one
            taken.append(one)


def _every_shot(plan: Plan, cuts: list[TimeRange]) -> list[Shot]:
    """Each with a search that holds its middle frame alone."""
    frame = 1 / plan.track.movie.frame_rate
    ranges = subtract(plan.window, [*plan.skipped, *cuts])
    shots = []
    for whole in [part for part in ranges if part.end_seconds - part.start_seconds >= _SHORTEST_SECONDS] or ranges:
        middle = max((whole.start_seconds + whole.end_seconds) / 2 - 0.75 * frame, whole.start_seconds)
        search = span(middle, min(middle + max(0.1, frame), whole.end_seconds))
        shots.append(
            Shot(
                extent=Extent(range=whole, start_found=True, end_found=True),
                time_seconds=middle,
                search=search,
                allowed=search,
            )
        )
    return shots


def place_in(plan: Plan, time: float) -> float:
    return (time - plan.window.start_seconds) / (plan.window.end_seconds - plan.window.start_seconds)


def _promise(one: _Seen, plan: Plan, look: Look) -> float:
    """A guess at the fused score; below zero for a faulty frame."""
    features = one.features
    usable, appeal = features["glance"]
    formulas = sum(
        weight * FORMULAS[name].score(features[FORMULAS[name].feature], look) for name, weight in _GUESS.items()
    )
    formulas += _FACES_SHARE * faces.score(features["faces"], look)
    merit = ((1 - _FACES_SHARE - sum(_GUESS.values())) * appeal + formulas) * (
        usable * text.score(features["text"], look)
    ) ** 0.25
    merit = steering.steer(float(merit), steering.pull(features, plan, look))
    return merit + 1e-3 - len(faults(features, look, usable, fading=one.sample.fading))


def _shots(seen: list[_Seen], cuts: list[TimeRange], plan: Plan) -> list[tuple[list[_Seen], Extent]]:
    """Runs of samples that belong to one shot, each with what is known of its bounds."""
    frame = 1 / plan.track.movie.frame_rate
    cut_times = [cut.end_seconds for cut in cuts]
    shots = [([seen[0]], Extent(range=span(seen[0].time, seen[0].time + frame)))]
    for earlier, later in pairwise(seen):
        run, extent = shots[-1]
        between = cuts[bisect_right(cut_times, earlier.time) : bisect_right(cut_times, later.time)]
        # A cut is rarely the only way out of a shot: fades, dissolves and long takes end one too.
        drifted = not between and _drifted(run, later)
        if not between and not drifted and (later.sample.watched or _joins(earlier, later)):
            run.append(later)
            extent.range.end_seconds = later.time + frame
            continue
        following = Extent(range=span(later.time, later.time + frame))
        if later.sample.watched:
            extent.end_found = following.start_found = True
            extent.range.end_seconds = min(extent.range.end_seconds, later.time)
            if between:
                extent.range.end_seconds = between[0].start_seconds
                following.range.start_seconds = between[-1].end_seconds
        shots.append(([later], following))
    return shots


def _joins(earlier: _Seen, later: _Seen) -> bool:
    close = later.time - earlier.time < _JOIN_SECONDS
    return close and alike(earlier.features["outline"], later.features["outline"])


def _drifted(run: list[_Seen], later: _Seen) -> bool:
    steady = [one for one in run if not one.sample.fading]
    if later.sample.fading or not steady:
        return False
    if run[-1].sample.fading and change(steady[-1].features["outline"], later.features["outline"]) > 0.7:
        return True
    first = next((one for one in steady if one.glanced), None)
    return bool(first and later.glanced and first.features["dino"] @ later.features["dino"] < _ANOTHER_PICTURE)


def _shot(best: _Seen, extent: Extent, number: int, plan: Plan) -> Shot:
    # Looking back from a keyframe would mean decoding the whole group before it.
    start = best.time - (0 if best.sample.keyframe else plan.budget.moment_seconds / 2)
    end = start + plan.budget.moment_seconds
    start = max(start, extent.range.start_seconds if extent.start_found else 0)
    end = min(end, extent.range.end_seconds if extent.end_found else end)
    return Shot(
        extent=extent,
        time_seconds=best.time,
        search=span(max(start, 0), max(end, best.time + 1e-3)),
        allowed=best.chunk,
        number=number,
    )


def _groups(shots: list[Shot], keyframes: Sequence[float]) -> list[ShotGroup]:
    """Shots that decode from one keyframe stay together."""
    groups = [ShotGroup(shots=shots[:1])]
    for earlier, later in pairwise(shots):
        apart = bisect_left(keyframes, earlier.search.end_seconds) < bisect_right(keyframes, later.time_seconds)
        if apart and len(groups[-1].shots) >= _GROUP_SHOTS:
            groups.append(ShotGroup())
        groups[-1].shots.append(later)
    return groups
