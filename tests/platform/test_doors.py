import ssl
import subprocess

import httpx
import pytest

from benchmarks.platform import Platform, environment, free_port, until
from heroframe import Client, Reason
from heroframe.v1.thumbnail_service_pb2 import Destination
from tests.clips import reason_of, run
from tests.tools import tool

KEYS = {"acme": "acme-key-0123456789", "rival": "rival-key-0123456789"}
OF_JOBS = [f"heroframe:{kind}*" for kind in ("job", "list", "litter", "backlog", "ready", "timers")]


@pytest.fixture(scope="module")
def platform(tmp_path_factory, clips, redis_server):
    folder = tmp_path_factory.mktemp("platform")
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key.pem -out cert.pem"
    request += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([tool("openssl"), *request.split()], cwd=folder, check=True, capture_output=True)
    tenants = {
        "acme": {"keys": [KEYS["acme"]], "media_roots": [clips[0].parent], "buckets": ["art"]},
        "rival": {"keys": [KEYS["rival"]]},
    }
    tls = {"tls_cert": str(folder / "cert.pem"), "tls_key": str(folder / "key.pem")}
    limits = {"result_seconds": 8, "lease_seconds": 3, "max_upload_bytes": 1 << 20}
    with Platform(
        folder, tenants=tenants, buckets={"art": {"endpoint": f"http://127.0.0.1:{free_port()}"}}, **tls, **limits
    ) as running:
        yield running


def connect(platform, key):
    return Client(f"tls://{platform.address}", key, ca_file=platform.data.parent / "cert.pem")


def test_only_a_known_key_over_tls_gets_in(platform):
    assert {reason_of(connect(platform, key).get, "x") for key in (None, "wrong-key-0123456789")} == {
        Reason.UNAUTHENTICATED
    }
    assert reason_of(platform.client(KEYS["acme"], patience_seconds=0).get, "x") is Reason.SERVICE_UNAVAILABLE


def test_a_tenant_sees_only_its_own_and_results_expire_with_their_files(platform, clips):
    acme, rival = (connect(platform, key) for key in KEYS.values())
    job = acme.submit(clips[0].name, request_id="same")
    acme.wait(job.id)
    trust = ssl.create_default_context(cafile=platform.data.parent / "cert.pem")
    assert httpx.get(acme.get(job.id).image_urls["01.jpg"], verify=trust).is_success
    for call in (
        rival.get,
        rival.wait,
        rival.cancel,
        rival.retry,
        rival.delete,
        lambda job_id: rival.image(job_id, "01.jpg"),
    ):
        assert reason_of(call, job.id) is Reason.NOT_FOUND
    assert not list(rival.jobs())
    assert rival.upload(clips[0], request_id="same").id != job.id
    until(lambda: not platform.stored() and not any(map(platform.redis().keys, OF_JOBS)))
    assert reason_of(acme.get, job.id) is Reason.NOT_FOUND
    assert not any(key in platform.log.read_text() for key in (*KEYS.values(), platform.redis_url))


def test_a_tenant_names_only_what_is_granted_to_it(platform, clips):
    rival = connect(platform, KEYS["rival"])
    for source in (str(clips[0]), "s3://art/film.mp4"):
        assert reason_of(rival.submit, source) is Reason.NOT_GRANTED
    assert reason_of(rival.movies, "s3://art/") is Reason.NOT_GRANTED
    assert reason_of(rival.upload, clips[0], destination=Destination(bucket="art")) is Reason.NOT_GRANTED


def test_loopback_is_out_of_reach_by_default_also_by_name(platform):
    acme = connect(platform, KEYS["acme"])
    port = platform.port_of("metrics")
    assert reason_of(acme.submit, f"http://127.0.0.1:{port}/metrics") is Reason.ADDRESS_NOT_ALLOWED
    assert reason_of(acme.wait, acme.submit(f"http://localhost:{port}/metrics").id) is Reason.ADDRESS_NOT_ALLOWED


def test_what_is_past_a_limit_is_refused(platform, clips, tmp_path):
    acme = connect(platform, KEYS["acme"])
    (tmp_path / "large.mp4").write_bytes(bytes((1 << 20) + 1))
    assert reason_of(acme.upload, tmp_path / "large.mp4") is Reason.LIMIT_EXCEEDED
    assert reason_of(acme.submit, clips[0].name, labels={str(n): "" for n in range(33)}) is Reason.LIMIT_EXCEEDED
    assert reason_of(acme.submit, clips[0].name, bundle="../elsewhere") is Reason.INVALID_OPTION


@pytest.mark.parametrize(
    ("role", "needed"),
    [((), "API_KEY"), (("gateway",), "API_KEY"), (("extractor",), "SERVICE_KEY"), (("fuser",), "SERVICE_KEY")],
)
def test_off_loopback_no_server_starts_without_credentials(tmp_path, role, needed):
    done = run("serve", *role, "--port", free_port(), "--data-dir", tmp_path, env=environment(host="0.0.0.0"))
    assert (done.returncode, f"HEROFRAME_{needed}" in done.stderr) == (1, True)


def test_a_second_platform_cannot_share_a_port_or_a_folder(platform, tmp_path):
    assert "in use" in run("serve", "--port", platform.address.split(":")[1], "--data-dir", tmp_path).stderr
    assert "another platform" in run("serve", "--port", free_port(), "--data-dir", platform.data).stderr
