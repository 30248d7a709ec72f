"""Opens a movie so that FFmpeg can read those bytes and nothing else."""

import io
from collections import deque
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import BinaryIO

import av
from av.container import InputContainer
from av.stream import Stream

from heroframe.errors import HeroframeError, Reason
from heroframe.limits import MAX_FRAME_PIXELS
from heroframe.media.decoder import VideoPacket
from heroframe.media.nvdec import accelerator
from heroframe.media.ranged import read_at
from heroframe.media.source import unreadable

# No playlist, script or image-sequence demuxer is here: those open other files.
_FORMATS = "mov,matroska,mpegts,mpeg,avi,mxf,flv,asf,ogg,nut,ivf,dv,rm,gif,yuv4mpegpipe,h264,hevc,mpegvideo,m4v"
_AUDIO_FORMATS = "mp3,wav,flac,aac"
_CONFINED = {"protocol_whitelist": "none", "format_whitelist": f"{_FORMATS},{_AUDIO_FORMATS}"}
# So many timed packets of a program stream are passed over after a seek.
_SETTLING = 3
_PLAYLISTS = (b"#EXTM3U", b"ffconcat", b"<MPD")


class _Nameless:
    """Hides the file's name, so that the format is judged by content, and keeps any read error.

    FFmpeg takes a failed read for the end of the file, which would pass for a shorter movie.
    """

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.tell = file.tell
        self.failure: Exception | None = None

    def read(self, size: int) -> bytes:
        if self.failure is None:
            try:
                return self._file.read(size)
            except OSError as error:
                self.failure = unreadable(error)
            except Exception as error:  # Raised again by `check`, outside FFmpeg.
                self.failure = error
        return b""

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        try:
            return self._file.seek(offset, whence)
        except (OSError, ValueError):
            return -1

    def check(self) -> None:
        if self.failure:
            raise self.failure


class Container:
    """An open movie file."""

    digest = ""

    def __init__(self, file: BinaryIO, *, nvdec: bool = False, options: Mapping[str, str] = {}) -> None:
        self.size = file.seek(0, io.SEEK_END)
        if not self.size:
            raise HeroframeError(Reason.UNREADABLE_MEDIA, "the file is empty")
        self._file, self._nvdec, self._options = file, nvdec, {**_CONFINED, **options}
        self.av = self._open()
        self.kind = self.av.format.name.split(",")[0]

    def close(self) -> None:
        self.av.close()

    @property
    def position(self) -> int:
        return self._file.tell()

    def head(self, size: int) -> bytes:
        """The file's first bytes. Reading goes on from where it was."""
        position, data = self._file.tell(), read_at(self._bytes, 0, size)
        self._file.seek(position)
        self._bytes.check()
        return data

    def show_life(self) -> None:
        self._bytes.read(0)
        self._bytes.check()

    def rewind(self) -> None:
        """Go back to the first packet, which a seek does not always reach. Streams are replaced."""
        self.av.close()
        self.av = self._open()

    def packets(self, *streams: Stream) -> Iterator[VideoPacket]:
        """The packets from here to the end of what can be read."""
        try:
            for packet in self.av.demux(*streams):
                self._bytes.check()
                if packet.size:
                    yield packet
        except (av.FFmpegError, IndexError):  # PyAV raises the second for a stream that appears late.
            pass
        self._bytes.check()

    def seek(self, stream: Stream, pts: int) -> bool:
        try:
            self.av.seek(pts, stream=stream)
            if self.kind == "mpeg":
                # The tail of a frame takes the time that was meant for the next, and FFmpeg counts on from that.
                deque(islice((packet for packet in self.packets(stream) if packet.pos is not None), _SETTLING), 0)
        except av.FFmpegError:
            return False
        finally:
            self._bytes.check()
        return True

    def packets_at(self, stream: Stream, position: int) -> Iterator[VideoPacket] | None:
        """From the keyframe that starts at this byte, if it can be found again."""
        self.av.seek(position, unsupported_byte_offset=True)
        packets = self.packets(stream)
        first = next((packet for packet in packets if (packet.pos or 0) >= position), None)
        return chain([first], packets) if first and first.is_keyframe and first.pos == position else None

    def _open(self) -> InputContainer:
        self._file.seek(0)
        self._bytes = _Nameless(self._file)
        try:
            return av.open(
                self._bytes,
                "r",
                container_options=self._options,
                hwaccel=accelerator() if self._nvdec else None,
                options={"max_pixels": str(MAX_FRAME_PIXELS)},
                metadata_errors="replace",
            )
        except av.FFmpegError as error:
            self._file.seek(0)
            raise HeroframeError(Reason.UNREADABLE_MEDIA, _diagnose(self._file.read(1024))) from error
        finally:
            self._bytes.check()


def _diagnose(head: bytes) -> str:
    if any(mark in head for mark in _PLAYLISTS):
        return "this is a playlist or a script that names other files, not a movie; HLS and DASH need .m3u8 or .mpd"
    if head[4:8] == b"ftyp":
        return "this MP4 file has no readable index; it is probably cut short or still being written"
    if head.startswith((b"\xff\xd8\xff", b"\x89PNG", b"II*\0", b"MM\0*", b"SDPX", b"XPDS", b"v/1\1")):
        return "this is a still image, not a movie; `heroframe score` ranks stills"
    return "this is not a video file in a known format"
