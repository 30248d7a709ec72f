"""No tenant, request or damaged file hurts the others."""

import os

import grpc
import httpx
import pytest
from google.longrunning import operations_pb2, operations_pb2_grpc

from benchmarks.platform import Platform, until
from heroframe import Reason
from heroframe.channels import bearer
from heroframe.jobs import indexes
from heroframe.results import has_ended
from tests.clips import reason_of, run
from tests.mocks import web_server

KEYS = {"flood": "flood-key-0123456789", "calm": "calm-key-0123456789"}


@pytest.fixture(scope="module")
def proxy():
    with web_server() as web:
        yield web


@pytest.fixture(scope="module")
def platform(tmp_path_factory, clips, redis_server, proxy):
    tenants = {name: {"keys": [key], "media_roots": [clips[0].parent]} for name, key in KEYS.items()}
    variables = {"http_proxy": proxy.url, "no_proxy": ""}
    with Platform(tmp_path_factory.mktemp("platform"), variables, tenants=tenants, workers=1) as running:
        yield running


@pytest.fixture
def client(platform):
    with platform.client(KEYS["calm"]) as connected:
        yield connected


def test_a_tenant_does_not_wait_for_anothers_flood_and_deleting_an_operation_stops_none(platform, client, clips):
    flooder = platform.client(KEYS["flood"])
    flood = [flooder.submit(clips[0].name) for _ in range(20)]
    client.wait(client.submit(clips[1].name).id)
    assert sum(has_ended(flooder.get(job.id)) for job in flood) < 6
    stub = operations_pb2_grpc.OperationsStub(grpc.insecure_channel(platform.address))
    with pytest.raises(grpc.RpcError, match="not done"):
        stub.DeleteOperation(operations_pb2.DeleteOperationRequest(name=flood[-1].id), metadata=bearer(KEYS["flood"]))
    for job in flood[:-1]:
        flooder.delete(job.id)
    assert flooder.wait(flood[-1].id).frames


def test_a_large_file_is_served_in_flat_memory_and_no_role_uses_the_hosts_proxy(platform, client, clips, proxy):
    job = client.submit(clips[0].name, count=1)
    client.wait(job.id)
    (stored,) = platform.data.glob(f"store/jobs/{job.id}-*/render-*/01.jpg")
    os.truncate(stored, size := 600 << 20)
    gateway, url = platform.processes()["gateway"][0], client.get(job.id).image_urls["01.jpg"]
    before, peak, read = gateway.memory_info().rss, 0, 0
    assert httpx.get(url, headers={"range": "bytes=0-1"}).content == b"\xff\xd8"
    assert httpx.head(url).headers["content-length"] == str(size)
    with httpx.stream("GET", url) as response:
        for chunk in response.iter_raw(8 << 20):
            peak, read = max(peak, gateway.memory_info().rss), read + len(chunk)
    assert (read, peak - before < 100 << 20, proxy.requests) == (size, True, [])


def test_a_folder_that_cannot_be_cleared_holds_up_no_other(platform):
    folder = platform.data / "store/jobs"
    (folder / "litter").mkdir(parents=True)
    (folder / "a-file").touch()
    platform.redis().zadd(indexes.LITTER, {"jobs/a-file": 1, "jobs/litter": 2})
    assert until(lambda: not (folder / "litter").exists(), 20)


def test_a_retried_render_keeps_its_origin(client, clips):
    first = client.submit(clips[0].name, count=1)
    client.wait(first.id)
    failed = client.render(first.id, pin=[999])
    assert reason_of(client.wait, failed.id) is Reason.INVALID_OPTION
    expiry = client.get(first.id).expire_time.ToMicroseconds()
    client.retry(failed.id)
    assert client.get(first.id).expire_time.ToMicroseconds() > expiry


def test_a_jobs_warnings_are_shown(platform, client, clips):
    client.wait((job := client.submit(clips[0].name)).id)
    shown = run(
        "jobs", "show", job.id, "--server", platform.address, env=os.environ | {"HEROFRAME_API_KEY": KEYS["calm"]}
    )
    assert "warning: only 2 of the 10 frames" in shown.stderr


def test_a_bad_word_or_key_is_named(platform, client, clips):
    assert reason_of(list, client.jobs(state="done")) is Reason.INVALID_OPTION
    for option in ({"task": "scenes"}, {"crop": ["\udcff"]}, {"start": "\udcff"}):
        assert reason_of(client.submit, clips[0].name, **option) is Reason.INVALID_OPTION
    assert reason_of(platform.client, "two\nlines") is Reason.INVALID_OPTION
