"""Extract: find the best moment of each shortlisted shot, and run every descriptor on that frame."""

import io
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
from heroframe.media.stills import read_still
from heroframe.models import Models, describe_shot, features_used
from heroframe.systems.look import LOOK_FEATURES
from heroframe.times import contains
from heroframe.v1.stages_pb2 import Candidate, Candidates, Look, Plan, Shortlist, Shot

# What score and fuse need, whatever the bundle's systems read.
_ALWAYS = (*faults.FEATURES, *LOOK_FEATURES, "outline", "siglip", "sensitive", "portraits", "saliency")
_LOOK_EVERY_SECONDS = 0.12
# How far a search may run over, where coarse decoding gives few frames.
_GRACE_SECONDS = 0.25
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
    """The screen has chosen among the moments of a watched shot, so a kept picture stands unless it may blink."""
    if shot.jpeg:
        candidate, picture = _candidate(shot, shot.time_seconds, read_still(io.BytesIO(shot.jpeg)), look)
        if shot.repeat or not _may_blink(_main_face(picture, models)):
            return candidate, picture
    glimpses, whole = _look_around(reader, shot)
    steady = shots.same_shot(glimpses, list(shots.cuts(glimpses, reader.frame_seconds)), shot.time_seconds)
    moments = {t: _candidate(shot, t, whole[t], look) for t in (g.time_seconds for g in steady) if t in whole}
    if not moments:
        return None
    pictures = {time: picture for time, (_, picture) in moments.items()}
    greys = {time: cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for time, picture in pictures.items()}
    times = sorted(greys, key=lambda t: -sharpness.measure(greys[t])[1] * (_CRISPER if t == shot.time_seconds else 1))
    # A subtitle that comes on makes its frame the crispest.
    clear = (time for time in times if not faults.subtitled(lettering.measure(greys[time], models.bundle), look))
    candidate, picture = moments[_with_open_eyes(next(clear, times[0]), clear, pictures, models)]
    candidate.fading |= shots.is_fading(steady, candidate.time_seconds)
    return candidate, picture


def _candidate(shot: Shot, time: float, whole: Picture, look: Look) -> tuple[Candidate, Picture]:
    candidate = Candidate(
        time_seconds=time,
        extent=shot.extent,
        bars=bars.bars_of(whole, look.bars),
        fading=shot.fading and time == shot.time_seconds,
        shot_number=shot.number,
        tier=shot.tier,
    )
    return candidate, bars.crop(whole, candidate.bars)


def _main_face(picture: Picture, models: Models) -> Portrait:
    return Portrait(*models.describe([picture], ["portraits"])[0]["portraits"][0])


def _may_blink(face: Portrait) -> bool:
    return face.confidence > 0.7 and face.closed > _BLINK_ODDS * face.open


def _with_open_eyes(crispest: float, others: Iterable[float], pictures: dict[float, Picture], models: Models) -> float:
    """The crispest moment, unless it may be a blink and one of the others furthest from it is plainly better."""
    best, face = crispest, _main_face(pictures[crispest], models)
    for time in sorted(others, key=lambda time: -abs(time - crispest))[:_SECOND_LOOKS] if _may_blink(face) else ():
        if _may_blink(face):
            other = _main_face(pictures[time], models)
            if other.open * other.confidence > 1.15 * face.open * face.confidence:
                best, face = time, other
    return best


def _look_around(reader: Reader, shot: Shot) -> tuple[list[shots.Glimpse], dict[float, Picture]]:
    """A glimpse of each frame in the search, and pictures of the few that could be picked."""
    glimpses, pictures, last = list[shots.Glimpse](), {}, -1.0
    # In a window of a few frames, the sample may be one that coarse decoding leaves out.
    coarse = shot.allowed.end_seconds - shot.allowed.start_seconds > 1
    for frame in reader.frames(
        shot.search.start_seconds, shot.search.end_seconds + _GRACE_SECONDS * coarse, coarse=coarse
    ):
        time = frame.time_seconds
        glimpses.append(shots.Glimpse.of(frame))
        if time == shot.time_seconds or (time > last + _LOOK_EVERY_SECONDS and contains(shot.allowed, time + EPSILON)):
            pictures[time], last = frame.picture(), time
        # It takes three frames to see a fade.
        if len(glimpses) >= 3 and time >= max(shot.time_seconds, shot.search.end_seconds - 2 * reader.frame_seconds):
            break
    return glimpses, pictures
