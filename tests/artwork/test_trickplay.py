import io
import struct

import numpy as np
import pytest
from PIL import Image

import heroframe
from benchmarks.movies import write_movie
from tests.clips import number_of, numbered, packaged
from tests.mocks import web_server
from tests.tools import browser, shaka_player

RATE, SECONDS, EVERY = 4, 61, 2
TILES = 31


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    movie = write_movie(
        tmp_path_factory.mktemp("tiles") / "a.mp4", numbered(RATE * SECONDS), rate=RATE, g="11", sc_threshold="0"
    )
    result = heroframe.pick(
        movie, 1, output=movie.parent, trickplay="vtt,hls,dash,bif", tile_seconds=EVERY, tile_size=160, start=20, end=40
    )
    return movie, movie.parent / result.folder, {tiles.format: tiles for tiles in result.trickplay}


def check_tile(picture, index):
    assert picture.size == (160, 80)
    assert 0 <= number_of(np.asarray(picture)) / RATE - index * EVERY <= EVERY / 2


def check_region(folder, name, x, y, width, height, index):
    check_tile(Image.open(folder / name).crop((x, y, x + width, y + height)), index)


def test_the_bif_follows_rokus_layout(outcome):
    data = (outcome[1] / outcome[2]["bif"].uri).read_bytes()
    assert data[:8] == bytes([0x89, 0x42, 0x49, 0x46, 0x0D, 0x0A, 0x1A, 0x0A])
    assert struct.unpack_from("<III", data, 8) == (0, TILES, 1000 * EVERY)
    assert data[20:64] == bytes(44)
    stamps, offsets = zip(*struct.iter_unpack("<II", data[64 : 64 + 8 * (TILES + 1)]), strict=True)
    assert stamps == (*range(TILES), 0xFFFFFFFF)
    assert (offsets[0], offsets[-1]) == (64 + 8 * (TILES + 1), len(data))
    for index in range(TILES):
        check_tile(Image.open(io.BytesIO(data[offsets[index] : offsets[index + 1]])), index)


def test_chromium_reads_the_webvtt(outcome):
    _, folder, made = outcome
    (folder / "page.html").write_text(f'<video><track kind="metadata" src="{made["vtt"].uri}" default></video>')
    with web_server(folder=folder) as web, browser() as chromium:
        page = chromium.new_page()
        page.goto(f"{web.url}/whole/page.html")
        page.wait_for_function("document.querySelector('track').readyState == 2")
        cues = page.evaluate(
            "[...document.querySelector('track').track.cues].map(c => [c.startTime, c.endTime, c.text])"
        )
    assert [cue[:2] for cue in cues] == [[EVERY * n, min(EVERY * (n + 1), SECONDS)] for n in range(TILES)]
    for index, (*_, text) in enumerate(cues):
        name, region = text.split("#xywh=")
        check_region(folder, name, *map(int, region.split(",")), index)


@pytest.mark.parametrize("kind", ["hls", "dash"])
def test_shaka_player_finds_the_right_tile_for_any_time(outcome, kind):
    movie, folder, made = outcome
    if kind == "hls":
        packaged(movie, folder / "video.m3u8", "-hls_segment_type", "fmp4")
        manifest = folder / "master.m3u8"
        manifest.write_text(
            f'#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=9000,CODECS="avc1.64000a"\nvideo.m3u8\n{made[kind].manifest_entry}\n'
        )
    else:
        assert made[kind].manifest_entry in (folder / made[kind].uri).read_text()
        manifest = packaged(movie, folder / "movie.mpd")
        manifest.write_text(manifest.read_text().replace("</Period>", f"{made[kind].manifest_entry}</Period>"))
    (folder / "player.html").write_text("<video></video>")
    times = [0.1, 7, 49.5, 50.5, 55, 60.5]
    with web_server(folder=folder) as web, browser() as chromium:
        page = chromium.new_page()
        page.goto(f"{web.url}/whole/player.html")
        page.add_script_tag(path=shaka_player())
        found = page.evaluate(
            """async ([manifest, times]) => {
                const player = new shaka.Player();
                await player.attach(document.querySelector("video"));
                await player.load(manifest).catch(error => { throw new Error(JSON.stringify(error)); });
                const tiles = [];
                for (const time of times) tiles.push(await player.getThumbnails(player.getImageTracks()[0].id, time));
                const name = tile => tile.uris[0].split("/").pop().split("#")[0];
                return tiles.map(t => [name(t), t.positionX, t.positionY, t.width, t.height]);
            }""",
            [manifest.name, times],
        )
    for time, tile in zip(times, found, strict=True):
        check_region(folder, *tile, int(time // EVERY))
