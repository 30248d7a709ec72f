"""The last stage whole: an editor's pins, the render, and any heat maps."""

from collections.abc import Iterable

from heroframe.artwork.sink import Sink
from heroframe.media.source import Source
from heroframe.models import Models
from heroframe.stages.explain import explain
from heroframe.stages.pins import with_pins
from heroframe.stages.render import render
from heroframe.v1.result_pb2 import Result
from heroframe.v1.stages_pb2 import Candidates, Plan, Ranking, Shortlist, Survey


def finish(
    source: Source,
    plan: Plan,
    surveys: Iterable[Survey],
    shortlist: Shortlist,
    scored: Candidates,
    ranking: Ranking,
    models: Models,
    sink: Sink,
) -> Result:
    """`surveys` only save decoding some tiles again."""
    ranking = with_pins(source, plan, scored.look, ranking, models)
    result = render(source, plan, shortlist, ranking, sink, (tile for survey in surveys for tile in survey.tiles))
    return explain(source, plan, scored, result, models) if plan.explain else result
