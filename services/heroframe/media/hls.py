"""Reads HLS playlists (RFC 8216)."""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import dropwhile, islice
from typing import Any
from urllib.parse import unquote, urlsplit

import m3u8

from heroframe.errors import HeroframeError, Reason, encrypted
from heroframe.limits import MAX_MANIFEST_BYTES, MAX_SEGMENTS
from heroframe.media.manifests import Part, Rendition, Segment, at_most, has_plain_colours, too_many_segments

ANYTHING = "*"
_VARIABLE = re.compile(r"\{\$([\w-]+)\}")
# A comment, or a segment's title.
_REMARK = re.compile(r"(?m)^#(?!EXT).*|^(#EXTINF:[^,\n]*,).*")
_ADDRESS = re.compile(r"(?m)^[ \t]*[^#\s]")
_SOUND_CODECS = ("mp4a", "ac-3", "ec-3", "ac-4", "opus", "flac", "alac")


def best_rendition(text: str, read: Callable[[str], str], query: str) -> Rendition:
    """`query` is that of the playlist's own URL."""
    variables, via = _variables(text, {}, query), ""
    playlist = _parse(text, variables)
    if playlist.is_variant:
        via = max(playlist.playlists, key=_merit).uri
        text = read(via)
        playlist = _parse(text, _variables(text, variables, urlsplit(via).query))
    if any(key and key.method.upper() != "NONE" for key in playlist.keys):
        raise encrypted()
    if playlist.is_variant:
        raise HeroframeError(Reason.UNREADABLE_MEDIA, "the master playlist names another master playlist")
    return Rendition("hls", at_most(dropwhile(lambda segment: segment.gap, _segments(playlist))), via)


def references(text: str) -> set[str]:
    """Every file that a playlist names. `ANYTHING` stands for a variable whose value comes from elsewhere."""
    playlist = _parse(text, dict.fromkeys(_VARIABLE.findall(text), ANYTHING) | _variables(text, {}, ""))
    named = [*playlist.playlists, *playlist.iframe_playlists, *playlist.image_playlists, *playlist.media]
    return {part.uri for part in (*named, *playlist.segments, *playlist.segment_map) if part.uri}


def _variables(text: str, imported: Mapping[str, str], query: str) -> dict[str, str]:
    """What its `EXT-X-DEFINE` tags give, which `m3u8` does not read."""
    found, parameters = {}, {name: unquote(value) for name, _, value in (p.partition("=") for p in query.split("&"))}
    for line in re.findall(r"(?m)^#EXT-X-DEFINE:(.*)", text):
        given = dict(re.findall(r'([A-Z]+)="([^"]*)"', line))
        if "NAME" in given:
            found[given["NAME"]] = given["VALUE"]
        for attribute, values in (("IMPORT", imported), ("QUERYPARAM", parameters)):
            if given.get(attribute) in values:
                found[given[attribute]] = values[given[attribute]]
    return found


def _parse(text: str, variables: Mapping[str, str]) -> Any:
    # Parsing a very long playlist would take a minute.
    if sum(1 for _ in islice(_ADDRESS.finditer(text), MAX_SEGMENTS + 1)) > MAX_SEGMENTS:
        raise too_many_segments()
    text = _REMARK.sub(r"\1", text)
    names = _VARIABLE.findall(text)
    if undefined := set(names) - variables.keys():
        raise ValueError(f"its variable {min(undefined)} has no value")
    if len(text) + sum(len(variables[name]) for name in names) > MAX_MANIFEST_BYTES:
        raise HeroframeError(Reason.LIMIT_EXCEEDED, f"the manifest is over {MAX_MANIFEST_BYTES:,} bytes")
    return m3u8.M3U8(_VARIABLE.sub(lambda found: variables[found[1]], text))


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
        media = _part(given, previous.media.offset + (previous.media.length or 0))
        previous = Segment(media, init, given.duration, run, gap=bool(given.gap_tag))
        yield previous


def _part(given: Any, next_offset: int) -> Part:
    if not given.byterange:
        return Part(given.uri)
    length, _, offset = given.byterange.partition("@")
    return Part(given.uri, int(offset or next_offset), int(length))
