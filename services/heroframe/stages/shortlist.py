"""Shortlist: the one stage that sees the whole movie. It names the samples that are worth the large networks."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from heroframe.arrays import Array, unpack
from heroframe.errors import HeroframeError, Reason
from heroframe.fusion import steering
from heroframe.fusion.faults import plain_faults
from heroframe.media import bars
from heroframe.media.reader import EPSILON
from heroframe.runtime.tuning import Tuning
from heroframe.stages.boundaries import WholeShot, whole_shots
from heroframe.stages.candidates import candidates
from heroframe.stages.grouping import Grouping, Screened
from heroframe.stages.timeline import timeline, unsampled
from heroframe.systems.look import plain_look
from heroframe.times import contains, merge, span, subtract
from heroframe.v1.result_pb2 import TASK_SHOTS
from heroframe.v1.stages_pb2 import Extent, Look, Plan, Shortlist, Shot, ShotGroup, Survey

_GROUP_SHOTS = 2


def shortlist(plan: Plan, surveys: Sequence[Survey], tuning: Tuning) -> Shortlist:
    screened = [Screened(sample, unpack(sample.features)) for survey in surveys for sample in survey.samples]
    if not screened:
        damaged = any(survey.damaged for survey in surveys)
        why = "the video is damaged throughout the window" if damaged else "no frame starts inside the window"
        raise HeroframeError(Reason.UNREADABLE_MEDIA if damaged else Reason.INVALID_OPTION, why)
    grouping, times = Grouping(plan, surveys, screened, tuning), [one.time for one in screened]
    look = _look(plan, screened, grouping.numbers[-1], tuning)
    # Whether a soft frame is a close-up is for the large networks to say.
    found = [plain_faults(one.features, look, tuning, fading=one.sample.fading, close_up=True) for one in screened]
    faults = np.array([sum(faults.values()) for faults in found])
    merits = _steered(screened, plan, look, np.zeros(0), tuning) - faults
    if plan.task == TASK_SHOTS:
        chosen = [_middle_of(shot, plan) for shot in whole_shots(plan, surveys, tuning)]
    else:
        chosen = _shots(plan, screened, grouping, range(len(screened)), merits, tuning)
        chosen = _with_sought(chosen, _sought(plan, screened, grouping, np.flatnonzero(faults == 0), look, tuning))
    return Shortlist(
        look=look,
        groups=_groups(chosen, plan.track.keyframes),
        timeline=timeline(times, merits),
        unsampled=unsampled(plan, times),
        damaged=merge((lost for survey in surveys for lost in survey.damaged), 3 * plan.budget.spacing_seconds),
    )


def _look(plan: Plan, screened: Sequence[Screened], shots: int, tuning: Tuning) -> Look:
    weights = np.array([one.sample.interest + 1e-3 for one in screened])
    look = plain_look([one.features for one in screened], weights, tuning)
    look.bars.extend(bars.shapes_of([one.sample for one in screened], plan.ticker))
    look.ticker.CopyFrom(plan.ticker)
    if plan.HasField("sentences"):
        look.closeness.extend(steering.usual([one.features["closeness"] for one in screened], tuning))
        look.least_match = steering.least_match(shots, tuning)
    return look


def _steered(screened: Sequence[Screened], plan: Plan, look: Look, needed: Array, tuning: Tuning) -> Array:
    """Each sample's interest, as the request moves it."""
    pulls = (
        steering.pull(one.features["closeness"], plan, look, needed, tuning) if look.closeness else 0
        for one in screened
    )
    return np.array([steering.steer(one.sample.interest, pull) for one, pull in zip(screened, pulls, strict=True)])


def _shots(
    plan: Plan, screened: Sequence[Screened], grouping: Grouping, among: Sequence[int], merits: Array, tuning: Tuning
) -> list[Shot]:
    """The candidates among the samples at these indices."""
    numbers, shots = np.array(grouping.numbers)[among], list[Shot]()
    for place, tier in candidates(plan, [screened[index] for index in among], merits[among], numbers, tuning).items():
        shot = _shot(screened[among[place]], grouping.extent(among[place]), plan)
        shot.number, shot.tier = numbers[place], tier
        shot.settled = any(earlier.number == shot.number for earlier in shots)
        shots.append(shot)
    return shots


def _sought(
    plan: Plan, screened: Sequence[Screened], grouping: Grouping, sound: Array, look: Look, tuning: Tuning
) -> list[Shot]:
    """The candidates that may show a prompt. One is not quite the picture that was searched, so a near miss counts."""
    if not (plan.prompts and len(sound)):
        return []
    least = look.least_match - tuning.prompt.near_miss
    near = np.array([screened[index].features["closeness"][: len(plan.prompts)] for index in sound]) >= least
    if not near.any():
        return []
    merits = _steered(screened, plan, look, np.where(near.any(axis=0), least, np.inf), tuning)
    return _shots(plan, screened, grouping, sound[near.any(axis=1)].tolist(), merits, tuning)


def _with_sought(plain: list[Shot], sought: list[Shot]) -> list[Shot]:
    """In order of time. A prompt only adds candidates, so that if none bears it out, the list is as without it."""
    tiers = {shot.time_seconds: shot.tier for shot in plain}
    added = [shot for shot in sought if shot.tier < tiers.get(shot.time_seconds, math.inf)]
    for shot in added:
        shot.sought = True
    return sorted([*plain, *added], key=lambda shot: shot.time_seconds)


def _shot(one: Screened, extent: Extent, plan: Plan) -> Shot:
    allowed = next(part for part in subtract(plan.window, plan.skipped) if contains(part, one.time + EPSILON))
    # Looking back from a keyframe would mean decoding the whole group before it.
    start = max(one.time - (0 if one.sample.keyframe else plan.budget.moment_seconds / 2), extent.range.start_seconds)
    return Shot(
        extent=extent,
        time_seconds=one.time,
        search=span(start, max(start + plan.budget.moment_seconds, one.time + 1e-3)),
        allowed=allowed,
        jpeg=one.sample.jpeg,
        fading=one.sample.fading,
    )


def _middle_of(shot: WholeShot, plan: Plan) -> Shot:
    """With a search that holds its middle frame alone."""
    whole, frame = shot.range, 1 / plan.track.movie.frame_rate
    middle = max(shot.middle_seconds - 0.75 * frame, whole.start_seconds)
    search, extent = span(middle, min(middle + max(0.1, frame), whole.end_seconds)), Extent(range=whole, widest=whole)
    return Shot(extent=extent, time_seconds=middle, search=search, allowed=search, settled=True)


def _groups(shots: list[Shot], keyframes: Sequence[float]) -> list[ShotGroup]:
    """Shots that decode from one keyframe stay together."""
    groups = [ShotGroup(shots=shots[:1])]
    for earlier, later in pairwise(shots):
        apart = bisect_left(keyframes, earlier.search.end_seconds) < bisect_right(keyframes, later.time_seconds)
        if (apart or later.jpeg) and len(groups[-1].shots) >= _GROUP_SHOTS:
            groups.append(ShotGroup())
        groups[-1].shots.append(later)
    return groups
