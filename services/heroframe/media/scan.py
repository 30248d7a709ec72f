"""Part of probe: how long a movie is and where its keyframes are, from as little of it as the container allows."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

import av
import numpy as np
from av.video.stream import VideoStream

from heroframe.errors import HeroframeError, Reason
from heroframe.limits import MAX_DURATION_SECONDS
from heroframe.media.container import Container
from heroframe.media.decoder import VideoPacket
from heroframe.media.segments import Segments
from heroframe.media.sequences import Sequence
from heroframe.v1.result_pb2 import TimeRange
from heroframe.v1.stages_pb2 import Track

# Past this size, a file without an index is not read through if its start has steady keyframes.
_SCAN_BYTES = 256 << 20
_SCAN_SECONDS = 60
_LANDMARK_FRAMES = 250
_STEADY_GAP_SECONDS = 5
_CLOSEST_KEYFRAMES_SECONDS = 0.2


def scan_timeline(container: Container, track: Track) -> None:
    """Fills in the track's duration, its keyframes, and any end that is missing."""
    if isinstance(container, Segments):
        promised, scan = 0.0, _from_manifest(container, track)
    elif isinstance(container, Sequence):
        track.movie.frame_rate = float(container.rate)
        track.warnings.extend(container.warnings)
        _check_duration(promised := float(container.count / container.rate))
        scan = _Scan((np.arange(container.count) / track.movie.frame_rate).tolist(), promised)
    else:
        promised = _promised_seconds(container, stream_of(container, track), track)
        scan = _from_index(container, track, promised) or _from_packets(container, track, promised)
    track.movie.duration_seconds = max(scan.end, 1 / track.movie.frame_rate)
    _check_duration(track.movie.duration_seconds)
    track.keyframes.extend(_thin(scan.keyframes))
    if promised > max(scan.end, scan.end_of_all) + 1 and not track.counted:
        track.missing.CopyFrom(TimeRange(start_seconds=scan.end, end_seconds=promised))


def stream_of(container: Container, track: Track) -> VideoStream:
    stream = container.av.streams[track.stream_index]
    assert isinstance(stream, VideoStream)
    return stream


def _promised_seconds(container: Container, stream: VideoStream, track: Track) -> float:
    if container.kind == "avi" and stream.frames:  # FFmpeg scales its duration down to the bytes that are there.
        return _seconds(stream, stream.frames - track.first_pts)
    if stream.duration and stream.time_base:
        # A recording that was joined late starts with frames that cannot be decoded.
        unseen = 0 if stream.start_time is None or track.counted else max(track.first_pts - stream.start_time, 0)
        return _seconds(stream, stream.duration - unseen)
    return max((container.av.duration or 0) / av.time_base - _seconds(stream, track.first_pts), 0)


def _seconds(stream: VideoStream, pts: int) -> float:
    return float(pts * (stream.time_base or 0))


def _check_duration(seconds: float) -> None:
    if seconds > MAX_DURATION_SECONDS:
        message = f"the movie lasts over {seconds / 3600:.1f} hours; the limit is {MAX_DURATION_SECONDS // 3600}"
        raise HeroframeError(Reason.LIMIT_EXCEEDED, message)


@dataclass
class _Scan:
    keyframes: list[float] = field(default_factory=list)
    end: float = 0
    # Other tracks may run on after the video; only a file that stops before all of them is cut short.
    end_of_all: float = 0
    jumps: bool = False
    # The frames that were read, and their lengths together.
    frames: int = 0
    seconds: float = 0


def _scan(container: Container, track: Track, until: float = np.inf) -> _Scan:
    """Read packets from the current position, without decoding."""
    scan, stream, landmark = _Scan(), stream_of(container, track), 0
    recent: deque[float] = deque(maxlen=8)
    origin, step = _seconds(stream, track.first_pts), 1 / track.movie.frame_rate
    lag = 17 * step  # No codec shows a frame further than this before one that it stored earlier.
    may_jump = container.av.format.name in ("mpegts", "mpeg")
    for packet in container.packets():
        base = float(packet.time_base or 0)
        time = None if packet.pts is None else packet.pts * base - origin
        if packet.stream_index != track.stream_index:
            scan.end_of_all = max(scan.end_of_all, (time or 0) + (packet.duration or 0) * base)
            continue
        length = (packet.duration or 0) * base or step
        number, scan.frames, scan.seconds = scan.frames - track.unseen, scan.frames + 1, scan.seconds + length
        if track.counted:
            time, length = number * step, step
            if may_jump and packet.is_keyframe and packet.pos and number >= landmark + _LANDMARK_FRAMES:
                track.landmarks[landmark := number] = packet.pos
        if time is None or packet.is_discard:
            continue
        # These clocks restart where recordings were joined, and repeat where FFmpeg had to guess.
        scan.jumps |= may_jump and bool(recent) and (time in recent or not -lag < time - recent[-1] < 60)
        recent.append(time)
        scan.end = max(scan.end, time + length)
        if packet.is_keyframe:
            scan.keyframes.append(time)
        if scan.jumps or time > min(until, MAX_DURATION_SECONDS + 60):
            break
    return scan


def _from_manifest(container: Segments, track: Track) -> _Scan:
    """Reads the first segment for the pace of keyframes, and the last for the end."""
    starts, stream, frame = container.starts, stream_of(container, track), 1 / track.movie.frame_rate
    _check_duration(starts[-1])

    def timed(start: float, end: float) -> Iterator[tuple[float, VideoPacket]]:
        container.seek(stream, track.first_pts + int((start + frame) / _seconds(stream, 1)))
        packets = ((_seconds(stream, (p.pts or 0) - track.first_pts), p) for p in container.packets(stream))
        return takewhile(lambda found: found[0] < end, packets)

    seen = min(starts[1], _SCAN_SECONDS)
    keyframes = [time for time, packet in timed(0, seen - frame) if packet.is_keyframe]
    step = max(np.diff([0, *keyframes, seen]).max(), _CLOSEST_KEYFRAMES_SECONDS)
    ending = timed(max(starts[-2], starts[-1] - _SCAN_SECONDS), np.inf)
    end = max((time + (_seconds(stream, packet.duration or 0) or frame) for time, packet in ending), default=starts[-1])
    inner = (np.arange(start, max(stop - step / 2, start + frame), step) for start, stop in pairwise(starts))
    return _Scan([time for times in inner for time in times.tolist() if time < end], end)


def _from_index(container: Container, track: Track, promised: float) -> _Scan | None:
    stream, kind = stream_of(container, track), track.movie.container
    if track.counted or kind not in ("mov", "matroska", "avi"):
        return None
    if kind == "matroska":  # Its index loads on the first seek.
        container.seek(stream, track.first_pts + int((promised or MAX_DURATION_SECONDS) / _seconds(stream, 1)))
    elif len(stream.index_entries) < 0.9 * promised * track.movie.frame_rate:
        return None  # Fragmented files index only the fragments read so far.
    stamps = [e.timestamp for e in stream.index_entries if e.is_keyframe and e.pos + e.size <= container.size]
    if not stamps or not container.seek(stream, stamps[-1]):
        return None
    scan = _scan(container, track)
    # MP4 indexes decoding times, which run ahead of display by the reordering delay.
    delay = max(track.first_pts - stamps[0], 0) if _seconds(stream, track.first_pts - stamps[0]) < 0.5 else 0
    tick = _seconds(stream, 1)
    scan.keyframes = [(stamp + delay - track.first_pts) * tick for stamp in stamps] + scan.keyframes
    return scan if scan.end else None


def _from_packets(container: Container, track: Track, promised: float) -> _Scan:
    if container.size > _SCAN_BYTES and promised > 2 * _SCAN_SECONDS and not track.counted:
        container.rewind()
        start = _scan(container, track, until=_SCAN_SECONDS)
        gaps = [later - earlier for earlier, later in pairwise([*start.keyframes, start.end])]
        # Joined recordings restart their clock; then the length does not fit the size.
        likely = start.end * container.size / max(container.position, 1)
        if gaps and max(gaps) < _STEADY_GAP_SECONDS and not start.jumps and 0.6 < promised / likely < 3:
            _check_duration(promised)
            if _holds_its_promise(container, track, promised):
                step = max(float(np.median(gaps)), _CLOSEST_KEYFRAMES_SECONDS)
                return _Scan(np.arange(0, promised, step).tolist(), promised)
    container.rewind()
    scan = _scan(container, track)
    if scan.jumps:
        track.counted = True
        return _from_packets(container, track, promised)
    # Film on an NTSC disc has 24 frames a second, whose flags say which fields to show twice.
    rate = scan.frames / (scan.seconds or np.inf)
    if track.counted and track.movie.codec == "mpeg2video" and 0.78 < rate / track.movie.frame_rate < 0.99:
        slower, track.movie.frame_rate = track.movie.frame_rate / rate, rate
        return _Scan([time * slower for time in scan.keyframes], scan.end * slower)
    return scan


def _holds_its_promise(container: Container, track: Track, promised: float) -> bool:
    """Whether a few times are really there, each about as far into the file as into the movie."""
    stream = stream_of(container, track)
    for share in (0.25, 0.5, 0.75, 1 - 3 / promised):
        time = share * promised
        found = (
            container.seek(stream, track.first_pts + int(time / _seconds(stream, 1)))
            and _scan(container, track, until=time).end
        )
        if not time < found < time + 10 or abs(container.position / container.size - share) > 0.15:
            return False
    return True


def _thin(times: Iterable[float]) -> list[float]:
    kept = [0.0]
    for time in sorted(times):
        if time >= kept[-1] + _CLOSEST_KEYFRAMES_SECONDS:
            kept.append(time)
    return kept
