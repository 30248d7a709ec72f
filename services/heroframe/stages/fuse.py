"""Fuse: the MLP makes one score of many; then faulty frames are ruled out and a varied list is chosen."""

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


def fuse(plan: Plan, shortlist: Shortlist, scored: Candidates, models: Models) -> Ranking:
    fused = models.fuse([dict(candidate.scores.values) for candidate in scored.candidates])
    judged = [
        (judge(candidate, score, plan, shortlist.look, models.bundle.manifest), unpack(candidate.features))
        for candidate, score in zip(scored.candidates, fused, strict=True)
    ]
    shown = [pair for pair in judged if not set(pair[0].frame.flags).intersection(SENSITIVE).difference(plan.allow)]
    if plan.task == TASK_SHOTS:
        choices = sorted((choice for choice, _ in shown), key=lambda choice: -choice.frame.score)
    else:
        choices = _varied(plan, shown) if shown else []
    return Ranking(
        choices=choices,
        model_version=models.bundle.version,
        device=models.device.name,
        precision=models.device.precision,
        withheld=len(judged) - len(shown),
    )


def _varied(plan: Plan, judged: list[tuple[Choice, FeatureSet]]) -> list[Choice]:
    sound = [(choice, features) for choice, features in judged if not faults_in(choice.frame)]
    if not sound:  # Something is better than nothing; its flags say what is wrong.
        choices = (choice for choice, _ in judged)
        return [max(choices, key=lambda c: ("black" not in c.frame.flags, -len(c.frame.flags), c.frame.score))]
    scores = np.array([choice.frame.score for choice, _ in sound])
    places = np.array([place_in(plan, choice.frame.time_seconds) for choice, _ in sound])
    return [sound[index][0] for index in choose(scores, [features for _, features in sound], places, len(sound))]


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
        faces=map(framing.to_box, sure_boxes(features.get("portraits", features["faces"]))),
        picture=Box(left=bars.left, top=bars.top, right=1 - bars.right, bottom=1 - bars.bottom),
    )
    choice = Choice(frame=frame, bars=bars, extent=candidate.extent)
    if "saliency" in features:
        choice.saliency.CopyFrom(to_tensor(features["saliency"]))
    choice.frame.score = round(steering.steer(fused, pull, _crop_fit(choice, plan)), _DIGITS)
    return choice


def _crop_fit(choice: Choice, plan: Plan) -> float:
    movie, picture, subject = plan.track.movie, choice.frame.picture, framing.Subject.of(choice)
    ratio = movie.width * (picture.right - picture.left) / (movie.height * (picture.bottom - picture.top))
    shapes = [shape for shape in shapes_of(plan.artwork) if shape.ratio]
    return float(np.mean([framing.frame(subject, ratio, shape.ratio)[1] for shape in shapes] or 1))
