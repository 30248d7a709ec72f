"""The stages, in order, in one process. The platform calls the same functions from its workers."""

from collections.abc import Callable
from typing import TypeVar

from heroframe.artwork.sink import Sink
from heroframe.media.source import Source
from heroframe.models import Models
from heroframe.parallel import cores, in_parallel
from heroframe.progress import Progress, share_done
from heroframe.stages.extract import extract
from heroframe.stages.finish import finish
from heroframe.stages.fuse import fuse
from heroframe.stages.prime import prime
from heroframe.stages.score import score
from heroframe.stages.shortlist import shortlist
from heroframe.stages.survey import survey
from heroframe.v1.result_pb2 import Result
from heroframe.v1.stages_pb2 import Plan

Part = TypeVar("Part")


def run(source: Source, plan: Plan, models: Models, sink: Sink, progress: Progress) -> Result:
    """Everything after `stages.plan`, which needs no model and so can refuse a bad movie at once."""

    def each(stage: str, work: Callable[[int, int], Part], total: int) -> list[Part]:
        threads = min(max(cores() // total, 1), 8)
        parts: list[Part] = []
        progress(stage, share_done(stage, 0, total))
        for part in in_parallel(lambda index: work(index, threads), range(total)):
            parts.append(part)
            progress(stage, share_done(stage, len(parts), total))
        return parts

    plan = prime(source, plan, models)
    surveys = each("survey", lambda i, threads: survey(source, plan, i, models, threads), len(plan.chunks))
    shots = shortlist(plan, surveys, models.bundle.tuning)
    groups = each("extract", lambda i, threads: extract(source, plan, shots, i, models, threads), len(shots.groups))
    scored = score(shots, groups, models)
    ranking = fuse(plan, scored, models)
    progress("render", share_done("render", 0, 1))
    return finish(source, plan, surveys, shots, scored, ranking, models, sink)
