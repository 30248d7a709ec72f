from pathlib import Path

import pytest

from heroframe.jobs.migrations import upgrade_analysis
from heroframe.media.source import FileSource
from heroframe.stages.finish import finish
from heroframe.v1.records_pb2 import JobRecord
from heroframe.v1.stages_pb2 import Candidates, Plan, Ranking, Shortlist

# A job's record and its steps' outputs, as release 0.2.0 wrote them.
STORED = Path(__file__).with_name("format-2")


@pytest.fixture
def render_again(models):
    kinds = {"record": JobRecord, "plan": Plan, "shortlist": Shortlist, "score": Candidates, "fuse": Ranking}
    record, plan, *analysis = (kind.FromString((STORED / f"{name}.bin").read_bytes()) for name, kind in kinds.items())
    upgrade_analysis(record, plan, *analysis)

    def render(**edits):
        plan.artwork.MergeFrom(type(plan.artwork)(**edits))
        source = FileSource(STORED / "movie.mp4")
        return record.job.result, finish(source, plan, [], *analysis, models, lambda name, file, numbered=False: name)

    return render


def test_a_job_of_format_2_renders_to_the_result_that_it_had(render_again):
    before, after = render_again()
    for image in (image for result in (before, after) for frame in result.frames for image in frame.images):
        image.ClearField("size_bytes")  # It depends on the JPEG library's build.
    assert after == before


def test_it_takes_a_pin_and_a_reject(render_again, models):
    before, _ = render_again()
    best, second, third = (frame.time_seconds for frame in before.frames)
    _, after = render_again(pins=[{"time": str(third + 0.4)}], rejects=[str(best - 1)])
    assert [frame.pinned for frame in after.frames] == [True, False, False]
    assert after.frames[1].time_seconds == second
    assert set(after.frames[0].system_scores) == {system.name for system in models.bundle.manifest.systems}
