"""Starts the services from the Compose file's own commands and environment, against a real S3 server."""

import json
import os
import re
import shutil
import subprocess
import sys
from itertools import product
from pathlib import Path

import obstore
import pytest
from obstore.store import S3Store

import heroframe
from benchmarks.platform import free_port, until
from heroframe import Client, Reason
from heroframe.results import from_json
from heroframe.v1.thumbnail_service_pb2 import Destination
from tests.clips import packaged, reason_of, run
from tests.tools import tool

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def compose(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkout")
    shutil.copytree(ROOT / "deploy", folder / "deploy", ignore=shutil.ignore_patterns("*.env"))
    subprocess.run(["make", "-f", ROOT / "Makefile", "secrets"], cwd=folder, check=True, capture_output=True)
    plugin = (
        shutil.which("docker") and subprocess.run(["docker", "compose", "version"], capture_output=True).returncode == 0
    )
    program = ["docker", "compose"] if plugin else [tool("docker-compose")]

    def services(*flags):
        command = [*program, "-f", "compose.yaml", *flags, "config", "--format", "json"]
        variables = os.environ | {"MAIN_HOST": "127.0.0.1"}
        return json.loads(subprocess.check_output(command, cwd=folder / "deploy", env=variables))["services"]

    return services


class Stack:
    """Each service as a process: every host name becomes loopback, and every port a free one."""

    def __init__(self, services, folder):
        self.folder, self.processes = folder, {}
        ports = {
            port: str(free_port())
            for port in set(re.findall(r"\b(?:5005\d|6379|8\d\d\d|9\d\d\d)\b", json.dumps(services)))
        }
        text = re.sub(r"\b\d{4,5}\b", lambda found: ports.get(found[0], found[0]), json.dumps(services))
        self.services = json.loads(
            re.sub(r"0\.0\.0\.0|\b(redis|store|extractor|scorer|fuser)(?=:\d)", "127.0.0.1", text)
        )
        gateway = self.services["gateway"]["environment"]
        self.address, self.key = f"127.0.0.1:{gateway['HEROFRAME_PORT']}", gateway["HEROFRAME_API_KEY"]
        self.s3 = {
            name: gateway[f"HEROFRAME_STORE_{name.upper()}"]
            for name in ("endpoint", "access_key_id", "secret_access_key")
        }

    def bucket(self, name):
        return S3Store(name, client_options={"allow_http": True}, **self.s3)

    def start(self, *names):
        for name in names:
            (self.folder / name).mkdir(exist_ok=True)
            service = self.services[name]
            command = [
                re.sub(r"/data$", str(self.folder / name), word)
                for word in [*(service["entrypoint"] or []), *service["command"]]
            ]
            with (self.folder / f"{name}.log").open("ab") as log:
                self.processes[name] = subprocess.Popen(
                    command, env=self.variables(name), stdout=log, stderr=log, cwd=self.folder
                )
        for name in names:
            until(lambda name=name: self.is_healthy(name))

    def is_healthy(self, name):
        assert self.processes[name].poll() is None, (self.folder / f"{name}.log").read_text()[-2000:]
        return (
            subprocess.run(
                self.services[name]["healthcheck"]["test"][1:], env=self.variables(name), capture_output=True
            ).returncode
            == 0
        )

    def variables(self, name):
        own = {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "HEROFRAME_BUCKETS": json.dumps({"media": self.s3, "cdn": self.s3}),
        }
        return os.environ | own | self.services[name]["environment"]

    def kill(self, *names):
        for name in names:
            self.processes[name].kill()
            self.processes.pop(name).wait()


@pytest.fixture(scope="module")
def stack(compose, tmp_path_factory, redis_server):
    for name in ("weed", "redis-server", "redis-cli", "wget"):
        tool(name)
    running = Stack(compose(), tmp_path_factory.mktemp("stack"))
    try:
        running.start("redis", "store")
        running.start("extractor", "scorer", "fuser", "gateway")
        yield running
    finally:
        running.kill(*running.processes)


@pytest.fixture
def client(stack):
    with Client(stack.address, stack.key, patience_seconds=60) as connected:
        yield connected


def keys(bucket, prefix=None):
    return [found["path"] for batch in obstore.list(bucket, prefix) for found in batch]


@pytest.mark.parametrize(("gpu", "workers", "monitoring"), product([0, 1], repeat=3))
def test_every_combination_of_files_is_valid_and_publishes_little(compose, gpu, workers, monitoring):
    services = compose(
        *["-f", "compose.gpu.yaml"] * gpu,
        *["-f", "compose.workers.yaml"] * workers,
        *["--profile", "monitoring"] * monitoring,
    )
    public = {name for name, service in services.items() for port in service.get("ports", ()) if "host_ip" not in port}
    assert public == {"gateway"}
    assert {port["host_ip"] for name in services.keys() - public for port in services[name].get("ports", ())} <= {
        "127.0.0.1"
    }
    assert all(service["restart"] == "unless-stopped" for service in services.values())
    assert (services["extractor"]["image"] == "heroframe:cuda", "grafana" in services) == (gpu, monitoring)


def test_an_upload_lives_in_the_store_until_it_is_deleted(stack, client, movie, tmp_path):
    job = client.upload(movie, effort="fast")
    assert client.download(job.id, tmp_path / "served") == heroframe.pick(
        movie, effort="fast", output=tmp_path / "local"
    )
    assert keys(stack.bucket("heroframe"), "jobs")
    client.delete(job.id)
    assert not [key for key in keys(stack.bucket("heroframe"), "jobs") if job.id in key]
    assert reason_of(client.submit, "s3://heroframe/jobs/x") is Reason.NOT_GRANTED


def test_a_prefix_is_submitted_once_and_lands_in_the_destination(stack, client, clips):
    for key, clip in (
        ("films/a b.mp4", clips[0]),
        ("films/deep/映画.MP4", clips[1]),
        ("films/notes.txt", clips[2]),
        ("other.mp4", clips[3]),
    ):
        stack.bucket("media").put(key, clip)
    command = (
        "jobs",
        "submit",
        "s3://media/films/",
        "--bulk",
        "--destination",
        "s3://cdn/art/2027",
        "--server",
        stack.address,
    )
    first, again = (run(*command, env=os.environ | {"HEROFRAME_API_KEY": stack.key}).stdout.split() for _ in range(2))
    assert (len(first), again) == (2, first)
    result, cdn = client.wait(first[0]), stack.bucket("cdn")
    client.wait(first[1])
    url = client.get(first[0]).result_url
    client.delete(first[0])
    assert from_json(cdn.get(url.removeprefix("s3://cdn/")).bytes().to_bytes()) == result
    image = cdn.get(f"art/2027/{result.frames[0].images[0].uri}")
    assert (image.attributes["Content-Type"], "immutable" in image.attributes["Cache-Control"]) == ("image/jpeg", True)
    assert re.fullmatch(r"[0-9a-f]{32}\.jpg", result.frames[0].images[0].uri)
    assert reason_of(client.wait, client.submit("s3://media/gone.mp4").id) is Reason.SOURCE_NOT_FOUND


def test_dash_in_a_bucket_gives_tiles_that_name_each_other_in_the_destination(stack, client, movie, tmp_path):
    for path in packaged(movie, tmp_path / "dash/film.mpd").parent.iterdir():
        stack.bucket("media").put(f"packaged/{path.name}", path)
    wishes = {"trickplay": "dash,vtt", "tile_seconds": 0.5, "destination": Destination(bucket="cdn", prefix="tiles")}
    (listed,) = client.movies("s3://media/packaged/")
    dash, vtt = client.wait(client.submit(listed.url, count=1, effort="fast", **wishes).id).trickplay
    template = re.search('media="(.*?)"', dash.manifest_entry)[1]
    assert list(dash.sheets) == [template.replace("$Number%04d$", number) for number in ("0001", "0002")]
    assert f"{dash.sheets[1]}#xywh=" in stack.bucket("cdn").get(f"tiles/{vtt.uri}").bytes().to_bytes().decode()
    assert {f"tiles/{uri}" for uri in dash.sheets} <= set(keys(stack.bucket("cdn")))


def test_a_job_waits_for_a_store_that_is_down(stack, client, clips):
    stack.kill("extractor")
    job = client.upload(clips[0], destination=Destination(bucket="cdn"))
    stack.kill("store")
    stack.start("extractor")
    until(lambda: "store is down" in (stack.folder / "extractor.log").read_text())
    stack.start("store")
    assert len(client.wait(job.id).frames) == 2
