"""Extract: find the best moment of each shortlisted shot, and run every descriptor on that frame."""

from collections.abc import Iterable
from functools import partial

import cv2

from heroframe.arrays import Picture, pack
from heroframe.features import lettering, sharpness
from heroframe.features.portraits import Portrait
from heroframe.fusion import faults
from heroframe.media import bars, shots
from heroframe.media.clips import read_clip
from heroframe.media.reader import EPSILON, Reader, open_reader
from heroframe.media.source import Source
from heroframe.models import Models, describe_shot, features_used
from heroframe.times import contains
from heroframe.v1.stages_pb2 import Candidate, Candidates, Look, Plan, Shortlist, Shot

# What fuse needs, whatever the bundle's systems read.
_ALWAYS = (*faults.FEATURES, "dino", "siglip", "sensitive", "portraits", "character", "saliency")
_LOOK_EVERY_SECONDS = 0.12
# The sample is known to be good, so another frame must be this much crisper to replace it.
_CRISPER = 1.06
# The odds of closed eyes against open ones, above which other moments of the shot are looked at.
_BLINK_ODDS = 0.3
_SECOND_LOOKS = 2


def extract(
    source: Source, plan: Plan, shortlist: Shortlist, index: int, models: Models, threads: int = 1
) -> Candidates:
    with open_reader(source, plan.track, threads) as reader:
        group, look = shortlist.groups[index], shortlist.look
        found = [best for shot in group.shots if (best := _best_moment(reader, shot, look, models))]
        for candidate, picture in found:
            describe(candidate, picture, source, reader, models)
    return Candidates(candidates=[candidate for candidate, _ in found])


def describe(candidate: Candidate, picture: Picture, source: Source, reader: Reader, models: Models) -> None:
    clip = partial(read_clip, source, reader, candidate.extent.range, candidate.bars)
    names = sorted({*features_used(models.bundle), *_ALWAYS})
    candidate.features.CopyFrom(pack(describe_shot(picture, clip, names, models)))


def _best_moment(reader: Reader, shot: Shot, look: Look, models: Models) -> tuple[Candidate, Picture] | None:
    glimpses, pictures = _look_around(reader, shot)
    cuts = list(shots.cuts(glimpses, reader.frame_seconds))
    steady = shots.same_shot(glimpses, cuts, shot.time_seconds)
    times = [glimpse.time_seconds for glimpse in steady if glimpse.time_seconds in pictures]
    if not times:
        return None
    cut_off = {time: bars.bars_of(pictures[time], look.bars) for time in times}
    pictures = {time: bars.crop(pictures[time], cut_off[time]) for time in times}

    greys = {time: cv2.cvtColor(pictures[time], cv2.COLOR_RGB2GRAY) for time in times}
    times.sort(key=lambda time: -sharpness.measure(greys[time])[1] * (_CRISPER if time == shot.time_seconds else 1))
    # A subtitle that comes on makes its frame the crispest.
    clear = (time for time in times if not faults.subtitled(lettering.measure(greys[time], models.bundle), look))
    best = _with_open_eyes(next(clear, times[0]), clear, pictures, models)
    candidate = Candidate(
        time_seconds=best, extent=shot.extent, fading=shots.is_fading(steady, best), bars=cut_off[best]
    )
    candidate.shot_number, known = shot.number, candidate.extent
    known.range.start_seconds = min(known.range.start_seconds, steady[0].time_seconds)
    known.range.end_seconds = max(known.range.end_seconds, steady[-1].time_seconds + reader.frame_seconds)
    for cut in reversed(cuts):
        if cut.end_seconds == steady[0].time_seconds:
            known.range.start_seconds, known.start_found = cut.end_seconds, True
        elif cut.end_seconds > best:
            known.range.end_seconds, known.end_found = cut.start_seconds, True
    return candidate, pictures[best]


def _with_open_eyes(crispest: float, others: Iterable[float], pictures: dict[float, Picture], models: Models) -> float:
    """The crispest moment, unless it may be a blink and one of the others furthest from it is plainly better."""

    def face_at(time: float) -> Portrait:
        return Portrait(*models.describe([pictures[time]], ["portraits"])[0]["portraits"][0])

    def may_blink(face: Portrait) -> bool:
        return face.confidence > 0.7 and face.closed > _BLINK_ODDS * face.open

    best, face = crispest, face_at(crispest)
    for time in sorted(others, key=lambda time: -abs(time - crispest))[:_SECOND_LOOKS] if may_blink(face) else ():
        if may_blink(face) and (other := face_at(time)).open * other.confidence > 1.15 * face.open * face.confidence:
            best, face = time, other
    return best


def _look_around(reader: Reader, shot: Shot) -> tuple[list[shots.Glimpse], dict[float, Picture]]:
    """A glimpse of each frame in the search, and pictures of the few that could be picked."""
    glimpses, pictures, last = [], {}, -1.0
    # In a window of a few frames, the sample may be one that coarse decoding leaves out.
    coarse = shot.allowed.end_seconds - shot.allowed.start_seconds > 1
    for frame in reader.frames(shot.search.start_seconds, shot.search.end_seconds, coarse=coarse):
        time = frame.time_seconds
        glimpses.append(shots.Glimpse.of(frame))
        if time == shot.time_seconds or (time > last + _LOOK_EVERY_SECONDS and contains(shot.allowed, time + EPSILON)):
            pictures[time], last = frame.picture(), time
    return glimpses, pictures
