"""Fuse: the MLP makes one score of many; then faulty frames are ruled out and a varied list is chosen."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from heroframe.arrays import FeatureSet, to_tensor, unpack
from heroframe.artwork import framing
from heroframe.artwork.shapes import shapes_of
from heroframe.features.faces import by_prominence
from heroframe.features.portraits import sure_boxes
from heroframe.fusion import steering
from heroframe.fusion.faults import faults, sensitive
from heroframe.fusion.variety import TIER_PICKS, Traits, choose
from heroframe.models import Models
from heroframe.results import SENSITIVE, faults_in
from heroframe.runtime.bundle import Manifest
from heroframe.stages.shortlist import place_in
from heroframe.v1.result_pb2 import TASK_PINS, TASK_SHOTS, Box, Frame
from heroframe.v1.stages_pb2 import Candidate, Candidates, Choice, Look, Plan, Ranking

_DIGITS = 4
_MOST_REASONS = 3
_STAND_INS = 20
_MOMENT_SECONDS, _SAME_SCENE = 1, 0.65


class _Judged(NamedTuple):
    choice: Choice
    features: FeatureSet
    shot_number: int
    tier: int


def fuse(plan: Plan, scored: Candidates, models: Models) -> Ranking:
    candidates = [] if plan.task == TASK_PINS else scored.candidates
    fused = models.fuse([dict(candidate.scores.values) for candidate in candidates])
    judged = [
        _Judged(
            judge(one, score, plan, scored.look, models.bundle.manifest),
            unpack(one.features),
            one.shot_number,
            one.tier,
        )
        for one, score in zip(candidates, fused, strict=True)
    ]
    shown = [one for one in judged if not set(one.choice.frame.flags).intersection(SENSITIVE).difference(plan.allow)]
    shown.sort(key=lambda one: -one.choice.frame.score)
    return Ranking(
        choices=[one.choice for one in shown] if plan.task == TASK_SHOTS else _varied(plan, shown),
        model_version=models.bundle.version,
        device=models.device.name,
        precision=models.device.precision,
        withheld=len(shown) < len(judged),
    )


def _varied(plan: Plan, best_first: list[_Judged]) -> Iterator[Choice]:
    """Tier by tier, so that the candidates that a larger count brings cannot disturb the earlier picks."""
    settled, usable = list[_Judged](), [one for one in best_first if not faults_in(one.choice.frame)]
    if best_first and not usable:  # Something is better than nothing; its flags say what is wrong.
        yield min((one.choice for one in best_first), key=lambda c: ("black" in c.frame.flags, len(c.frame.flags)))
    for tier in range(plan.budget.tiers):
        sound = _one_a_shot([*settled, *(one for one in usable if one.tier <= tier)])
        scores, most = np.array([one.choice.frame.score for one in sound]), TIER_PICKS * (tier + 1)
        order = choose(scores, [_traits(one, plan) for one in sound], len(settled)) if sound else ()
        chosen = [sound[index] for index in islice(order, most - len(settled) + _STAND_INS)]
        picks, stand_ins = chosen[: most - len(settled)], chosen[most - len(settled) :]
        for one in [*sorted(picks, key=lambda one: -one.choice.frame.score), *stand_ins]:
            choice = Choice(most_picks=most)
            choice.MergeFrom(one.choice)
            yield choice
        settled = [*settled, *picks]


def _one_a_shot(preferred_first: list[_Judged]) -> list[_Judged]:
    by_shot: dict[int, _Judged] = {}
    for one in preferred_first:
        if not any(_one_take(one, better) for better in by_shot.values()):
            by_shot.setdefault(one.shot_number, one)
    return list(by_shot.values())


def _traits(one: _Judged, plan: Plan) -> Traits:
    _, _, top, _, bottom = by_prominence(one.features["faces"])[0]
    place = place_in(plan, one.choice.frame.time_seconds)
    return Traits(one.features["dino"], one.features["character"], bottom - top, place)


def _one_take(a: _Judged, b: _Judged) -> bool:
    """A quick move can pass for a cut. Frames this close in time and look are one shot all the same."""
    close = abs(a.choice.frame.time_seconds - b.choice.frame.time_seconds) < _MOMENT_SECONDS
    return close and bool(a.features["dino"] @ b.features["dino"] > _SAME_SCENE)


def judge(candidate: Candidate, fused: float, plan: Plan, look: Look, manifest: Manifest) -> Choice:
    """All that is to be said of one frame, short of rendering it."""
    features, opinions, bars = unpack(candidate.features), candidate.scores.values, candidate.bars
    found = faults(features, look, opinions.get("usable", features["usable"][0]), fading=candidate.fading)
    pull = steering.pull(steering.closeness(features["siglip"], plan), plan, look) if look.closeness else 0
    # A reason is a score that stands out from the usual.
    standing = {s.praise: (opinions[s.name] - s.usual[0]) / s.usual[1] for s in manifest.systems if s.praise}
    standing["matches the prompt"] = 10 * (pull > 1.5 and bool(plan.prompts))
    best = sorted(standing, key=standing.__getitem__, reverse=True)[:_MOST_REASONS]
    reasons = [praise for praise in best if standing[praise] > 0.3] or ["the best of its shot"]
    frame = Frame(
        time_seconds=candidate.time_seconds,
        system_scores={name: round(value, _DIGITS) for name, value in opinions.items()},
        reasons=["it has faults"] if found else reasons,
        flags=[*found, *sensitive(features)],
        faces=map(framing.to_box, sure_boxes(features["portraits"])),
        picture=Box(left=bars.left, top=bars.top, right=1 - bars.right, bottom=1 - bars.bottom),
    )
    choice = Choice(frame=frame, bars=bars, extent=candidate.extent, saliency=to_tensor(features["saliency"]))
    choice.frame.score = round(steering.steer(fused, pull, _crop_fit(choice, plan)), _DIGITS)
    return choice


def _crop_fit(choice: Choice, plan: Plan) -> float:
    movie, picture, subject = plan.track.movie, choice.frame.picture, framing.Subject.of(choice)
    ratio = movie.width * (picture.right - picture.left) / (movie.height * (picture.bottom - picture.top))
    shapes = [shape for shape in shapes_of(plan.artwork) if shape.ratio]
    return float(np.mean([framing.frame(subject, ratio, shape.ratio)[1] for shape in shapes] or 1))
