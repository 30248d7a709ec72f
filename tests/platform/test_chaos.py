from benchmarks import chaos


def test_no_job_is_lost_stuck_or_changed(tmp_path, redis_server):
    verdicts, dealt = chaos.run(tmp_path, jobs=16, faults=6, seed=3)
    assert (verdicts, dealt.total()) == ({"same": 16}, 6)
