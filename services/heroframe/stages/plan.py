"""Plan: probe the movie, settle the window and the budgets, and cut the timeline into chunks."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from heroframe.artwork.trickplay.layout import Layout
from heroframe.errors import invalid
from heroframe.fusion.variety import TIER_PICKS
from heroframe.media.probe import probe
from heroframe.media.source import Source
from heroframe.media.timecodes import time_named
from heroframe.options import check_options, sentences_of
from heroframe.stages.boundaries import reach_seconds
from heroframe.times import clock, parse_range, parse_time, span, subtract
from heroframe.v1.result_pb2 import TASK_PINS, TASK_SHOTS, Artwork, Effort, Movie, PickOptions, TimeRange
from heroframe.v1.stages_pb2 import Budget, Chunk, Plan, Track

DEFAULT_COUNT = 10
# The default sees every shot that lasts this long.
SEEN_SECONDS = 2
_FEATURE_SECONDS = 40 * 60
_UNSPOILED_SHARE = 0.8
_CLOSEST_SAMPLES_SECONDS = 0.25
# Up to this length and this many pixels (three minutes of 1080p24), a window is short, and sampled more closely.
_SHORT_SECONDS, _SHORT_PIXELS = 900, 180 * 24 * 1920 * 1080
# So many chunks keep the cores busy to the end; their size stays within these numbers of samples.
_CHUNKS, _FEWEST_CHUNK_SAMPLES, _MOST_CHUNK_SAMPLES = 24, 8, 120
# Past this many times its size, a chunk is cut even between keyframes.
_LONGEST_CHUNK = 16
# In the search for transitions, a chunk is decoded two reaches past its end, so it is at least this many long.
_CHUNK_REACHES = 16
_KEPT_PER_CANDIDATE = 3
_FEW_SHOTS_SECONDS = 100
# A tier has stand-ins for this many rejected picks.
_SPARE_PICKS = 3


@dataclass(frozen=True)
class _Spend:
    """For ten picks from ten minutes."""

    # No shot of this length goes unseen. None lets a longer film's samples lie further apart.
    seen_seconds: float | None
    # How many samples are wanted, where that is more.
    samples: int
    candidates: int
    # For each further ten.
    tier_candidates: int
    moment_seconds: float
    reach_seconds: float


_BALANCED = _Spend(SEEN_SECONDS, 130, 23, 17, 0.3, 16)
_THOROUGH = _Spend(1, 800, 64, 40, 1, 60)
# Enough to learn the movie's bars and look.
_FOR_PINS = _Spend(None, 8, 2, 0, 0, 0)
_EFFORTS = {
    Effort.EFFORT_UNSPECIFIED: _BALANCED,
    Effort.EFFORT_FAST: _Spend(None, 80, 14, 14, 0.2, 0),
    Effort.EFFORT_BALANCED: _BALANCED,
    Effort.EFFORT_THOROUGH: _THOROUGH,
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
    count = options.count if all_shots else 0 if pins_only else options.count or DEFAULT_COUNT
    seconds = sum(part.end_seconds - part.start_seconds for part in parts)
    budget = _budget(track, seconds, _FOR_PINS if pins_only else _EFFORTS[options.effort])
    replaced = max(len(options.artwork.rejects) - _SPARE_PICKS, 0)
    budget.tiers = 1 if pins_only else math.ceil(count / TIER_PICKS) + math.ceil(replaced / TIER_PICKS)
    budget.gap_seconds = math.inf if pins_only else budget.gap_seconds
    kept = _KEPT_PER_CANDIDATE * budget.candidates / seconds
    length = max(_chunk_seconds(track, budget, seconds), _CHUNK_REACHES * reach_seconds(track.movie) * all_shots)
    chunks = [
        Chunk(range=span(start, end), kept_pictures=math.ceil(kept * (end - start)))
        for part in parts
        for start, end in pairwise(_boundaries(part, track.keyframes, length))
    ]
    skipped = subtract(window, parts)
    return Plan(
        track=track,
        count=count,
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


def longest_gap(shot_seconds: float, movie: Movie) -> float:
    """How far apart samples may lie, for every shot of this length to hold one. Timestamps may be rounded."""
    return math.ceil(shot_seconds * movie.frame_rate - 1e-3) / movie.frame_rate + 0.002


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


def _budget(track: Track, seconds: float, spend: _Spend) -> Budget:
    """None of it depends on the count, so that a longer list only adds to a shorter one."""
    movie = track.movie
    # A longer film has more shots, but no more need of each.
    longer = 1 if spend is _FOR_PINS else max(seconds / 600, 1)
    spacing = max(seconds / (spend.samples * longer**0.6), min(_CLOSEST_SAMPLES_SECONDS, seconds / 8))
    spacing = min(spacing, (spend.seen_seconds or math.inf) / 2)
    pixels = movie.width * movie.height * movie.frame_rate
    short = spend.seen_seconds and seconds <= min(_SHORT_SECONDS, _SHORT_PIXELS / pixels)
    seen = min(2 * spacing, 1) if short else spend.seen_seconds
    # Decoding is most of the work on a short movie, so its candidates can grow sooner.
    more = max(seconds / _FEW_SHOTS_SECONDS, 1) ** 0.35 if short else longer ** (0.65 if spend.seen_seconds else 0.25)
    return Budget(
        spacing_seconds=spacing,
        gap_seconds=longest_gap(seen, movie) if seen else 3 * spacing,
        candidates=round(spend.candidates * more),
        tier_candidates=spend.tier_candidates,
        moment_seconds=spend.moment_seconds,
        reach_seconds=spend.reach_seconds,
        # The search for a start begins at the keyframe before it, so in large pictures it is the costliest part.
        exact_starts=movie.width * movie.height <= 1280 * 720 or spend is _THOROUGH,
    )


def _chunk_seconds(track: Track, budget: Budget, seconds: float) -> float:
    between_keyframes = track.movie.duration_seconds / len(track.keyframes)
    step = max(budget.spacing_seconds, between_keyframes * (between_keyframes <= budget.gap_seconds))
    return min(max(seconds / _CHUNKS, _FEWEST_CHUNK_SAMPLES * step), _MOST_CHUNK_SAMPLES * step)


def _boundaries(part: TimeRange, keyframes: Sequence[float], length: float) -> Iterator[float]:
    """Cut at keyframes, so that no frame is decoded for two chunks."""
    at, end = part.start_seconds, part.end_seconds
    while at < end:
        yield at
        index = bisect_left(keyframes, at + 0.9 * length)
        at = min(keyframes[index] if index < len(keyframes) else end, at + _LONGEST_CHUNK * length)
        if end - at < length / 4:
            break
    yield end
