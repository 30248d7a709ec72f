import os
import resource
import sys
import time
from collections import Counter
from pathlib import Path

import psutil
import pytest

from benchmarks.platform import Platform, until
from heroframe import HeroframeError, Reason
from heroframe.jobs.queues import TASK, celery_app, queue_of
from heroframe.jobs.settings import Settings
from heroframe.runtime.bundle import Bundle
from heroframe.v1.thumbnail_service_pb2 import Job
from tests.clips import reason_of


@pytest.fixture(scope="module")
def platform(tmp_path_factory, models, redis_server):
    folder = tmp_path_factory.mktemp("platform")
    install_bundle(folder / "bundles/house", "old")
    settings = {"lease_seconds": 3, "stall_seconds": 6, "max_attempts": 2, "max_backlog": 4, "workers": 2}
    with Platform(
        folder,
        {"PYTHONPATH": os.pathsep.join([str(Path(__file__).with_name("faults")), *sys.path])},
        bundles_dir=str(folder / "bundles"),
        **settings,
    ) as running:
        yield running


@pytest.fixture(scope="module")
def calm(platform, clips):
    with platform.client() as client:
        return client.wait(client.upload(clips[0]).id).frames


@pytest.fixture
def marked(clips, tmp_path):
    """The first clip, with a mark that `faults/sitecustomize.py` acts on."""

    def mark(fault):
        (tmp_path / f"{fault}.mp4").write_bytes(clips[0].read_bytes() + fault.encode())
        return tmp_path / f"{fault}.mp4"

    return mark


def install_bundle(folder, name):
    Bundle.load().save(folder)
    manifest = folder / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"name": "default"', f'"name": "{name}"'))


def started(client, job):
    until(lambda: client.get(job.id).state == Job.STATE_RUNNING)
    return job


@pytest.mark.parametrize("fault", ["crash", "hangs"])
def test_a_movie_that_breaks_the_decoder_fails_alone(platform, client, clips, calm, marked, fault):
    lost = platform.metric("heroframe_setbacks_total", kind="lease_lost")
    poison, innocent = client.upload(marked(fault)), client.upload(clips[0])
    assert client.wait(innocent.id).frames == calm
    assert reason_of(client.wait, poison.id) is Reason.WORKER_CRASHED
    assert "2 times" in client.get(poison.id).error.message
    assert platform.metric("heroframe_setbacks_total", kind="lease_lost") == lost + 1


def test_slow_but_healthy_work_is_not_killed(platform, client, calm, marked):
    job = client.upload(marked("slow."))
    assert client.wait(job.id).frames == calm
    assert platform.logged("step done", job_id=job.id, step="plan:0")[0]["seconds"] > 9


def test_a_frozen_worker_loses_its_lease_and_changes_nothing_when_it_wakes(platform, client, calm, marked):
    job = started(client, client.upload(marked("brief")))
    frozen = until(
        lambda: [p for p in platform.processes()["extractor child"] if any(job.id in f.path for f in p.open_files())]
    )[0]
    frozen.suspend()
    try:
        assert client.wait(job.id).frames == calm
        finished = client.get(job.id).end_time, {path for path in platform.stored() if job.id in str(path)}
    finally:
        frozen.resume()
    time.sleep(3)
    assert (client.get(job.id).end_time, {path for path in platform.stored() if job.id in str(path)}) == finished
    assert len(platform.logged("step done", job_id=job.id, step="plan:0")) == 1


def test_repeated_and_pickled_messages_do_no_harm(platform, client, clips, calm, tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "unpickled",)

    app, job = celery_app(Settings(redis_url=platform.redis_url)), client.upload(clips[0])
    app.send_task(TASK, (Trap(),), queue=queue_of("scorer"), serializer="pickle")
    for role in ["extractor", "scorer", "fuser"] * 20:
        app.send_task(TASK, (role,), queue=queue_of(role))
    assert client.wait(job.id).frames == calm
    assert set(Counter(line["step"] for line in platform.logged("step done", job_id=job.id)).values()) == {1}
    assert not (tmp_path / "unpickled").exists()


def test_bulk_yields_a_full_backlog_pushes_back_and_cancel_frees_the_workers(platform, client, clips, marked):
    endless = [started(client, client.upload(marked("never"), bulk=True)) for _ in range(2)]
    bulk = [client.upload(clips[0], bulk=True) for _ in range(2)]
    with pytest.raises(HeroframeError) as caught:
        platform.client(patience_seconds=0).upload(clips[0], bulk=True)
    assert (caught.value.reason, caught.value.retry_seconds) == (Reason.BACKLOG_FULL, 5)
    premiere = client.upload(clips[1])
    client.cancel(endless[0].id)
    client.wait(premiere.id)
    client.delete(endless[1].id)
    assert reason_of(client.wait, endless[0].id) is Reason.CANCELLED
    for job in bulk:
        client.wait(job.id)
        assert client.get(job.id).end_time.ToDatetime() > client.get(premiere.id).end_time.ToDatetime()
    until(lambda: platform.logged("step failed", job_id=endless[1].id))
    until(lambda: not any(endless[1].id in str(path) for path in platform.stored()))


def test_a_full_store_says_so_and_a_job_waits_for_room(platform, client, clips, calm, marked, tmp_path):
    def room(name, size):
        for process in platform.processes()[name]:
            process.rlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    (tmp_path / "large.mp4").write_bytes(bytes(9 << 20))
    room("gateway", 4 << 20)
    with pytest.raises(HeroframeError, match="store is full"):
        platform.client(patience_seconds=0).upload(tmp_path / "large.mp4")
    room("gateway", resource.RLIM_INFINITY)
    setbacks = platform.metric("heroframe_setbacks_total", kind="error")
    room("extractor child", 1)
    job = client.upload(clips[0])
    until(lambda: platform.metric("heroframe_setbacks_total", kind="error") >= setbacks + 3)
    room("extractor child", resource.RLIM_INFINITY)
    assert client.wait(job.id).frames == calm


@pytest.mark.parametrize("victim", ["redis", "gateway", "extractor"])
def test_a_waiting_client_gets_its_result_through_a_kill(platform, client, calm, marked, victim):
    watching = client.watch(started(client, client.upload(marked("brief"))).id)
    next(watching)
    platform.processes()[victim][0].kill()
    assert list(watching)[-1].result.frames == calm


def test_after_everything_is_killed_a_job_keeps_its_finished_chunks_and_its_bundle(platform, client, movie):
    expected = client.wait(client.upload(movie, bundle="house").id)
    job = client.upload(movie, bundle="house")
    until(lambda: platform.logged("step done", job_id=job.id, step="survey:1"))
    family = psutil.Process(platform.supervisor.pid).children(recursive=True)
    platform.supervisor.kill()
    until(lambda: not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in family))
    install_bundle(platform.data.parent / "bundles/house", "new")
    platform.start()
    assert client.wait(job.id) == expected
    assert expected.model_version.startswith("old@")
    assert set(Counter(line["step"] for line in platform.logged("step done", job_id=job.id)).values()) == {1}
    assert client.cancel(client.upload(movie, bundle="house").id).model_version.startswith("new@")


def test_sigterm_finishes_the_step_under_way_and_leaves_no_process(platform, client, marked):
    job = started(client, client.upload(marked("brief")))
    family = psutil.Process(platform.supervisor.pid).children(recursive=True)
    platform.supervisor.terminate()
    assert platform.supervisor.wait(60) == 0
    assert platform.logged("step done", job_id=job.id, step="plan:0")
    until(lambda: not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in family), 5)
