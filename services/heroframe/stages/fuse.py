"""Fuse: the MLP makes one score of many; then faulty frames are ruled out and a varied list is chosen."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from heroframe.arrays import Array, FeatureSet
from heroframe.features.portraits import Portrait
from heroframe.fusion import steering
from heroframe.fusion.scenes import same_scene
from heroframe.fusion.variety import TIER_PICKS, Traits, choose
from heroframe.models import Models
from heroframe.results import faults_in
from heroframe.runtime.bundle import Bundle
from heroframe.runtime.tuning import Tuning
from heroframe.stages.candidates import place_in
from heroframe.stages.judging import Judged
from heroframe.v1.result_pb2 import TASK_PINS, TASK_SHOTS
from heroframe.v1.stages_pb2 import Candidates, Choice, Look, Plan, Ranking

_STAND_INS = 20


class _Entry(NamedTuple):
    choice: Choice
    features: FeatureSet
    shot_number: int
    tier: int


def fuse(plan: Plan, scored: Candidates, models: Models) -> Ranking:
    bundle, look = models.bundle, scored.look
    every = [Judged.of(candidate, look, bundle) for candidate in scored.candidates]
    needed = _needed([one for one in every if _is_allowed(one, plan)], plan, look, bundle.tuning)
    matched = bool(np.isfinite(needed).any())
    judged = [one for one in every if plan.task != TASK_PINS and (matched or not one.candidate.sought)]
    allowed = [one for one in judged if _is_allowed(one, plan)]
    fused = models.fuse([dict(one.candidate.scores.values) for one in allowed])
    entries = [
        _Entry(
            one.choice(score, plan, look, needed, bundle), one.features, one.candidate.shot_number, one.candidate.tier
        )
        for one, score in zip(allowed, fused, strict=True)
    ]
    entries.sort(key=lambda one: -one.choice.frame.score)
    return Ranking(
        choices=[one.choice for one in entries] if plan.task == TASK_SHOTS else _varied(plan, entries, bundle),
        model_version=bundle.version,
        device=models.device.name,
        precision=models.device.precision,
        withheld=len(allowed) < len(judged),
        needed=needed,
    )


def _is_allowed(one: Judged, plan: Plan) -> bool:
    return set(one.sensitive) <= set(plan.allow)


def _needed(judged: Sequence[Judged], plan: Plan, look: Look, tuning: Tuning) -> Array:
    """Only what could be picked shows a prompt. Later tiers come and go with the count, and so have no say."""
    sound = [one for one in judged if plan.prompts and not one.faults and not one.candidate.tier]
    return steering.bars(
        [steering.closeness(one.features["siglip"], plan) for one in sound], plan, look.least_match, tuning
    )


def _varied(plan: Plan, best_first: list[_Entry], bundle: Bundle) -> Iterator[Choice]:
    """Tier by tier, so that the candidates that a larger count brings cannot disturb the earlier picks."""
    settled, usable = list[_Entry](), [one for one in best_first if not faults_in(one.choice.frame)]
    if best_first and not usable:  # Something is better than nothing; its flags say what is wrong.
        yield min((one.choice for one in best_first), key=lambda c: ("black" in c.frame.flags, len(c.frame.flags)))
    for tier in range(plan.budget.tiers):
        sound = _one_a_shot([*settled, *(one for one in usable if one.tier <= tier)], bundle.tuning.grouping)
        most = TIER_PICKS * (tier + 1)
        order = _order(sound, len(settled), plan, bundle) if sound else ()
        chosen = [sound[index] for index in islice(order, most - len(settled) + _STAND_INS)]
        picks, stand_ins = chosen[: most - len(settled)], chosen[most - len(settled) :]
        for one in [*sorted(picks, key=lambda one: -one.choice.frame.score), *stand_ins]:
            choice = Choice(most_picks=most)
            choice.MergeFrom(one.choice)
            yield choice
        settled = [*settled, *picks]


def _order(sound: Sequence[_Entry], settled: int, plan: Plan, bundle: Bundle) -> Iterator[int]:
    scores, times = np.array([(one.choice.frame.score, one.choice.frame.time_seconds) for one in sound]).T
    scenes = same_scene(times, [one.features for one in sound], bundle)
    return choose(scores, [_traits(one, plan) for one in sound], bundle.tuning, settled, scenes=scenes)


def _one_a_shot(preferred_first: list[_Entry], tuned: Tuning) -> list[_Entry]:
    by_shot: dict[int, _Entry] = {}
    for one in preferred_first:
        if not any(_one_take(one, better, tuned) for better in by_shot.values()):
            by_shot.setdefault(one.shot_number, one)
    return list(by_shot.values())


def _traits(one: _Entry, plan: Plan) -> Traits:
    face, place = Portrait(*one.features["face_measures"][0]), place_in(plan, one.choice.frame.time_seconds)
    return Traits(one.features["dino"], one.features["character"], face.bottom - face.top, place)


def _one_take(a: _Entry, b: _Entry, tuned: Tuning) -> bool:
    """A quick move can pass for a cut. Frames this close in time and look are one shot all the same."""
    close = abs(a.choice.frame.time_seconds - b.choice.frame.time_seconds) < tuned.one_take_seconds
    return bool(close and a.features["dino"] @ b.features["dino"] > tuned.one_take)
