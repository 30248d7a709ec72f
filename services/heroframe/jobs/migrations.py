"""Brings what an earlier release stored for a finished job up to date, so that the job can be rendered again."""

from math import inf

from heroframe.stages.grouping import extent_around
from heroframe.v1.records_pb2 import JobRecord
from heroframe.v1.stages_pb2 import Candidates, Plan, Ranking, Shortlist

# A job of format 1 stored nothing by which to frame a crop.
OLDEST_RENDERABLE = 2


def upgrade_analysis(record: JobRecord, plan: Plan, shortlist: Shortlist, scored: Candidates, ranking: Ranking) -> None:
    """In place. Format 2 kept the whole look in the shortlist, and left the picks' order and bounds to render."""
    if record.format_version > 2:
        return
    scored.look.CopyFrom(shortlist.look)
    # Every prompt moved its scores. No picture is close enough to claim a match.
    ranking.needed[:] = [1] * len(plan.prompts)
    picks = {frame.time_seconds: frame for frame in record.job.result.frames if not frame.pinned}
    for choice in ranking.choices:
        if pick := picks.get(choice.frame.time_seconds):
            choice.extent.widest.CopyFrom(pick.shot)
        else:
            choice.extent.CopyFrom(extent_around(plan, choice.frame.time_seconds, choice.extent.range))
    ranking.choices.sort(key=lambda c: picks[c.frame.time_seconds].rank if c.frame.time_seconds in picks else inf)
