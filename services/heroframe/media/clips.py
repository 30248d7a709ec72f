"""A shot as the video descriptors take it: a few pictures, small frames for motion, and its sound."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import av
import numpy as np

from heroframe.arrays import Array, Picture
from heroframe.media import bars
from heroframe.media.opening import open_container
from heroframe.media.reader import Reader
from heroframe.media.shots import Glimpse
from heroframe.media.source import Source
from heroframe.v1.result_pb2 import TimeRange
from heroframe.v1.stages_pb2 import Bars, Track

SAMPLE_RATE = 16_000
_PICTURES = 4
# Of a longer shot, only the middle is read.
_LONGEST_SECONDS = 6


@dataclass(frozen=True)
class Clip:
    pictures: list[Picture]
    glimpses: list[Glimpse]
    # Mono, from -1 to 1; empty where the movie has none.
    sound: Callable[[], Array]


def read_clip(source: Source, reader: Reader, shot: TimeRange, cut_off: Bars) -> Clip:
    excess = max(shot.end_seconds - shot.start_seconds - _LONGEST_SECONDS, 0) / 2
    start, end = shot.start_seconds + excess, shot.end_seconds - excess
    pictures: list[Picture] = []
    glimpses = []
    for frame in reader.frames(start, end):
        glimpses.append(Glimpse.of(frame))
        if frame.time_seconds >= start + (end - start) * len(pictures) / _PICTURES or not pictures:
            pictures.append(bars.crop(frame.picture(), cut_off))
    if not pictures:  # One frame may stay on screen through the whole span.
        pictures.append(bars.crop(reader.shown_at(start).picture(), cut_off))
    return Clip(pictures, glimpses, partial(_read_sound, source, reader.track, start, end))


def _read_sound(source: Source, track: Track, start: float, end: float) -> Array:
    parts = [np.zeros(0, np.float32)]
    with open_container(source) as container:
        stream = next((s for s in container.av.streams.audio if s.codec_context), None)
        if stream is None or not stream.time_base:
            return parts[0]
        origin = float(track.first_pts * (container.av.streams[track.stream_index].time_base or 0))
        container.seek(stream, int((origin + max(start - 1, 0)) / stream.time_base))
        resampler = av.AudioResampler("flt", "mono", SAMPLE_RATE)
        for packet in container.packets(stream):
            time = float((packet.pts or 0) * stream.time_base) - origin
            if time >= end:
                break
            try:
                frames = [even for frame in stream.decode(packet) for even in resampler.resample(frame)]
            except (av.FFmpegError, ValueError):  # Damaged sound is silence; the picture decides the pick.
                continue
            parts += [frame.to_ndarray()[0] for frame in frames if time >= start]
    return np.concatenate(parts)
