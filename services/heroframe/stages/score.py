"""Score: each system gives its own opinion of each candidate."""

from collections.abc import Sequence

from heroframe.arrays import unpack
from heroframe.errors import HeroframeError, Reason
from heroframe.models import Models
from heroframe.v1.stages_pb2 import Candidates, Shortlist


def too_damaged() -> HeroframeError:
    return HeroframeError(Reason.UNREADABLE_MEDIA, "the video is too damaged to give a sound frame")


def score(shortlist: Shortlist, groups: Sequence[Candidates], models: Models) -> Candidates:
    scored = Candidates(candidates=[candidate for group in groups for candidate in group.candidates])
    if not scored.candidates and any(group.shots for group in shortlist.groups):
        raise too_damaged()
    opinions = models.score([unpack(candidate.features) for candidate in scored.candidates], shortlist.look)
    for candidate, row in zip(scored.candidates, opinions, strict=True):
        candidate.scores.values.update(row)
    return scored
