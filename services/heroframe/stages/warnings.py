"""Part of render: what a person should know about a result, in plain words."""

import math
from collections.abc import Iterator

from heroframe.media.reader import damaged_at
from heroframe.results import faults_in
from heroframe.times import clock
from heroframe.v1.result_pb2 import TASK_PINS, TASK_SHOTS, Result
from heroframe.v1.stages_pb2 import Plan, Ranking, Shortlist

_NOTICEABLE_SCALE = 1.01


def warnings(plan: Plan, shortlist: Shortlist, ranking: Ranking, result: Result, idle: list[str]) -> Iterator[str]:
    """`idle` are the rejected times that turned no frame away."""
    yield from plan.track.warnings
    if plan.track.HasField("missing"):
        missing = plan.track.missing
        yield f"the file is cut short: {clock(missing.start_seconds)} to {clock(missing.end_seconds)} is missing"
    for lost in shortlist.damaged:
        yield f"the video is damaged from {clock(lost.start_seconds)} to {clock(lost.end_seconds)}, which was left out"
    frames = result.frames
    yield from ranking.unmet
    for choice in ranking.choices:
        time = choice.frame.time_seconds
        if choice.frame.pinned and not any(frame.pinned and frame.time_seconds == time for frame in frames):
            yield damaged_at(time).message
    if idle:
        yield f"nothing was rejected at {', '.join(idle)}, since no pick's shot lies there"
    if plan.task not in (TASK_SHOTS, TASK_PINS):
        if bad := next((faults_in(frame) for frame in frames if not frame.pinned), None):
            yield f"no usable frame was found; this is the least bad one ({', '.join(bad)})"
        elif len(frames) < plan.count:
            why = (
                "the other candidates were rejected"
                if len(idle) < len(plan.artwork.rejects)
                else "no more distinct, usable shots were found"
            )
            yield f"only {len(frames)} of the {plan.count} frames asked for: {why}"
    if plan.task != TASK_PINS and ranking.needed and min(ranking.needed) == math.inf:
        yield "nothing matched the prompt, so the frames are ranked as they are without it"
    if ranking.withheld:
        yield "frames that may show nudity or gore were left out; `allow` lets them in"
    images = [image for frame in frames for image in frame.images]
    if scales := {
        image.shape: image.scale for image in sorted(images, key=lambda i: i.scale) if image.scale > _NOTICEABLE_SCALE
    }:
        yield "upscaled: " + ", ".join(f"{shape} by up to {scale:.2f} times" for shape, scale in scales.items())
    if any(image.scale < 1 and "x" not in image.shape for image in images):
        yield f"some images were made smaller to fit in {plan.artwork.max_bytes:,} bytes"
    seconds = sum(piece.end_seconds - piece.start_seconds for piece in result.preview.pieces)
    if seconds < 0.9 * plan.artwork.preview_seconds:
        yield f"the usable shots gave {seconds:.1f} s of the {plan.artwork.preview_seconds:g} s preview asked for"
