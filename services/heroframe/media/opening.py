"""Opens a source as what it is: one file, or the segments that a manifest names."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import PurePath
from typing import BinaryIO
from weakref import WeakKeyDictionary

from heroframe.errors import HeroframeError, Reason
from heroframe.limits import MAX_MANIFEST_BYTES
from heroframe.media.container import Container
from heroframe.media.dvd import open_whole
from heroframe.media.manifests import Part, Rendition, kind_of
from heroframe.media.segments import Segments, named
from heroframe.media.sequences import Sequence, count_frames
from heroframe.media.source import MOVIE_SUFFIXES, NUMBERED_IMAGE, Source

_HEAD_BYTES = 4096
# A movie is opened dozens of times; its manifest is read once, and its images are counted once.
_FRAME_COUNTS: WeakKeyDictionary[Source, int] = WeakKeyDictionary()
_RENDITIONS: WeakKeyDictionary[Source, Rendition] = WeakKeyDictionary()


@contextmanager
def open_container(source: Source, *, nvdec: bool = False) -> Iterator[Container]:
    with ExitStack() as stack:
        if source not in _RENDITIONS:
            file = stack.enter_context(open_whole(source))
            if NUMBERED_IMAGE.fullmatch(source.name):
                _FRAME_COUNTS[source] = count = _FRAME_COUNTS.get(source) or count_frames(source)
                yield stack.enter_context(closing(Sequence(source, file, count)))
                return
            # A playlist that poses as a movie gets to open nothing.
            kind = "" if PurePath(source.name).suffix.lower() in MOVIE_SUFFIXES else kind_of(file.read(_HEAD_BYTES))
            if not kind:
                yield stack.enter_context(closing(Container(file, nvdec=nvdec)))
                return
            _RENDITIONS[source] = _read_rendition(source, kind, file)
        rendition = _RENDITIONS[source]
        base = source.beside(rendition.via) if rendition.via else source
        first = rendition.segments[0]
        if len(rendition.segments) == 1 and not first.init and first.media == Part(first.media.reference):
            with named(first.media.reference):  # One whole file has an index of its own.
                file = stack.enter_context(base.beside(first.media.reference).open())
            yield stack.enter_context(closing(Container(file, nvdec=nvdec)))
        else:
            yield stack.enter_context(closing(Segments(base, rendition, nvdec=nvdec)))


@contextmanager
def manifest_errors() -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError:
        raise HeroframeError(Reason.UNREADABLE_MEDIA, "the manifest is not UTF-8 text") from None
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, SyntaxError) as error:
        why = f"it lacks {error}" if isinstance(error, KeyError) else str(error)[:200]
        raise HeroframeError(Reason.UNREADABLE_MEDIA, f"the manifest is not valid: {why}") from error


def read_manifest(file: BinaryIO) -> str:
    data = bytearray()
    file.seek(0)
    while chunk := file.read(1 << 20):
        data += chunk
        if len(data) > MAX_MANIFEST_BYTES:
            raise HeroframeError(Reason.LIMIT_EXCEEDED, f"the manifest is over {MAX_MANIFEST_BYTES:,} bytes")
    return data.decode("utf-8-sig").lstrip()


def _read_rendition(source: Source, kind: str, file: BinaryIO) -> Rendition:
    from heroframe.media import dash, hls

    def read(reference: str) -> str:
        with named(reference), source.beside(reference).open() as playlist:
            return read_manifest(playlist)

    with manifest_errors():
        text = read_manifest(file)
        return hls.best_rendition(text, read, source.query) if kind == "hls" else dash.best_rendition(text)
