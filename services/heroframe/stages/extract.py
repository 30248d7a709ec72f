"""Extract: find the best moment of each shortlisted shot, and run every descriptor on that frame."""

from functools import partial

from heroframe.arrays import pack
from heroframe.fusion import faults, scenes
from heroframe.media.clips import read_clip
from heroframe.media.reader import Reader, open_reader
from heroframe.media.source import Source
from heroframe.models import Models, describe_shot, features_used
from heroframe.stages.moment import Instant, best_moment
from heroframe.systems.look import LOOK_FEATURES
from heroframe.v1.stages_pb2 import Candidate, Candidates, Plan, Shortlist, Shot

# What score and fuse need, whatever the bundle's systems read.
_ALWAYS = (*faults.FEATURES, *scenes.FEATURES, *LOOK_FEATURES, "outline", "siglip", "sensitive", "saliency")


def extract(
    source: Source, plan: Plan, shortlist: Shortlist, index: int, models: Models, threads: int = 1
) -> Candidates:
    with open_reader(source, plan.track, threads) as reader:
        found = [(shot, best_moment(reader, shot, shortlist.look, models)) for shot in shortlist.groups[index].shots]
        return Candidates(candidates=[described(shot, best, source, reader, models) for shot, best in found if best])


def described(shot: Shot, moment: Instant, source: Source, reader: Reader, models: Models) -> Candidate:
    clip = partial(read_clip, source, reader, shot.extent.range, moment.bars)
    names = sorted({*features_used(models.bundle), *_ALWAYS}.difference(moment.features))
    return Candidate(
        time_seconds=moment.time,
        extent=shot.extent,
        bars=moment.bars,
        features=pack(moment.features | describe_shot(moment.picture, clip, names, models)),
        fading=moment.fading,
        shot_number=shot.number,
        tier=shot.tier,
        sought=shot.sought,
    )
