"""Plan: probe the movie, settle the window and the budgets, and cut the timeline into chunks."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from heroframe.artwork.trickplay.layout import Layout
from heroframe.errors import invalid
from heroframe.media.probe import probe
from heroframe.media.source import Source
from heroframe.media.timecodes import time_named
from heroframe.options import check_options, sentences_of
from heroframe.times import clock, parse_range, parse_time, span, subtract
from heroframe.v1.result_pb2 import TASK_PINS, TASK_SHOTS, Artwork, Effort, Movie, PickOptions, TimeRange
from heroframe.v1.stages_pb2 import Budget, Chunk, Plan

DEFAULT_COUNT = 10
_FEATURE_SECONDS = 40 * 60
_UNSPOILED_SHARE = 0.8
_CLOSEST_SAMPLES_SECONDS = 0.25
_CHUNK_SAMPLES = 18
# A chunk keeps its pictures in memory, so past this it is cut even between keyframes.
_MOST_CHUNK_SAMPLES = 200


@dataclass(frozen=True)
class _Spend:
    """For ten picks from ten minutes."""

    samples: int
    glances: int
    candidates: int
    moment_seconds: float
    reach_seconds: float


_BALANCED = _Spend(120, 60, 17, 0.5, 4)
# Enough to learn the movie's bars.
_FOR_PINS = _Spend(8, 2, 0, 0, 0)
_EFFORTS = {
    Effort.EFFORT_UNSPECIFIED: _BALANCED,
    Effort.EFFORT_FAST: _Spend(54, 27, 12, 0.2, 0),
    Effort.EFFORT_BALANCED: _BALANCED,
    Effort.EFFORT_THOROUGH: _Spend(640, 280, 48, 1, 20),
}


def plan(source: Source, options: PickOptions) -> Plan:
    check_options(options)
    track = probe(source)
    duration = track.movie.duration_seconds
    window = _window(options, duration)
    asked = [span(*(end.within(duration) for end in parse_range(text, "skip"))) for text in options.skip]
    parts = subtract(window, asked)
    if any(skip.start_seconds >= skip.end_seconds for skip in asked):
        raise invalid("a skip must end after it starts")
    if not parts:
        raise invalid(
            f"the skipped ranges cover the whole window, {clock(window.start_seconds)} to {clock(window.end_seconds)}"
        )

    check_against(track.movie, options.artwork)
    all_shots, pins_only = options.task == TASK_SHOTS, options.task == TASK_PINS
    spend = _FOR_PINS if pins_only else _EFFORTS[options.effort]
    count = DEFAULT_COUNT if all_shots or pins_only else options.count or DEFAULT_COUNT
    seconds = sum(part.end_seconds - part.start_seconds for part in parts)
    # A longer film has more shots, but no more need of each.
    longer = 1 if pins_only else max(1, (seconds / 600) ** 0.45)
    scale = max(longer, count / DEFAULT_COUNT / 1.5)
    spacing = seconds / (spend.samples * scale)
    # Above this size, decoding frame after frame costs more than the networks do.
    pixels = track.movie.width * track.movie.height
    costly = pixels > 1280 * 720
    budget = Budget(
        spacing_seconds=max(spacing, min(_CLOSEST_SAMPLES_SECONDS, seconds / 8)),
        gap_seconds=0 if all_shots else math.inf if pins_only else 3 * spacing,
        candidates=math.ceil(max(count + 2, 8) * spend.candidates / (DEFAULT_COUNT + 2) * longer**0.6),
        moment_seconds=spend.moment_seconds,
        reach_seconds=spend.reach_seconds / (1 + costly + 2 * (pixels > 2560 * 1440)),
        tail_seconds=1.9 * spacing * costly,
    )
    chunks = [
        Chunk(range=span(start, end), glances=math.ceil(spend.glances * scale * (end - start) / seconds - 1e-9))
        for part in parts
        for start, end in pairwise(_boundaries(part, track.keyframes, budget.spacing_seconds))
    ]
    skipped = subtract(window, parts)
    return Plan(
        track=track,
        count=options.count if all_shots else 0 if pins_only else count,
        task=options.task,
        explain=options.explain,
        window=window,
        skipped=skipped,
        budget=budget,
        chunks=chunks,
        artwork=options.artwork,
        allow=options.allow,
        prompts=sentences_of(options.prompt),
        avoids=sentences_of(options.avoid),
    )


def check_against(movie: Movie, artwork: Artwork) -> None:
    """Refuse artwork that this movie cannot give, before any work is done."""
    for time in (*(pin.time for pin in artwork.pins), *artwork.rejects):
        time_named(movie, time, "the frame's time")
    if artwork.trickplay:
        Layout.of(movie, artwork)


def _window(options: PickOptions, duration: float) -> TimeRange:
    start = parse_time(options.start or "0", "start").within(duration)
    unspoiled = duration * _UNSPOILED_SHARE
    # Whoever starts in the last fifth has asked for it.
    usual_end = unspoiled if duration > _FEATURE_SECONDS and start < unspoiled else duration
    end = min(parse_time(options.end, "end").within(duration), duration) if options.end else usual_end
    if start >= end:
        message = f"start ({clock(start)}) is not before the end ({clock(end)}) of a movie of {clock(duration)}"
        raise invalid(message)
    return span(start, end)


def _boundaries(part: TimeRange, keyframes: Sequence[float], spacing: float) -> Iterator[float]:
    """Cut at keyframes, so that no frame is decoded for two chunks."""
    at, end = part.start_seconds, part.end_seconds
    while at < end:
        yield at
        index = bisect_left(keyframes, at + 0.9 * _CHUNK_SAMPLES * spacing)
        at = min(keyframes[index] if index < len(keyframes) else end, at + _MOST_CHUNK_SAMPLES * spacing)
        if end - at < _CHUNK_SAMPLES * spacing / 4:
            break
    yield end
