import shutil
from urllib.parse import quote

import httpx
import pytest

import heroframe
from benchmarks.platform import Platform
from heroframe import Reason
from tests.clips import packaged, reason_of, run
from tests.mocks import web_server
from tests.tools import ffmpeg


@pytest.fixture(scope="module")
def root(tmp_path_factory, movie):
    folder = tmp_path_factory.mktemp("root")
    packaged(movie, folder / "granted/film/index.m3u8")
    packaged(movie, folder / "granted/film/index.mpd")
    shutil.copy(movie, folder / "secret.mp4")
    return folder / "granted"


@pytest.fixture(scope="module")
def platform(tmp_path_factory, root, redis_server):
    with Platform(tmp_path_factory.mktemp("platform"), media_roots=[root], allow_networks="127.0.0.1") as running:
        yield running


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_all_artwork_equals_a_local_runs_and_its_links_lead_on(client, movie, tmp_path):
    wishes = {
        "crop": "2:3,320x180",
        "format": "webp",
        "trickplay": "vtt,hls,dash,bif",
        "preview": 3,
        "prompt": "a cat",
        "pin": [4],
    }
    job = client.upload(movie, count=3, **wishes)
    there, here = (
        client.download(job.id, tmp_path / "there"),
        heroframe.pick(movie, 3, output=tmp_path / "here", **wishes),
    )
    assert there == here
    assert files(tmp_path / "there/film") == files(tmp_path / "here/film")
    cues = httpx.get(client.get(job.id).image_urls["tiles.vtt"])
    sheet = httpx.get(cues.url.join(cues.text.splitlines()[3]))
    assert (cues.headers["content-type"], sheet.headers["content-type"]) == ("text/vtt", "image/jpeg")
    part = httpx.get(client.get(job.id).image_urls["preview.mp4"], headers={"range": "bytes=4-7"})
    assert (part.status_code, part.content) == (206, b"ftyp")


@pytest.mark.parametrize("name", ["index.m3u8", "index.mpd"])
def test_manifests_work_by_path_and_by_url(client, root, tmp_path, name):
    local = heroframe.pick(root / "film" / name, 2, output=tmp_path, effort="fast")
    local.folder = ""
    with web_server(folder=root) as web:
        for source in (f"film/{name}", f"{web.url}/ranges/film/{name}"):
            assert client.wait(client.submit(source, count=2, effort="fast").id) == local


def test_a_title_and_a_sequence_give_the_shots_of_a_local_run(client, root, clips, tmp_path):
    for folder in ("scan", "disc"):
        (root / folder).mkdir()
    ffmpeg("-i", clips[0], "-pix_fmt", "rgb24", root / "scan/50%% %03d.dpx")
    ffmpeg("-i", clips[0], "-r", 25, "-q:v", 2, "-f", "dvd", tmp_path / "a.vob")
    stream = (tmp_path / "a.vob").read_bytes()
    for part, data in ((1, stream[:20480]), (2, stream[20480:])):
        (root / f"disc/VTS_01_{part}.VOB").write_bytes(data)
    for name in ("scan/50% 001.dpx", "disc/VTS_01_1.VOB"):
        local = heroframe.shots(root / name, output=tmp_path)
        local.folder = ""
        assert len(local.frames) == 2
        with web_server(folder=root) as web:
            for source in (name, f"{web.url}/ranges/{quote(name)}"):
                assert client.wait(client.submit(source, task="shots").id) == local
    assert client.wait(client.upload(root / name, task="shots").id).frames == local.frames


def test_segments_pass_the_rules_of_any_source(client, root, movie):
    with web_server(movie, host="127.0.0.2") as forbidden:
        for reference, reason in (
            ("../../secret.mp4", Reason.NOT_GRANTED),
            (f"{forbidden.url}/ranges/film.mp4", Reason.ADDRESS_NOT_ALLOWED),
        ):
            (root / "film/bad.m3u8").write_text((root / "film/index.m3u8").read_text().replace("index1.ts", reference))
            assert reason_of(client.wait, client.submit("film/bad.m3u8").id) is reason
    assert not forbidden.requests
    shutil.copy(root / "film/index.m3u8", root / "film/disguised")
    assert reason_of(client.wait, client.upload(root / "film/disguised").id) is Reason.SOURCE_DENIED


def test_a_finished_job_is_rendered_again_without_analysis(platform, client, movie):
    with web_server(movie) as old:
        first = client.submit(f"{old.url}/ranges/film.mp4", count=3)
        picks = client.wait(first.id)
        old.files.clear()
        assert reason_of(client.wait, client.render(first.id, crop="2:3").id) is Reason.SOURCE_NOT_FOUND
    best, *others = (frame.time_seconds for frame in picks.frames)
    with web_server(movie) as fresh:
        edits = {"crop": "1:1", "pin": [(0.5, (0.5, 0, 1, 1))], "reject": [best], "request_id": "again"}
        job = client.render(first.id, url=f"{fresh.url}/ranges/film.mp4", **edits)
        result = client.wait(job.id)
        assert client.render(first.id, url=f"{fresh.url}/ranges/film.mp4", **edits).id == job.id
        assert client.wait(client.render(job.id).id) == picks
        fresh.files["film.mp4"] += bytes(8)
        assert reason_of(client.wait, client.render(job.id).id) is Reason.SOURCE_CHANGED
    assert [frame.time_seconds for frame in result.frames] == [0.5, *others]
    assert (result.frames[0].images[0].crop.left, result.frames[0].images[0].width) == (0.5, 192)
    assert [line["step"] for line in platform.logged("step done", job_id=job.id)] == ["render:0"]
    assert (job.origin_id, client.get(first.id).result) == (first.id, picks)


def test_an_upload_is_rendered_again_until_its_job_is_deleted(platform, client, clips):
    first = client.upload(clips[0])
    client.wait(first.id)
    expiry = client.get(first.id).expire_time.ToMicroseconds()
    second = run("jobs", "render", first.id, "--preset", "storefront", "--server", platform.address).stdout.strip()
    assert [image.height for image in client.wait(second).frames[0].images] == [1080, 1200, 1600, 3000]
    assert client.get(first.id).expire_time.ToMicroseconds() > expiry
    client.delete(first.id)
    assert client.image(second, "01-1920x1080.jpg")
    assert reason_of(client.render, second) is Reason.NOT_FOUND


def test_the_frame_command_works_through_a_server(platform, clips, tmp_path):
    assert run("frame", clips[0], "--at", 0.5, "--server", platform.address, "-o", tmp_path).returncode == 0
    assert (tmp_path / "astronaut-at-0.500/01.jpg").exists()
