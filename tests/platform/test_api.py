import hashlib
import json
import shutil
import subprocess

import grpc
import httpx
import pytest
from google.longrunning import operations_pb2, operations_pb2_grpc
from google.rpc.error_details_pb2 import ErrorInfo
from PIL import Image
from standardwebhooks import Webhook as Verifier

import heroframe
from benchmarks.movies import photo
from benchmarks.platform import Platform, until
from heroframe import Reason
from heroframe.v1 import thumbnail_service_pb2 as api
from heroframe.v1.result_pb2 import Result
from heroframe.v1.thumbnail_service_pb2_grpc import ThumbnailServiceStub
from tests.clips import reason_of, run
from tests.mocks import web_server
from tests.tools import tool

SECRET = "whsec_" + "A" * 32


@pytest.fixture(scope="module")
def platform(tmp_path_factory, clips, redis_server):
    settings = {
        "media_roots": [clips[0].parent],
        "allow_networks": "127.0.0.1",
        "max_attempts": 3,
        "source_timeout_seconds": 1,
    }
    with Platform(tmp_path_factory.mktemp("platform"), service_key="s" * 16, **settings) as running:
        yield running


@pytest.fixture(scope="module")
def local(clips, tmp_path_factory):
    result = heroframe.pick(clips[0], output=tmp_path_factory.mktemp("local"))
    result.folder = ""
    return result


def test_pick_with_a_server_writes_the_same_folder_as_a_local_run(platform, movie, tmp_path):
    for output, where in (("here", ()), ("there", ("--server", platform.address))):
        assert run("pick", movie, "-n", 4, "--skip", "3-4.5", "-o", tmp_path / output, *where).returncode == 0
    here, there = (
        {path.name: path.read_bytes() for path in (tmp_path / side / "film").iterdir()} for side in ("here", "there")
    )
    assert here == there
    assert len(here) == 6


@pytest.mark.parametrize("manner", ["ranges", "whole", "flaky", "redirect/{url}/ranges"])
def test_a_url_gives_the_same_result_and_is_never_shown(platform, client, clips, local, manner):
    with web_server(clips[0]) as web:
        job = client.submit(f"{web.url}/{manner.format(url=web.url)}/{clips[0].name}?token=hush-hush")
        assert client.wait(job.id) == local
    assert "hush-hush" in web.requests[0]
    assert "hush-hush" not in str(client.get(job.id)) + platform.log.read_text()


@pytest.mark.parametrize(
    ("manner", "reason", "cause"),
    [
        ("expired", Reason.SOURCE_DENIED, "may have expired"),
        ("stall", Reason.SOURCE_UNAVAILABLE, "stalled"),
        ("short", Reason.SOURCE_UNAVAILABLE, "cut the movie short"),
        ("changing", Reason.SOURCE_CHANGED, "changed"),
    ],
)
def test_a_bad_source_says_so_and_a_fresh_url_mends_it(platform, client, clips, local, manner, reason, cause):
    with web_server(clips[0]) as web:
        job = client.submit(f"{web.url}/{manner}/{clips[0].name}?token=hush-hush")
        assert reason_of(client.wait, job.id) is reason
        assert cause in client.get(job.id).error.message
        assert "hush-hush" not in str(client.get(job.id)) + platform.log.read_text()
        assert len(platform.logged("step failed", job_id=job.id)) == (3 if reason is Reason.SOURCE_UNAVAILABLE else 1)
        client.retry(job.id, f"{web.url}/ranges/{clips[0].name}")
        assert client.wait(job.id) == local
    assert reason_of(client.retry, job.id) is Reason.WRONG_STATE


def test_a_redirect_cannot_reach_an_address_that_is_not_allowed(client, clips):
    with web_server() as allowed, web_server(clips[0], host="127.0.0.2") as forbidden:
        target = f"{forbidden.url}/ranges/{clips[0].name}"
        assert reason_of(client.submit, target) is Reason.ADDRESS_NOT_ALLOWED
        assert (
            reason_of(client.submit, clips[0].name, webhook=api.Webhook(url=target, secret=SECRET))
            is Reason.ADDRESS_NOT_ALLOWED
        )
        assert (
            reason_of(client.wait, client.submit(f"{allowed.url}/redirect/{target}").id) is Reason.ADDRESS_NOT_ALLOWED
        )
    assert not forbidden.requests


def test_a_request_id_makes_a_retry_safe(client, clips):
    first = client.upload(clips[0], request_id="once", labels={"a": "1", "b": "2"})
    assert client.upload(clips[0], request_id="once", labels={"b": "2", "a": "1"}).id == first.id
    assert (
        reason_of(client.upload, clips[1], request_id="once", labels={"a": "1", "b": "2"}) is Reason.REQUEST_ID_REUSED
    )


def test_watching_shows_stages_and_progress(client, movie):
    seen = list(client.watch(client.upload(movie, effort="fast").id))
    assert [job.progress for job in seen] == sorted(job.progress for job in seen)
    assert {"survey", "extract"} <= {job.stage for job in seen}
    assert (seen[-1].state, seen[-1].progress, seen[-1].result.format_version) == (api.Job.STATE_SUCCEEDED, 1, 1)


def test_lists_are_filtered_and_paged(platform, client):
    ids = [
        client.submit("gone.mp4", external_id=f"title-{n % 2}", labels={"list": "yes", "n": str(n)}).id
        for n in range(5)
    ]
    assert {reason_of(client.wait, job) for job in ids} == {Reason.SOURCE_NOT_FOUND}
    assert [job.id for job in client.jobs(external_id="title-1", state="failed")] == [ids[3], ids[1]]
    assert [job.id for job in client.jobs(external_id="title-0", labels={"n": "2"})] == [ids[2]]
    assert not list(client.jobs(labels={"list": "yes"}, state="queued"))
    stub, token, pages = ThumbnailServiceStub(grpc.insecure_channel(platform.address)), "", []
    for _ in range(3):
        page = stub.ListJobs(api.ListJobsRequest(page_size=2, page_token=token, labels={"list": "yes"}))
        pages, token = [*pages, [job.id for job in page.jobs]], page.next_page_token
    assert (pages, token) == ([ids[4:2:-1], ids[2:0:-1], ids[:1]], "")


def test_operations_carry_the_result_or_the_error(platform, client, clips, local):
    stub = operations_pb2_grpc.OperationsStub(grpc.insecure_channel(platform.address))
    good, bad = (
        stub.WaitOperation(operations_pb2.WaitOperationRequest(name=client.submit(path).id))
        for path in (clips[0].name, "gone.mp4")
    )
    assert (good.done, Result.FromString(good.response.value)) == (True, local)
    assert (bad.done, bad.error.code, ErrorInfo.FromString(bad.error.details[0].value).reason) == (
        True,
        5,
        "SOURCE_NOT_FOUND",
    )


def test_images_come_by_signed_url_until_every_byte_is_deleted(platform, client, clips):
    job = client.upload(clips[1])
    client.wait(job.id)
    url = client.get(job.id).image_urls["01.jpg"]
    answer = httpx.get(url)
    assert (answer.content, answer.headers["content-type"]) == (client.image(job.id, "01.jpg"), "image/jpeg")
    later = url.replace(f"{job.id}/", f"{job.id}/9")
    signature = url.split("/")[-2]
    forged = url.replace(signature, signature[:-2] + "zz"), url.replace(signature, "x"), later
    assert [httpx.get(bad).status_code for bad in forged] == [403] * 3
    assert reason_of(client.image, job.id, "../source") is Reason.NOT_FOUND
    assert any(job.id in str(path) for path in platform.stored())
    client.delete(job.id)
    assert not any(job.id in str(path) for path in platform.stored())
    assert (reason_of(client.get, job.id), httpx.get(url).status_code) == (Reason.NOT_FOUND, 403)


def test_a_webhook_is_signed_and_retried(client, clips):
    with web_server() as web:
        job = client.upload(clips[0], external_id="premiere", webhook=api.Webhook(url=f"{web.url}/hook", secret=SECRET))
        until(lambda: client.get(job.id).webhook_state == api.Job.WEBHOOK_STATE_DELIVERED)
    events = [(headers["webhook-id"], Verifier(SECRET).verify(body, headers)) for headers, body in web.posts]
    assert events == [events[0]] * 2
    assert (events[0][1]["type"], events[0][1]["data"]["external_id"]) == ("job.succeeded", "premiere")


@pytest.mark.parametrize("flaw", ["short", "long", "checksum", "aborted"])
def test_a_flawed_upload_creates_no_job_and_leaves_nothing(platform, client, flaw):
    data, before = bytes(12 << 20), set(platform.stored())
    digest = hashlib.sha256(b"other" if flaw == "checksum" else data).hexdigest()
    size = len(data) + {"short": 1, "long": -1}.get(flaw, 0)

    def parts():
        yield api.UploadJobRequest(
            header=api.UploadHeader(job={"external_id": "flawed"}, size_bytes=size, sha256=digest)
        )
        for start in range(0, len(data), 1 << 20):
            if flaw == "aborted" and start == 11 << 20:
                until(lambda: set(platform.stored()) - before)
                raise ConnectionAbortedError
            yield api.UploadJobRequest(chunk=data[start : start + (1 << 20)])

    with pytest.raises(grpc.RpcError) as caught:
        ThumbnailServiceStub(grpc.insecure_channel(platform.address)).UploadJob(parts())
    assert flaw == "aborted" or caught.value.code() is grpc.StatusCode.INVALID_ARGUMENT
    until(lambda: set(platform.stored()) <= before)
    assert not list(client.jobs(external_id="flawed"))


def test_stills_score_as_they_do_locally(client, tmp_path):
    paths = [tmp_path / f"{name}.jpg" for name in ("hubble_deep_field", "astronaut")]
    for path in paths:
        Image.fromarray(photo(path.stem)).save(path)
    served = [(still.name, still.score, dict(still.system_scores)) for still in client.rank_stills(paths)]
    assert served == [(str(still.file), still.score, still.system_scores) for still in heroframe.score(paths)]
    (tmp_path / "text.jpg").write_text("no")
    with pytest.raises(heroframe.HeroframeError, match="image 1: this is not an image"):
        client.rank_stills([paths[0], tmp_path / "text.jpg"])
    assert reason_of(client.rank_stills, [tmp_path / "text.jpg"] * 257) is Reason.LIMIT_EXCEEDED


def test_the_jobs_commands(platform, clips, tmp_path):
    def jobs(*arguments):
        return run("jobs", *arguments, "--server", platform.address, cwd=tmp_path)

    shutil.copy(clips[2], tmp_path / "mine.mp4")
    (tmp_path / "list.txt").write_text(f'\ufeff# titles\r\n"{clips[1].name}"\r\n\r\nmine.mp4\r\n')
    first, again = (
        jobs("submit", "--list", "list.txt", "--bulk", "--label", "run=cli", "-n", 1).stdout.split() for _ in range(2)
    )
    assert (len(first), again) == (2, first)
    assert len(json.loads(jobs("wait", first[1], "--json").stdout)["frames"]) == 1
    assert json.loads(jobs("show", first[1], "--json").stdout)["state"] == "STATE_SUCCEEDED"
    assert jobs("delete", first[0]).returncode == 0
    assert [line.split()[0] for line in jobs("list", "--label", "run=cli").stdout.splitlines()] == first[1:]
    gone = jobs("cancel", first[0])
    assert (gone.returncode, gone.stderr.count("\n")) == (1, 1)


def test_grpcurl_drives_every_server(platform, clips, tmp_path):
    def grpcurl(port, method, request, *flags):
        command = [tool("grpcurl"), "-plaintext", *flags, "-d", json.dumps(request), f"127.0.0.1:{port}", method]
        done = subprocess.run(command, capture_output=True, text=True)
        return json.loads(done.stdout) if done.returncode == 0 else done.stderr

    gateway, key = platform.address.split(":")[1], ("-H", f"authorization: Bearer {'s' * 16}")
    name = grpcurl(
        gateway, "heroframe.v1.ThumbnailService/SubmitJob", {"path": clips[0].name, "options": {"count": 1}}
    )["name"]
    assert (
        grpcurl(gateway, "google.longrunning.Operations/WaitOperation", {"name": name})["response"]["frames"][0]["rank"]
        == 1
    )
    image = grpcurl(gateway, "heroframe.v1.ThumbnailService/GetImage", {"id": name, "uri": "01.jpg"})["chunk"]
    extractor, scorer, fuser = (platform.port_of(role) for role in ("extractor", "scorer", "fuser"))
    features = grpcurl(extractor, "heroframe.v1.FeatureService/Describe", {"images": [{"file": image}]}, *key)
    scores = grpcurl(scorer, "heroframe.v1.ScoringService/Score", features, *key)
    assert 0.5 < grpcurl(fuser, "heroframe.v1.FusionService/Fuse", scores, *key)["scores"][0] < 1
    assert "UNAUTHENTICATED" in grpcurl(fuser, "heroframe.v1.FusionService/Fuse", scores)
    assert "INVALID_OPTION" in grpcurl(scorer, "heroframe.v1.ScoringService/Score", {"features": [{}]}, *key)
    for port in (gateway, extractor, scorer, fuser):
        assert grpcurl(port, "grpc.health.v1.Health/Check", {}) == {"status": "SERVING"}


def test_metrics_count_jobs_and_time_stages(platform, client, clips):
    before = (
        platform.metric("heroframe_jobs_total", outcome="succeeded"),
        platform.metric("heroframe_stage_seconds_count", stage="render"),
    )
    client.wait(client.upload(clips[3]).id)
    assert platform.metric("heroframe_jobs_total", outcome="succeeded") == before[0] + 1
    assert platform.metric("heroframe_stage_seconds_count", stage="render") == before[1] + 1


def test_three_extractors_share_one_movie_and_give_the_same_picks(platform, client, movie, tmp_path):
    platform.add_extractor()
    platform.add_extractor()
    own = {process.pid for found in platform.processes().values() for process in found}

    def has_reached_another():
        client.wait(client.upload(movie, effort="fast").id)
        return {line["process"] for line in platform.logged("step done")} - own

    until(has_reached_another)
    job = client.upload(movie)
    assert client.download(job.id, tmp_path / "served") == heroframe.pick(movie, output=tmp_path / "local")
    workers = {
        line["process"]
        for line in platform.logged("step done", job_id=job.id)
        if line["step"].startswith(("survey", "extract"))
    }
    assert workers - own
    assert workers & own
