"""Part of fuse: all that is to be said of one frame, short of rendering it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from heroframe.arrays import Array, FeatureSet, to_tensor, unpack
from heroframe.artwork import framing
from heroframe.artwork.shapes import shapes_of
from heroframe.features.portraits import sure_boxes
from heroframe.fusion import steering
from heroframe.fusion.faults import faults, sensitive
from heroframe.fusion.reasons import reasons
from heroframe.runtime.bundle import Bundle
from heroframe.v1.result_pb2 import Box, Frame
from heroframe.v1.stages_pb2 import Candidate, Choice, Look, Plan

_DIGITS = 4


@dataclass(frozen=True)
class Judged:
    candidate: Candidate
    features: FeatureSet
    faults: list[str]
    sensitive: list[str]

    @classmethod
    def of(cls, candidate: Candidate, look: Look, bundle: Bundle) -> Self:
        features, tuning = unpack(candidate.features), bundle.tuning
        usable = candidate.scores.values.get("usable", features["usable"][0])
        found = faults(features, look, usable, tuning, fading=candidate.fading)
        return cls(candidate, features, found, sensitive(features, tuning))

    def choice(self, fused: float, plan: Plan, look: Look, needed: Array, bundle: Bundle) -> Choice:
        """`needed` is what a match of each prompt needs. No prompt lifts a frame that has a fault."""
        opinions, bars, tuning = self.candidate.scores.values, self.candidate.bars, bundle.tuning
        pull, matches = 0.0, False
        if look.closeness:
            close, needed = steering.closeness(self.features["siglip"], plan), needed[: 0 if self.faults else None]
            pull, matches = steering.pull(close, plan, look, needed, tuning), steering.matches(close, needed)
        frame = Frame(
            time_seconds=self.candidate.time_seconds,
            system_scores={name: round(value, _DIGITS) for name, value in opinions.items()},
            reasons=["it has faults"] if self.faults else reasons(bundle.manifest.systems, opinions, matches=matches),
            flags=[*self.faults, *self.sensitive],
            faces=map(framing.to_box, sure_boxes(self.features["face_measures"], tuning)),
            picture=Box(left=bars.left, top=bars.top, right=1 - bars.right, bottom=1 - bars.bottom),
        )
        saliency = to_tensor(self.features["saliency"])
        choice = Choice(frame=frame, bars=bars, extent=self.candidate.extent, saliency=saliency)
        lost = tuning.crops.cost * (1 - _crop_fit(choice, plan))
        choice.frame.score = round(steering.steer(fused, pull - lost), _DIGITS)
        return choice


def _crop_fit(choice: Choice, plan: Plan) -> float:
    """How little the frame's crops lose."""
    movie, picture, subject = plan.track.movie, choice.frame.picture, framing.Subject.of(choice)
    ratio = movie.width * (picture.right - picture.left) / (movie.height * (picture.bottom - picture.top))
    shapes = [shape for shape in shapes_of(plan.artwork) if shape.ratio]
    return float(np.mean([framing.frame(subject, ratio, shape.ratio)[1] for shape in shapes] or 1))
