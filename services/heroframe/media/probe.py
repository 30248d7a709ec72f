"""Learns a movie's facts and where its keyframes are, reading as little as the container allows."""

from collections.abc import Iterator
from itertools import islice

import av
from av.stream import Disposition
from av.video.frame import PictureType, VideoFrame
from av.video.stream import VideoStream

from heroframe.errors import HeroframeError, Reason
from heroframe.limits import MAX_FRAME_PIXELS
from heroframe.media import dvd
from heroframe.media.aperture import find_aperture, pixel_shape
from heroframe.media.colour import is_hdr
from heroframe.media.container import Container
from heroframe.media.decoder import Decoder, VideoPacket, unknown_codec
from heroframe.media.filters import Cropper
from heroframe.media.frame import display_size, has_alpha, is_mirrored
from heroframe.media.opening import open_container
from heroframe.media.scan import scan_timeline, stream_of
from heroframe.media.segments import Segments
from heroframe.media.side_data import check_dolby_vision, side_data_of
from heroframe.media.source import Source
from heroframe.v1.result_pb2 import Movie
from heroframe.v1.stages_pb2 import Track

_STILL_CODECS = {"mjpeg", "png", "bmp", "gif"}
# These store decoding order only, so FFmpeg's display times are guesses.
_UNTIMED_FORMATS = {"avi", "h264", "hevc", "m4v", "mpegvideo"}
_FASTEST_RATE = 10_000
_PACKETS_TO_FIRST_FRAME = 3000


def probe(source: Source) -> Track:
    with open_container(source) as container:
        if isinstance(container, Segments):
            container.check_names()
        track = Track(stream_index=_main_stream(container).index)
        _read_first_frames(container, track)
        track.movie.name, track.movie.size_bytes, track.movie.digest = source.name, container.size, container.digest
        track.unseen = _unseen(container, track) if track.counted else 0
        scan_timeline(container, track)
    track.warnings.extend(dvd.lacking(source))
    return track


def _main_stream(container: Container) -> VideoStream:
    streams = [s for s in container.av.streams.video if not s.disposition & Disposition.attached_pic]
    if not streams:
        raise HeroframeError(Reason.NO_VIDEO, "the file has no video track")
    known = [s for s in streams if s.codec_context is not None]
    if not known:
        raise unknown_codec()
    return max(
        known,
        key=lambda s: (
            s.codec_context.name not in _STILL_CODECS and s.frames != 1,
            s.codec_context.width * s.codec_context.height,
            bool(s.disposition & Disposition.default),
        ),
    )


def _read_first_frames(container: Container, track: Track) -> None:
    codec = stream_of(container, track).codec_context
    if codec.width * codec.height > MAX_FRAME_PIXELS:
        message = f"the video is {codec.width}×{codec.height}; the limit is {MAX_FRAME_PIXELS:,} pixels a frame"
        raise HeroframeError(Reason.LIMIT_EXCEEDED, message)
    wanted = 12 if container.av.format.name in _UNTIMED_FORMATS else 1
    frames = _decode_start(container, track, wanted)
    if not frames:
        track.lenient = True
        container.rewind()
        frames = _decode_start(container, track, wanted)
    stream = stream_of(container, track)
    if not frames:
        name = stream.codec_context.codec.canonical_name
        container.rewind()
        packets = islice(container.packets(stream_of(container, track)), _PACKETS_TO_FIRST_FRAME)
        why = "" if any(packet.is_keyframe for packet in packets) else ", since it has no keyframe to start from"
        raise HeroframeError(Reason.UNREADABLE_MEDIA, f"no frame of the {name} video can be decoded{why}")
    first, times = frames[0], [frame.pts for frame in frames if frame.pts is not None]
    track.counted = len(times) < len(frames) or times != sorted(set(times))
    track.first_pts = first.pts or 0
    track.interlaced, track.mirrored = first.interlaced_frame, is_mirrored(first)
    side_data = side_data_of(container, stream)
    check_dolby_vision(side_data, first)
    if aperture := find_aperture(container, stream, side_data, first):
        track.aperture.CopyFrom(aperture)
    if stream.codec_context.name == "rawvideo" and has_alpha(first):
        track.opaque = not first.to_ndarray(format="rgba")[..., 3].any()
    width, height = display_size(Cropper(track.aperture)(first), pixel_shape(stream, track))
    tags = (stream.metadata, container.av.metadata, *(data.metadata for data in container.av.streams.data))
    track.movie.CopyFrom(
        Movie(
            width=width,
            height=height,
            frame_rate=_frame_rate(stream, track.counted),
            codec=stream.codec_context.codec.canonical_name,
            container=container.kind,
            hdr=is_hdr(first),
            start_timecode=next((tag["timecode"] for tag in tags if "timecode" in tag), ""),
        )
    )


def _decode_start(container: Container, track: Track, count: int) -> list[VideoFrame]:
    stream = stream_of(container, track)
    decoder = Decoder(lenient=track.lenient)
    packets = islice(container.packets(stream), _PACKETS_TO_FIRST_FRAME)
    return list(islice((f for f in decoder.run(packets) if isinstance(f, av.VideoFrame)), count))


def _unseen(container: Container, track: Track) -> int:
    """How many packets come before the first I- or P-frame that can be shown."""
    container.rewind()

    def numbered() -> Iterator[VideoPacket]:
        for number, packet in enumerate(
            islice(container.packets(stream_of(container, track)), _PACKETS_TO_FIRST_FRAME)
        ):
            packet.pts = packet.dts = number
            yield packet

    frames = (frame for frame in Decoder(lenient=track.lenient).run(numbered()) if isinstance(frame, VideoFrame))
    return next((frame.pts or 0 for frame in frames if frame.pict_type != PictureType.B), 0)


def _frame_rate(stream: VideoStream, counted: bool) -> float:
    nominal, average = float(stream.guessed_rate or 0), float(stream.average_rate or 0)
    # Rounded timestamps nudge the average off a constant rate. DV's demuxer gives its clock's rate for it.
    if nominal and (counted or not 0 < average < _FASTEST_RATE or abs(average / nominal - 1) < 0.0005):
        return nominal
    return average or 25.0
