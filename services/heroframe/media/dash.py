"""Reads DASH manifests (ISO/IEC 23009-1)."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import count, islice
from urllib.parse import urljoin
from xml.etree.ElementTree import Element, fromstring

from isodate import parse_duration

from heroframe.errors import HeroframeError, Reason, encrypted
from heroframe.limits import MAX_SEGMENTS
from heroframe.media.manifests import Part, Rendition, Segment, at_most, has_plain_colours

# From the manifest's root down to one Representation. Each level inherits from those above.
Lineage = Sequence[Element]
_SLIVER = 0.05


def best_rendition(text: str) -> Rendition:
    root = fromstring(text)
    if root.get("type") == "dynamic":
        raise HeroframeError(Reason.UNREADABLE_MEDIA, "this is a live DASH stream; give a finished (static) one")

    def segments() -> Iterator[Segment]:
        for run, (lineages, seconds) in enumerate(_periods(root)):
            if videos := [lineage for lineage in lineages if _is_video(lineage)]:
                best = max(videos, key=_merit)
                if _children(best, "ContentProtection"):
                    raise encrypted()
                yield from _segments(best, seconds, run)

    return Rendition("dash", at_most(segments()))


def references(text: str) -> set[str]:
    """Every file that a manifest names."""
    return {
        part.reference
        for lineages, seconds in _periods(fromstring(text))
        for lineage in lineages
        for segment in islice(_segments(lineage, seconds, 0), MAX_SEGMENTS)
        for part in (segment.media, segment.init)
        if part
    }


def _periods(root: Element) -> Iterator[tuple[list[Lineage], float]]:
    periods, start = root.findall("{*}Period"), 0.0
    ends = [*(period.get("start") for period in periods[1:]), root.get("mediaPresentationDuration")]
    for period, end in zip(periods, ends, strict=False):
        start = _seconds(period.get("start")) or start
        seconds = _seconds(period.get("duration")) or max(_seconds(end) - start, 0)
        sets = period.findall("{*}AdaptationSet")
        yield [(root, period, group, one) for group in sets for one in group.findall("{*}Representation")], seconds
        start += seconds


def _seconds(duration: str | None) -> float:
    return float(parse_duration(duration.strip()).total_seconds()) if duration else 0


def _inherited(levels: Sequence[Element]) -> dict[str, str]:
    return {name: value for level in levels for name, value in level.attrib.items()}


def _children(levels: Sequence[Element], tag: str) -> list[Element]:
    """Each level's first child of this name."""
    return [child for level in levels if (child := level.find(f"{{*}}{tag}")) is not None]


def _is_video(lineage: Lineage) -> bool:
    facts = _inherited(lineage[2:])
    schemes = (
        child.get("schemeIdUri", "") for level in lineage[2:] for child in level if child.tag.endswith("Property")
    )
    trick_mode = any("trickmode" in scheme for scheme in schemes)
    return facts.get("contentType", facts.get("mimeType", "video")).startswith("video") and not trick_mode


def _merit(lineage: Lineage) -> tuple[bool, bool, int, int]:
    facts = _inherited(lineage[2:])
    return (
        float(facts.get("maxPlayoutRate", 1)) <= 1,
        has_plain_colours(facts.get("codecs", "")),
        int(facts.get("width", 0)) * int(facts.get("height", 0)),
        int(facts.get("bandwidth", 0)),
    )


def _join(base: str, reference: str) -> str:
    """`urljoin` would drop the leading `..` of a base that is itself relative."""
    if "://" in base + reference or reference.startswith("/") or not reference:
        return urljoin(base, reference) if reference else base
    return base[: base.rfind("/") + 1] + reference


def _segments(lineage: Lineage, seconds: float, run: int) -> Iterator[Segment]:
    base = reduce(_join, ((url.text or "").strip() for url in _children(lineage, "BaseURL")), "")
    levels = _children(lineage, "SegmentTemplate") or _children(lineage, "SegmentList")
    if not levels:
        whole = _inherited(_children(lineage, "SegmentBase"))
        yield Segment(
            Part(base), None, seconds, run, int(whole.get("presentationTimeOffset", 0)) / int(whole.get("timescale", 1))
        )
        return
    rules, facts = _inherited(levels), _inherited(lineage[3:])
    values: dict[str, object] = {"RepresentationID": facts.get("id"), "Bandwidth": int(facts.get("bandwidth", 0))}

    def part(reference: str, span: str | None = None) -> Part:
        if not span:
            return Part(_join(base, reference))
        first, last = span.split("-")
        return Part(_join(base, reference), int(first), int(last) - int(first) + 1 if last.strip() else None)

    def filled(template: str) -> Part:
        return part(
            re.sub(
                r"\$(\w*)(?:%0(\d{1,2})d)?\$",
                lambda m: str(values[m[1]] if m[1] else "$").zfill(int(m[2] or 0)),
                template,
            )
        )

    init = filled(rules["initialization"]) if "initialization" in rules else None
    for given in _children(levels, "Initialization"):
        init = part(given.get("sourceURL", ""), given.get("range"))
    listed, scale = levels[-1].findall("{*}SegmentURL"), int(rules.get("timescale", 1))
    times = _times(_children(levels, "SegmentTimeline"), rules, seconds * scale, len(listed))
    for index, (start, ticks) in enumerate(islice(times, len(listed) or None)):
        values |= {"Number": int(rules.get("startNumber", 1)) + index, "Time": start}
        media = (
            part(listed[index].get("media", ""), listed[index].get("mediaRange")) if listed else filled(rules["media"])
        )
        yield Segment(media, init, ticks / scale, run)


def _times(timelines: list[Element], rules: dict[str, str], length: float, listed: int) -> Iterator[tuple[int, float]]:
    """Each segment's start and length, in ticks."""
    origin = int(rules.get("presentationTimeOffset", 0))
    if not timelines:
        step = float(rules.get("duration", length))
        # A period lasts as long as its longest track, so a sliver at its end may have no video segment.
        most = max(math.ceil(length / step - _SLIVER), length > 0)
        if "endNumber" in rules:
            most = int(rules["endNumber"]) - int(rules.get("startNumber", 1)) + 1
        for index in range(listed or most):
            left = length - index * step
            yield origin + round(index * step), left if 0 < left < step else step
        return
    time, entries = 0, timelines[-1].findall("{*}S")
    for entry, following in zip(entries, [*entries[1:], None], strict=True):
        time, ticks, repeats = int(entry.get("t", time)), int(entry.attrib["d"]), int(entry.get("r", 0))
        until = origin + length if following is None else int(following.get("t", time))
        for repeat in count():
            yield time, ticks
            time += ticks
            if repeat == repeats or (repeats < 0 and time >= until):
                break
