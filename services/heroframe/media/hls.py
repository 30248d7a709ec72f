"""Reads HLS playlists (RFC 8216)."""

from collections.abc import Callable, Iterator
from typing import Any

import m3u8

from heroframe.errors import HeroframeError, Reason, encrypted
from heroframe.media.manifests import Part, Rendition, Segment, at_most, has_plain_colours

_SOUND_CODECS = ("mp4a", "ac-3", "ec-3", "ac-4", "opus", "flac", "alac")


def best_rendition(text: str, read: Callable[[str], str]) -> Rendition:
    playlist, via = _parse(text), ""
    if playlist.is_variant:
        via = max(playlist.playlists, key=_merit).uri
        playlist = _parse(read(via))
    if any(key and key.method.upper() != "NONE" for key in playlist.keys):
        raise encrypted()
    if playlist.is_variant:
        raise HeroframeError(Reason.UNREADABLE_MEDIA, "the master playlist names another master playlist")
    return Rendition("hls", at_most(_segments(playlist)), via)


def references(text: str) -> set[str]:
    """Every file that a playlist names."""
    playlist = _parse(text)
    named = [*playlist.playlists, *playlist.iframe_playlists, *playlist.image_playlists, *playlist.media]
    return {part.uri for part in (*named, *playlist.segments, *playlist.segment_map) if part.uri}


def _parse(text: str) -> Any:
    return m3u8.M3U8(text)


def _merit(variant: Any) -> tuple[bool, bool, int, bool, int]:
    """The largest picture; at one size SDR, which was graded for screens like a thumbnail's."""
    facts = variant.stream_info
    codecs = (facts.codecs or "").lower().split(",")
    width, height = facts.resolution or (0, 0)
    shows = not all(codec.strip().startswith(_SOUND_CODECS) for codec in codecs)
    return (
        shows,
        has_plain_colours(facts.codecs or ""),
        width * height,
        facts.video_range in (None, "SDR"),
        facts.bandwidth or 0,
    )


def _segments(playlist: Any) -> Iterator[Segment]:
    run, previous = 0, Segment(Part(""), None, 0, 0)
    for given in playlist.segments:
        if not given.uri:  # Low-latency parts that no whole segment covers yet.
            continue
        init = given.init_section and _part(given.init_section, 0)
        run += bool(previous.media.reference) and (given.discontinuity or init != previous.init)
        previous = Segment(
            _part(given, previous.media.offset + (previous.media.length or 0)), init, given.duration, run
        )
        yield previous


def _part(given: Any, next_offset: int) -> Part:
    if not given.byterange:
        return Part(given.uri)
    length, _, offset = given.byterange.partition("@")
    return Part(given.uri, int(offset or next_offset), int(length))
