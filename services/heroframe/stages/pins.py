"""Just before render: the frames that an editor names are looked at, and put before the picks."""

from heroframe.arrays import unpack
from heroframe.media import bars
from heroframe.media.reader import open_reader
from heroframe.media.source import Source
from heroframe.media.timecodes import time_named
from heroframe.models import Models, fuse_opinions, score_features
from heroframe.parallel import in_parallel
from heroframe.stages.extract import describe
from heroframe.stages.fuse import judge
from heroframe.stages.grouping import extent_around
from heroframe.v1.result_pb2 import Pin
from heroframe.v1.stages_pb2 import Candidate, Choice, Look, Plan, Ranking


def with_pins(source: Source, plan: Plan, look: Look, ranking: Ranking, models: Models) -> Ranking:
    """The heads run here, since an extractor may be on a machine that reaches no scorer."""

    def pinned(pin: Pin) -> Choice:
        with open_reader(source, plan.track) as reader:
            frame = reader.shown_at(time_named(plan.track.movie, pin.time, "the frame's time"))
            time, picture = frame.time_seconds, frame.picture()
            candidate = Candidate(time_seconds=time, extent=extent_around(plan, time))
            candidate.bars.CopyFrom(bars.bars_of(picture, look.bars))
            describe(candidate, bars.crop(picture, candidate.bars), source, reader, models)
        opinions = score_features(models.bundle, unpack(candidate.features), look)
        candidate.scores.values.update(opinions)
        choice = judge(candidate, fuse_opinions(models.bundle, opinions), plan, look, models.bundle.manifest)
        choice.frame.pinned, choice.frame.reasons[:] = True, ["named by an editor"]
        if pin.HasField("box"):
            choice.box.CopyFrom(pin.box)
        return choice

    edited = Ranking(choices=in_parallel(pinned, plan.artwork.pins))
    edited.MergeFrom(ranking)
    return edited
