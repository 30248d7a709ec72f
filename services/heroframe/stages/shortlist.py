"""Shortlist: the one stage that sees the whole movie. It names the samples that are worth the large networks."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

import numpy as np

from heroframe.arrays import Array, unpack
from heroframe.errors import HeroframeError, Reason
from heroframe.fusion import steering
from heroframe.fusion.faults import plain_faults
from heroframe.fusion.variety import TIER_PICKS, Traits, choose
from heroframe.media import bars
from heroframe.media.reader import EPSILON
from heroframe.media.shots import SAME_PICTURE_CHANGE, change
from heroframe.stages.grouping import Grouping, Screened
from heroframe.stages.timeline import timeline, unsampled
from heroframe.systems.look import plain_look
from heroframe.times import contains, merge, span, subtract
from heroframe.v1.result_pb2 import TASK_SHOTS, TimeRange
from heroframe.v1.stages_pb2 import Extent, Look, Plan, Shortlist, Shot, ShotGroup, Survey

_GROUP_SHOTS = 2
_SHORTEST_SECONDS = 0.2
# This share of a tier is chosen as the picks are, one from a shot. The rest are second chances for the best.
_VARIED_SHARE, _SPARE_SHOTS = 0.65, 3
# The screen's cosine above which two samples are surely one picture to the large network too.
_DUPLICATE = 0.95
# Variety counts for less than among the picks: the screen is less sure of it, and what it leaves out is lost.
_VARIETY_WEIGHT = 0.6
# A second chance loses this much for each candidate that it resembles, and no shot gets more than so many candidates.
_RESEMBLANCE_COST, _MOST_OF_A_SHOT = 0.04, 4
# Moments that look the same are each worth a try only this far apart.
_APART_SECONDS = 2
# With too few sound shots, this many faulty ones get a second opinion from the large networks.
_SECOND_OPINIONS = 4


def shortlist(plan: Plan, surveys: Sequence[Survey]) -> Shortlist:
    screened = [Screened(sample, unpack(sample.features)) for survey in surveys for sample in survey.samples]
    if not screened:
        damaged = any(survey.damaged for survey in surveys)
        why = "the video is damaged throughout the window" if damaged else "no frame starts inside the window"
        raise HeroframeError(Reason.UNREADABLE_MEDIA if damaged else Reason.INVALID_OPTION, why)
    look = plain_look([one.features for one in screened], np.array([one.sample.interest + 1e-3 for one in screened]))
    look.bars.extend(bars.agree([one.sample.bars for one in screened]))
    if plan.HasField("sentences"):
        look.closeness.extend(steering.usual([one.features["closeness"] for one in screened]))
    merits, times = np.array([_merit(one, plan, look) for one in screened]), [one.time for one in screened]
    if plan.task == TASK_SHOTS:
        chosen = _every_shot(plan, [cut for survey in surveys for cut in survey.cuts])
    else:
        grouping = Grouping(plan, surveys, screened)
        tiers = dict(_candidates(plan, screened, merits, np.array(grouping.numbers)))
        firsts = {grouping.numbers[index]: index for index in reversed(tiers)}
        chosen = [_shot(screened[index], grouping.extent(index), plan) for index in sorted(tiers)]
        for shot, index in zip(chosen, sorted(tiers), strict=True):
            shot.number, shot.tier = grouping.numbers[index], tiers[index]
            shot.repeat = firsts[shot.number] != index
    return Shortlist(
        look=look,
        groups=_groups(chosen, plan.track.keyframes),
        timeline=timeline(times, merits),
        unsampled=unsampled(plan, times),
        damaged=merge((lost for survey in surveys for lost in survey.damaged), 3 * plan.budget.spacing_seconds),
    )


def place_in(plan: Plan, time: float) -> float:
    return (time - plan.window.start_seconds) / (plan.window.end_seconds - plan.window.start_seconds)


def _merit(one: Screened, plan: Plan, look: Look) -> float:
    """Its interest, as a prompt moves it; below zero for a faulty frame."""
    pull = steering.pull(one.features["closeness"], plan, look) if look.closeness else 0
    # Whether a soft frame is a close-up is for the large networks to say.
    found = plain_faults(one.features, look, fading=one.sample.fading, close_up=True)
    return steering.steer(one.sample.interest, pull) - sum(found.values())


def _candidates(plan: Plan, screened: list[Screened], merits: Array, numbers: Array) -> Iterator[tuple[int, int]]:
    """Indices of samples, each with its tier. No tier depends on how many follow it."""
    best_first = np.argsort(-merits, kind="stable")
    leads = best_first[np.sort(np.unique(numbers[best_first], return_index=True)[1])]
    traits = [_traits(screened[index], plan) for index in leads]
    varied = (
        int(leads[place]) for place in choose(merits[leads], traits, duplicate=_DUPLICATE, weight=_VARIETY_WEIGHT)
    )
    embeddings = np.array([one.features["embedding"] for one in screened])
    worth, taken = np.where(merits > 0, merits, -np.inf), list[int]()

    def take(index: int) -> int:
        nonlocal worth
        taken.append(index)
        same_shot = numbers == numbers[index]
        worth -= _RESEMBLANCE_COST * np.maximum(same_shot, np.clip(embeddings @ embeddings[index] * 2.5 - 1.25, 0, 1))
        full = same_shot[taken].sum() >= _MOST_OF_A_SHOT
        worth[
            [other for other in np.flatnonzero(same_shot) if full or _repeats(screened[other], screened[index])]
        ] = -np.inf
        return index

    for tier in range(plan.budget.tiers):
        size = plan.budget.tier_candidates if tier else plan.budget.candidates
        goal, fresh = len(taken) + size, (index for index in varied if index not in taken)
        firsts = list(islice(fresh, min(max(round(_VARIED_SHARE * size), TIER_PICKS + _SPARE_SHOTS), size)))
        for index in firsts[: sum(merits[firsts] > 0) + _SECOND_OPINIONS * (tier == 0)]:
            yield take(index), tier
        while len(taken) < goal and worth.max() > -np.inf:
            yield take(int(worth.argmax())), tier


def _traits(one: Screened, plan: Plan) -> Traits:
    features = one.features
    return Traits(features["embedding"], features["person"], features["face_height"][0], place_in(plan, one.time))


def _repeats(a: Screened, b: Screened) -> bool:
    near = abs(a.time - b.time) < _APART_SECONDS
    return near and change(a.features["outline"], b.features["outline"]) < SAME_PICTURE_CHANGE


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


def _every_shot(plan: Plan, cuts: list[TimeRange]) -> list[Shot]:
    """Each with a search that holds its middle frame alone."""
    frame = 1 / plan.track.movie.frame_rate
    ranges = subtract(plan.window, [*plan.skipped, *cuts])
    shots = []
    for whole in [part for part in ranges if part.end_seconds - part.start_seconds >= _SHORTEST_SECONDS] or ranges:
        middle = max((whole.start_seconds + whole.end_seconds) / 2 - 0.75 * frame, whole.start_seconds)
        search = span(middle, min(middle + max(0.1, frame), whole.end_seconds))
        shots.append(Shot(extent=Extent(range=whole, widest=whole), time_seconds=middle, search=search, allowed=search))
    return shots


def _groups(shots: list[Shot], keyframes: Sequence[float]) -> list[ShotGroup]:
    """Shots that decode from one keyframe stay together."""
    groups = [ShotGroup(shots=shots[:1])]
    for earlier, later in pairwise(shots):
        apart = bisect_left(keyframes, earlier.search.end_seconds) < bisect_right(keyframes, later.time_seconds)
        if (apart or later.jpeg) and len(groups[-1].shots) >= _GROUP_SHOTS:
            groups.append(ShotGroup())
        groups[-1].shots.append(later)
    return groups
