"""Part of shortlist: which samples get the large networks, tier by tier."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from heroframe.arrays import Array
from heroframe.fusion.variety import TIER_PICKS, Traits, choose
from heroframe.media.shots import SAME_PICTURE_CHANGE, change
from heroframe.runtime.tuning import Tuning
from heroframe.stages.grouping import Screened
from heroframe.v1.stages_pb2 import Plan


def place_in(plan: Plan, time: float) -> float:
    return (time - plan.window.start_seconds) / (plan.window.end_seconds - plan.window.start_seconds)


def candidates(
    plan: Plan, screened: Sequence[Screened], merits: Array, numbers: Array, tuning: Tuning
) -> dict[int, int]:
    """The tier of each sample that is chosen, by its index and in order of choice. No tier depends on those after it.

    Most of a tier is chosen as the picks are, one from a shot. The rest are second chances for the best.
    """
    tuned, tiers = tuning.shortlist, dict[int, int]()
    varied = (index for index in _varied(plan, screened, merits, numbers, tuning) if index not in tiers)
    chances = _SecondChances(screened, merits, numbers, tuned)
    for tier in range(plan.budget.tiers):
        size = plan.budget.tier_candidates if tier else plan.budget.candidates
        goal = len(tiers) + size
        shots = max(round(tuned.varied_share * size), size - tuned.most_second_chances, TIER_PICKS + tuned.spare_shots)
        firsts = list(islice(varied, min(shots, size)))
        for index in firsts[: sum(merits[firsts] > 0) + tuned.second_opinions * (tier == 0)]:
            tiers[chances.take(index)] = tier
        while len(tiers) < goal and chances.worth.max() > -np.inf:
            tiers[chances.take(int(chances.worth.argmax()))] = tier
    return tiers


def _varied(plan: Plan, screened: Sequence[Screened], merits: Array, numbers: Array, tuning: Tuning) -> Iterator[int]:
    """The best sample of each shot, in the order in which picks would be chosen."""
    best_first, tuned = np.argsort(-merits, kind="stable"), tuning.shortlist
    leads = best_first[np.sort(np.unique(numbers[best_first], return_index=True)[1])]
    traits = [_traits(screened[index], plan) for index in leads]
    for place in choose(merits[leads], traits, tuning, duplicate=tuned.duplicate, weight=tuned.variety_weight):
        yield int(leads[place])


def _traits(one: Screened, plan: Plan) -> Traits:
    features = one.features
    return Traits(features["embedding"], features["person"], features["face_height"][0], place_in(plan, one.time))


class _SecondChances:
    """What each sample is still worth, given those that are candidates already."""

    def __init__(self, screened: Sequence[Screened], merits: Array, numbers: Array, tuned: Tuning) -> None:
        self._screened, self._numbers, self._tuned = screened, numbers, tuned
        self._embeddings = np.array([one.features["embedding"] for one in screened])
        self._taken: list[int] = []
        self.worth = np.where(merits > 0, merits, -np.inf)

    def take(self, index: int) -> int:
        self._taken.append(index)
        tuned, same_shot = self._tuned, self._numbers == self._numbers[index]
        cosines = self._embeddings @ self._embeddings[index]
        alike = np.interp(cosines, (tuned.resembles_from, tuned.resembles_fully), (0, 1))
        self.worth -= tuned.resemblance_cost * np.maximum(same_shot, alike)
        full = same_shot[self._taken].sum() >= tuned.most_of_a_shot
        self.worth[
            [other for other in np.flatnonzero(same_shot).tolist() if full or self._repeats(other, index)]
        ] = -np.inf
        return index

    def _repeats(self, one: int, other: int) -> bool:
        a, b = self._screened[one], self._screened[other]
        near = abs(a.time - b.time) < self._tuned.apart_seconds
        return bool(near and change(a.features["outline"], b.features["outline"]) < SAME_PICTURE_CHANGE)
