"""Just before render: the frames that an editor names are looked at, and put before the picks."""

import numpy as np

from heroframe.arrays import unpack
from heroframe.errors import HeroframeError, Reason
from heroframe.media.reader import open_reader
from heroframe.media.source import Source
from heroframe.media.timecodes import time_named
from heroframe.models import Models, fuse_opinions, score_features
from heroframe.parallel import in_parallel
from heroframe.stages.extract import described
from heroframe.stages.grouping import extent_around
from heroframe.stages.judging import Judged
from heroframe.stages.moment import Instant
from heroframe.v1.result_pb2 import Pin
from heroframe.v1.stages_pb2 import Choice, Look, Plan, Ranking, Shot


def with_pins(source: Source, plan: Plan, look: Look, ranking: Ranking, models: Models) -> Ranking:
    """The heads run here, since an extractor may be on a machine that reaches no scorer."""

    def pinned(pin: Pin) -> Choice | HeroframeError:
        with open_reader(source, plan.track) as reader:
            try:
                frame = reader.shown_at(time_named(plan.track.movie, pin.time, "the frame's time"))
            except HeroframeError as error:
                if error.reason is not Reason.UNREADABLE_MEDIA:
                    raise
                return error
            moment = Instant.of(frame.time_seconds, frame.picture(), look, fading=False)
            candidate = described(Shot(extent=extent_around(plan, moment.time)), moment, source, reader, models)
        opinions = score_features(models.bundle, unpack(candidate.features), look)
        candidate.scores.values.update(opinions)
        bundle, needed = models.bundle, np.array(ranking.needed)
        choice = Judged.of(candidate, look, bundle).choice(fuse_opinions(bundle, opinions), plan, look, needed, bundle)
        choice.frame.pinned, choice.frame.reasons[:] = True, ["named by an editor"]
        if pin.HasField("box"):
            choice.box.CopyFrom(pin.box)
        return choice

    found = list(in_parallel(pinned, plan.artwork.pins))
    lost = [one.message for one in found if isinstance(one, HeroframeError)]
    if lost and len(lost) == len(found):
        raise HeroframeError(Reason.UNREADABLE_MEDIA, "; ".join(lost))
    edited = Ranking(choices=[one for one in found if isinstance(one, Choice)], unmet=lost)
    edited.MergeFrom(ranking)
    return edited
