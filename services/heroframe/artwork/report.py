"""`report.html`: the picks, why each won, and interest over the timeline. It needs no script and no network."""

from bisect import bisect_right
from functools import cache
from itertools import groupby

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from heroframe.times import clock
from heroframe.v1.result_pb2 import Result


@cache
def _template() -> Template:
    pages = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    return pages.get_template("report.html.j2")


def report_html(result: Result) -> str:
    duration = result.movie.duration_seconds
    skipped = [(part.start_seconds, part.end_seconds) for part in result.skipped]
    gaps = [gap.end_seconds for gap in result.unsampled]
    runs = [list(run) for _, run in groupby(result.timeline, lambda point: bisect_right(gaps, point.time_seconds))]
    return _template().render(
        result=result, runs=runs, skipped=skipped, clock=clock, percent=lambda time: round(100 * time / duration, 2)
    )
