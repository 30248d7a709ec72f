import json
import shutil

import heroframe
from heroframe.errors import Reason
from heroframe.finding import movies_in
from tests.clips import packaged, reason_of, run
from tests.mocks import web_server


def test_a_manifest_with_all_that_it_names_is_one_movie(clips, tmp_path):
    packaged(clips[0], tmp_path / "hls/v.m3u8", "-master_pl_name", "master.m3u8")
    packaged(clips[0], tmp_path / "both/a.mpd", "-hls_playlist", 1)
    (tmp_path / "@eaDir/B.MOV").mkdir(parents=True)
    for name in (
        "hls/extra.mp4",
        "B.MOV",
        ".hidden.mp4",
        "notes.txt",
        "@eaDir/B.MOV/SYNOPHOTO_FILM_M.mp4",
        "poster1.tif",
    ):
        shutil.copy(clips[0], tmp_path / name)
    found = [str(path.relative_to(tmp_path)) for path in movies_in(tmp_path)]
    assert found == ["B.MOV", "both/a.mpd", "hls/extra.mp4", "hls/master.m3u8"]
    assert reason_of(heroframe.pick, tmp_path) is Reason.INVALID_OPTION


def test_the_command_takes_folders_and_urls_and_shows_no_signature(clips, tmp_path):
    packaged(clips[0], tmp_path / "films/night/index.m3u8")
    shutil.copy(clips[1], tmp_path / "films")
    (tmp_path / "empty").mkdir()
    with web_server(clips[2]) as web:
        urls = (f"{web.url}/{manner}/{clips[2].name}?token=hush-hush" for manner in ("expired", "whole"))
        done = run("pick", "empty", "films", *urls, "--json", "--effort", "fast", cwd=tmp_path)
    assert [json.loads(line)["folder"] for line in done.stdout.splitlines()] == ["chelsea", "night-index", "camera"]
    assert done.returncode == 1
    assert "empty: the folder holds no movies" in done.stderr
    assert "may have expired" in done.stderr
    assert "hush-hush" not in done.stdout + done.stderr
