"""Fuse: the MLP makes one score of many; then faulty frames are ruled out and a varied list is chosen."""

from typing import NamedTuple

import numpy as np

from heroframe.arrays import FeatureSet, to_tensor, unpack
from heroframe.artwork import framing
from heroframe.artwork.shapes import shapes_of
from heroframe.features.portraits import sure_boxes
from heroframe.fusion import steering
from heroframe.fusion.faults import faults, sensitive
from heroframe.fusion.variety import choose
from heroframe.models import Models
from heroframe.results import SENSITIVE, faults_in
from heroframe.runtime.bundle import Manifest
from heroframe.stages.shortlist import place_in
from heroframe.v1.result_pb2 import TASK_SHOTS, Box, Frame
from heroframe.v1.stages_pb2 import Candidate, Candidates, Choice, Look, Plan, Ranking, Shortlist

_DIGITS = 4
_MOST_REASONS = 3
_MOMENT_SECONDS, _SAME_SCENE = 1, 0.65


class _Judged(NamedTuple):
    choice: Choice
    features: FeatureSet
    shot_number: int


def fuse(plan: Plan, shortlist: Shortlist, scored: Candidates, models: Models) -> Ranking:
    fused = models.fuse([dict(candidate.scores.values) for candidate in scored.candidates])
    judged = [
        _Judged(judge(one, score, plan, shortlist.look, models.bundle.manifest), unpack(one.features), one.shot_number)
        for one, score in zip(scored.candidates, fused, strict=True)
    ]
    shown = [one for one in judged if not set(one.choice.frame.flags).intersection(SENSITIVE).difference(plan.allow)]
    shown.sort(key=lambda one: -one.choice.frame.score)
    return Ranking(
        choices=_varied(plan, shown) if shown and plan.task != TASK_SHOTS else [one.choice for one in shown],
        model_version=models.bundle.version,
        device=models.device.name,
        precision=models.device.precision,
        withheld=len(shown) < len(judged),
    )


def _varied(plan: Plan, best_first: list[_Judged]) -> list[Choice]:
    by_shot: dict[int, _Judged] = {}
    for place, one in enumerate(best_first):
        if not faults_in(one.choice.frame) and not any(_one_take(one, better) for better in by_shot.values()):
            by_shot.setdefault(one.shot_number or -place, one)
    if not by_shot:  # Something is better than nothing; its flags say what is wrong.
        return [min((one.choice for one in best_first), key=lambda c: ("black" in c.frame.flags, len(c.frame.flags)))]
    choices, described, _ = zip(*by_shot.values(), strict=True)
    scores = np.array([choice.frame.score for choice in choices])
    places = np.array([place_in(plan, choice.frame.time_seconds) for choice in choices])
    return [choices[index] for index in choose(scores, described, places, len(choices))]


def _one_take(a: _Judged, b: _Judged) -> bool:
    """A quick move can pass for a cut. Frames this close in time and look are one shot all the same."""
    close = abs(a.choice.frame.time_seconds - b.choice.frame.time_seconds) < _MOMENT_SECONDS
    return close and bool(a.features["dino"] @ b.features["dino"] > _SAME_SCENE)


def judge(candidate: Candidate, fused: float, plan: Plan, look: Look, manifest: Manifest) -> Choice:
    """All that is to be said of one frame, short of rendering it."""
    features, opinions, bars = unpack(candidate.features), candidate.scores.values, candidate.bars
    found = faults(features, look, opinions.get("usable", features["glance"][0]), fading=candidate.fading)
    pull = steering.pull(features, plan, look)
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
