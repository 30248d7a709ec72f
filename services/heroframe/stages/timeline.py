"""Part of shortlist: interest along the window, and the gaps in it."""

from collections.abc import Sequence
from itertools import pairwise

from heroframe.arrays import Array
from heroframe.stages.plan import SEEN_SECONDS, longest_gap
from heroframe.times import contains, span, subtract
from heroframe.v1.result_pb2 import InterestPoint, TimeRange
from heroframe.v1.stages_pb2 import Plan

# A result travels whole in every answer about its job.
_MOST_POINTS = 3000


def timeline(times: Sequence[float], merits: Array) -> list[InterestPoint]:
    step = -(-len(times) // _MOST_POINTS)
    best = (first + int(merits[first : first + step].argmax()) for first in range(0, len(times), step))
    return [
        InterestPoint(time_seconds=times[index], interest=round(min(max(merits[index], 0), 1), 3)) for index in best
    ]


def unsampled(plan: Plan, times: Sequence[float]) -> list[TimeRange]:
    """The skipped ranges, and each stretch without a sample that is long enough to hide a shot."""
    movie, gaps = plan.track.movie, list(plan.skipped)
    frame, longest = 1 / movie.frame_rate, longest_gap(SEEN_SECONDS, movie)
    for part in subtract(plan.window, plan.skipped):
        marks = [part.start_seconds - frame, *(time for time in times if contains(part, time)), part.end_seconds]
        gaps += [span(earlier + frame, later) for earlier, later in pairwise(marks) if later - earlier > longest]
    return sorted(gaps, key=lambda gap: gap.start_seconds)
