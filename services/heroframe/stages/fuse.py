"""Fuse: the MLP makes one score of many; then faulty frames are ruled out and a varied list is chosen."""

import numpy as np

from heroframe.arrays import unpack
from heroframe.fusion.faults import faults
from heroframe.fusion.variety import choose
from heroframe.models import Models
from heroframe.runtime.bundle import Manifest
from heroframe.stages.shortlist import place_in
from heroframe.v1.result_pb2 import TASK_SHOTS, Frame
from heroframe.v1.stages_pb2 import Candidate, Candidates, Choice, Plan, Ranking, Shortlist

_DIGITS = 4
_MOST_REASONS = 3


def fuse(plan: Plan, shortlist: Shortlist, scored: Candidates, models: Models) -> Ranking:
    candidates = scored.candidates
    described = [unpack(candidate.features) for candidate in candidates]
    scores = np.array(models.fuse([dict(candidate.scores.values) for candidate in candidates]))
    flags = [
        faults(
            features,
            shortlist.look,
            candidate.scores.values.get("usable", features["glance"][0]),
            fading=candidate.fading,
        )
        for candidate, features in zip(candidates, described, strict=True)
    ]
    if plan.task == TASK_SHOTS:
        order = np.argsort(-scores, kind="stable").tolist()
    else:
        eligible = [index for index, found in enumerate(flags) if not found]
        if not eligible:  # Something is better than nothing; its flags say what is wrong.
            eligible = [max(range(len(flags)), key=lambda i: ("black" not in flags[i], -len(flags[i]), scores[i]))]
        embeddings = np.array([described[index]["dino"] for index in eligible])
        places = np.array([place_in(plan, candidates[index].time_seconds) for index in eligible])
        order = [eligible[place] for place in choose(scores[eligible], embeddings, places, len(eligible))]
    manifest = models.bundle.manifest
    return Ranking(
        choices=[_choice(candidates[i], scores[i], flags[i], manifest) for i in order],
        model_version=models.bundle.version,
        device=models.device.name,
        precision=models.device.precision,
    )


def _choice(candidate: Candidate, score: float, flags: list[str], manifest: Manifest) -> Choice:
    opinions = candidate.scores.values
    # A reason is a score that stands out from the usual.
    standing = {s.praise: (opinions[s.name] - s.usual[0]) / s.usual[1] for s in manifest.systems if s.praise}
    best = sorted(standing, key=standing.__getitem__, reverse=True)[:_MOST_REASONS]
    reasons = [praise for praise in best if standing[praise] > 0.3] or ["the best of its shot"]
    frame = Frame(
        time_seconds=candidate.time_seconds,
        score=round(float(score), _DIGITS),
        system_scores={name: round(value, _DIGITS) for name, value in opinions.items()},
        reasons=["it has faults"] if flags else reasons,
        flags=flags,
    )
    return Choice(frame=frame, bars=candidate.bars, extent=candidate.extent)
