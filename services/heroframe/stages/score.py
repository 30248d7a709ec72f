"""Score: the candidates complete the movie's look, and each system gives its own opinion of each."""

from collections.abc import Sequence

from heroframe.arrays import unpack
from heroframe.errors import HeroframeError, Reason
from heroframe.media.shots import SAME_PICTURE_CHANGE, distinct
from heroframe.models import Models
from heroframe.systems.look import with_content
from heroframe.v1.stages_pb2 import Candidates, Shortlist

_MOST_FOR_LOOK = 200


def too_damaged() -> HeroframeError:
    return HeroframeError(Reason.UNREADABLE_MEDIA, "the video is too damaged to give a sound frame")


def score(shortlist: Shortlist, groups: Sequence[Candidates], models: Models) -> Candidates:
    scored = Candidates(candidates=[candidate for group in groups for candidate in group.candidates])
    described = [unpack(candidate.features) for candidate in scored.candidates]
    # The others come and go with the count and the prompt, and must not change a score.
    first = [row for one, row in zip(scored.candidates, described, strict=True) if not (one.tier or one.sought)]
    if not first:
        raise too_damaged()
    first = first[:: -(-len(first) // _MOST_FOR_LOOK)]
    varied = distinct([features["outline"] for features in first], SAME_PICTURE_CHANGE)
    scored.look.CopyFrom(with_content(shortlist.look, [first[index] for index in varied], models.bundle.tuning))
    for candidate, row in zip(scored.candidates, models.score(described, scored.look), strict=True):
        candidate.scores.values.update(row)
    return scored
