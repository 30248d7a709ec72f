"""Part of extract: the best moment near a sample. It is crisp, has no subtitle, and is no blink or half a word."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from heroframe.arrays import FeatureSet, Picture
from heroframe.features import lettering, sharpness
from heroframe.features.portraits import Portrait
from heroframe.fusion import faults
from heroframe.media import bars, shots
from heroframe.media.reader import EPSILON, Reader
from heroframe.media.stills import read_still
from heroframe.models import Models
from heroframe.runtime.tuning import Tuning
from heroframe.stages.tracking import best_expressions
from heroframe.times import contains, span
from heroframe.v1.result_pb2 import TimeRange
from heroframe.v1.stages_pb2 import Bars, Look, Shot

_LOOK_EVERY_SECONDS = 0.12
# Every frame, up to 30 a second.
_FOLLOW_EVERY_SECONDS = 0.03
# How far a search may run over, where coarse decoding gives few frames.
_GRACE_SECONDS = 0.25
_OF_FACES = ("face_measures", "portraits", "character")


@dataclass
class Instant:
    time: float
    # Without its bars.
    picture: Picture
    bars: Bars
    fading: bool = False
    # What has been described of it already.
    features: FeatureSet = field(default_factory=dict)

    @classmethod
    def of(cls, time: float, whole: Picture, look: Look, *, fading: bool) -> "Instant":
        found = bars.bars_of(bars.blanked(whole, look.ticker), look.bars)
        return cls(time, bars.crop(whole, found), found, fading)

    def grey(self) -> Picture:
        return cv2.cvtColor(self.picture, cv2.COLOR_RGB2GRAY)  # type: ignore[return-value]

    def face(self, models: Models) -> Portrait:
        self.features = self.features or models.describe([self.picture], _OF_FACES)[0]
        return Portrait(*self.features["face_measures"][0])


def best_moment(reader: Reader, shot: Shot, look: Look, models: Models) -> Instant | None:
    """The screen has chosen among the moments of a watched shot, so a kept picture stands if its face is sound."""
    tuning, near = models.bundle.tuning, list[Instant]()
    if shot.jpeg:
        best = Instant.of(shot.time_seconds, read_still(io.BytesIO(shot.jpeg)), look, fading=shot.fading)
    elif near := _moments(reader, shot, shot.search, look, every_frame=False):
        best = _first_clear(_crispest_first(near, shot, tuning), look, models)
    else:
        return None
    if shot.settled:
        return best
    face = best.face(models)
    if face.person and _in_doubt(face, tuning):
        return _followed(best, reader, shot, look, models)
    if not face.person and _may_blink(face, tuning):
        others = near or _moments(reader, shot, shot.search, look, every_frame=False)
        return with_open_eyes(
            best, [one for one in others if one.time != best.time and _is_clear(one, look, models)], models
        )
    return best


def _in_doubt(face: Portrait, tuning: Tuning) -> bool:
    """Narrow eyes raise the doubt too. Only the same face's other frames can settle it."""
    doubt = face.closed > tuning.moment.blink_odds * face.open or face.speaking > tuning.moment.speaking
    return bool(doubt and face.confidence > tuning.faces.sure)


def _may_blink(face: Portrait, tuning: Tuning) -> bool:
    return face.confidence > tuning.character.sure and face.closed > tuning.moment.rough_blink_odds * face.open  # type: ignore[no-any-return]


def _followed(start: Instant, reader: Reader, shot: Shot, look: Look, models: Models) -> Instant:
    """A blink or a word outlasts the usual search, so this one is longer."""
    time, longer = shot.time_seconds, models.bundle.tuning.moment.longer
    first, last = (time + longer * (end - time) for end in (shot.search.start_seconds, shot.search.end_seconds))
    end = max(shot.extent.widest.end_seconds, shot.search.end_seconds)
    moments = _moments(
        reader, shot, span(max(first, shot.extent.range.start_seconds), min(last, end)), look, every_frame=True
    )
    # Frames that the decoder holds would otherwise turn up in the next shot's coarse search.
    reader.forget()
    if not moments:
        return start
    place = int(np.argmin([abs(one.time - start.time) for one in moments]))
    moments[place] = start
    order = best_expressions([one.picture for one in moments], place, start.face(models), models)
    return _first_clear([moments[index] for index in order], look, models)


def with_open_eyes(best: Instant, others: Iterable[Instant], models: Models) -> Instant:
    """For a face without landmarks. It stands unless one of the moments furthest from it is plainly better."""
    tuning, time = models.bundle.tuning, best.time
    for other in sorted(others, key=lambda one: -abs(one.time - time))[: tuning.moment.second_looks]:
        if _may_blink(face := best.face(models), tuning):
            rival = other.face(models)
            if rival.open * rival.confidence > tuning.moment.rough_better * face.open * face.confidence:
                best = other
    return best


def _crispest_first(moments: Sequence[Instant], shot: Shot, tuning: Tuning) -> list[Instant]:
    """The sample is known to be good, and so has a head start."""
    start = tuning.moment.head_start
    return sorted(moments, key=lambda m: -sharpness.measure(m.grey())[1] * (1 + start * (m.time == shot.time_seconds)))


def _is_clear(moment: Instant, look: Look, models: Models) -> bool:
    bundle = models.bundle
    return not (moment.fading or faults.subtitled(lettering.measure(moment.grey(), bundle), look, bundle.tuning))


def _first_clear(best_first: Sequence[Instant], look: Look, models: Models) -> Instant:
    """A subtitle that comes on makes its frame the crispest."""
    return next((one for one in best_first if _is_clear(one, look, models)), best_first[0])


def _moments(reader: Reader, shot: Shot, search: TimeRange, look: Look, *, every_frame: bool) -> list[Instant]:
    """The frames of the search that could be picked, and that no cut parts from the sample."""
    glimpses, pictures, last = list[shots.Glimpse](), {}, -1.0
    # In a window of a few frames, the sample may be one that coarse decoding leaves out.
    coarse = not every_frame and shot.allowed.end_seconds - shot.allowed.start_seconds > 1
    step = _FOLLOW_EVERY_SECONDS if every_frame else _LOOK_EVERY_SECONDS
    for frame in reader.frames(search.start_seconds, search.end_seconds + _GRACE_SECONDS * coarse, coarse=coarse):
        time = frame.time_seconds
        glimpses.append(shots.Glimpse.of(frame))
        if time == shot.time_seconds or (time > last + step and contains(shot.allowed, time + EPSILON)):
            pictures[time], last = frame.picture(), time
        # It takes three frames to see a fade.
        if len(glimpses) >= 3 and time >= max(shot.time_seconds, search.end_seconds - 2 * reader.frame_seconds):
            break
    steady = shots.same_shot(glimpses, list(shots.cuts(glimpses, reader.frame_seconds)), shot.time_seconds)
    return [
        Instant.of(
            time,
            pictures[time],
            look,
            fading=(shot.fading and time == shot.time_seconds) or shots.is_fading(steady, time),
        )
        for time in (glimpse.time_seconds for glimpse in steady)
        if time in pictures
    ]
