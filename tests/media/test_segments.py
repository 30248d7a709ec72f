import re
import shutil
from fractions import Fraction
from pathlib import PurePath

import pytest

from benchmarks.movies import write_movie
from heroframe.errors import HeroframeError, Reason
from heroframe.finding import movies_in, open_source
from heroframe.media.probe import probe
from heroframe.media.reader import open_reader
from heroframe.media.source import FileSource, name_of
from tests.clips import number_of, numbered, packaged, reading, reason_of
from tests.mocks import web_server
from tests.tools import ffmpeg

FRAMES, RATE = 150, Fraction(30000, 1001)
PACKAGINGS = {
    "ts.m3u8": (),
    "rollover.m3u8": ("-output_ts_offset", 2**33 / 90_000 - 3.5),
    "ranges.m3u8": ("-hls_flags", "single_file"),
    "cmaf.m3u8": ("-hls_segment_type", "fmp4"),
    "cmaf-ranges.m3u8": ("-hls_segment_type", "fmp4", "-hls_flags", "single_file"),
    "whole-seconds.m3u8": ("-hls_flags", "round_durations"),
    "timeline.mpd": (),
    "by-time.mpd": ("-media_seg_name", "$RepresentationID$-$Bandwidth$-$Time$.m4s"),
    "template.mpd": ("-use_timeline", 0),
    "list.mpd": ("-use_template", 0),
    "one-file.mpd": ("-single_file", 1),
}


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return write_movie(
        tmp_path_factory.mktemp("clip") / "clip.mp4", numbered(FRAMES), rate=RATE, g="15", sc_threshold="0"
    )


def check_frames(reader, numbers, rate=RATE):
    frames = [(frame.time_seconds, number_of(frame.picture())) for frame in reader.frames(0, 99)]
    assert [number for _, number in frames] == numbers
    assert [time for time, _ in frames] == pytest.approx([float(n / rate) for n in range(len(numbers))], abs=0.004)
    assert reader.track.movie.duration_seconds == pytest.approx(len(numbers) / rate, abs=0.05)
    for time, number in frames[::-13]:
        assert number_of(reader.shown_at(time).full()) == number
    for time in reader.track.keyframes:
        frame = reader.keyframe(time)
        assert (frame.time_seconds, number_of(frame.picture())) in frames
    assert not reader.damaged


def playlist(*lines):
    return "\n".join(["#EXTM3U", "#EXT-X-TARGETDURATION:6", *lines, "#EXT-X-ENDLIST", ""])


def refusal(movie):
    with pytest.raises(HeroframeError) as caught, open_source(movie) as source:
        probe(source)
    return caught.value


@pytest.mark.parametrize("name", PACKAGINGS)
def test_every_packaging_gives_the_frames_of_the_file(clip, tmp_path, name):
    with reading(packaged(clip, tmp_path / name, *PACKAGINGS[name])) as reader:
        check_frames(reader, list(range(FRAMES)))
        assert len(reader.track.keyframes) == 10


@pytest.mark.parametrize("manner", ["ranges", "whole", "redirect/{url}/ranges"])
@pytest.mark.parametrize("name", ["ts.m3u8", "cmaf-ranges.m3u8", "timeline.mpd"])
def test_a_url_reads_like_a_folder(clip, tmp_path, manner, name):
    packaged(clip, tmp_path / "film" / name, *PACKAGINGS[name])
    with (
        web_server(folder=tmp_path) as web,
        open_source(f"{web.url}/{manner.format(url=web.url)}/film/{name}?token=1") as source,
        open_reader(source, probe(source)) as reader,
    ):
        check_frames(reader, list(range(FRAMES)))
        assert reader.track.movie.name == f"film/{name}"


def test_after_a_discontinuity_time_runs_on_even_in_another_codec(clip, tmp_path):
    write_movie(tmp_path / "a.ts", numbered(48), g="12")
    write_movie(tmp_path / "b.ts", numbered(72), codec="mpeg2video", g="12")
    parts = (
        "#EXTINF:2,",
        "a.ts",
        "#EXT-X-DISCONTINUITY",
        "#EXTINF:3,",
        "b.ts",
        "#EXT-X-DISCONTINUITY",
        "#EXTINF:2,",
        "a.ts",
    )
    (tmp_path / "a.m3u8").write_text(playlist(*parts))
    with reading(tmp_path / "a.m3u8") as reader:
        check_frames(reader, [*range(48), *range(72), *range(48)], 24)


def test_the_largest_rendition_is_read_whatever_its_place(clip, tmp_path):
    packaged(clip, tmp_path / "high res" / "v.m3u8")
    variants = (
        *('#EXT-X-STREAM-INF:BANDWIDTH=900,CODECS="mp4a.40.2"', "sound.m3u8"),
        *("#EXT-X-STREAM-INF:BANDWIDTH=200,RESOLUTION=128x64", "high%20res/v.m3u8"),
        *("#EXT-X-STREAM-INF:BANDWIDTH=300,RESOLUTION=64x32", "low.m3u8"),
    )
    (tmp_path / "master.m3u8").write_text("\ufeff" + "\r\n".join(["#EXTM3U", *variants]), encoding="utf-8")
    with reading(tmp_path / "master.m3u8") as reader:
        check_frames(reader, list(range(FRAMES)))


@pytest.mark.parametrize("name", ["ts2.ts", "timeline/chunk-stream0-00003.m4s"])
def test_a_missing_segment_is_damage(clip, tmp_path, name):
    manifest = packaged(clip, tmp_path / ("ts.m3u8" if name.endswith(".ts") else "timeline/a.mpd"))
    (tmp_path / name).unlink()
    with reading(manifest) as reader:
        assert [number_of(frame.picture()) for frame in reader.frames(0, 9)] == [*range(60), *range(90, FRAMES)]
        assert [(lost.start_seconds, lost.end_seconds) for lost in reader.damaged] == [pytest.approx((2, 3), abs=0.02)]


@pytest.mark.parametrize(
    "reference", ["../clip.mp4", "%2e%2e/clip.mp4", "{clip}", "file://{clip}", "http://127.0.0.1:9/a.ts"]
)
def test_a_manifest_in_a_folder_cannot_leave_it(clip, tmp_path, reference):
    shutil.copy(clip, tmp_path)
    manifest = packaged(clip, tmp_path / "film/a.m3u8")
    manifest.write_text(manifest.read_text().replace("a2.ts", reference.format(clip=clip)))
    assert refusal(manifest).reason is Reason.SOURCE_DENIED


def test_a_manifest_on_the_web_reaches_no_file_and_no_other_private_host(clip, tmp_path):
    with web_server(clip, host="127.0.0.2") as other:
        target = f"{other.url}/ranges/clip.mp4"
        for reference, reason in (
            (target, Reason.ADDRESS_NOT_ALLOWED),
            (f"/redirect/{target}", Reason.ADDRESS_NOT_ALLOWED),
            (f"file://{clip}", Reason.INVALID_OPTION),
        ):
            (tmp_path / "a.m3u8").write_text(playlist("#EXTINF:5,", reference))
            with web_server(folder=tmp_path) as web:
                assert refusal(f"{web.url}/ranges/a.m3u8").reason is reason
    assert not other.requests


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.m3u8", playlist('#EXT-X-KEY:METHOD=AES-128,URI="key"', "#EXTINF:1,", "a.ts"), "encrypted"),
        ("a.m3u8", playlist(), "no video segments"),
        ("a.m3u8", playlist("#EXTINF:long,", "a.ts"), "not valid"),
        ("a.m3u8", playlist("#EXTINF:1,", "gone.ts", "#EXTINF:1,", "b.ts"), "names gone.ts: no such file"),
        ("a.m3u8", "#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\na.m3u8\n", "another master"),
        ("a.mpd", "<MPD><Period>", "not valid"),
        ("a.mpd", '<MPD type="dynamic"/>', "live"),
        (
            "a.mpd",
            "<MPD><Period><AdaptationSet><ContentProtection/><Representation/></AdaptationSet></Period></MPD>",
            "encrypted",
        ),
        (
            "a.mpd",
            '<MPD><Period duration="PT9H"><AdaptationSet><SegmentTemplate media="$Number$" duration="1" '
            'timescale="9999"/><Representation/></AdaptationSet></Period></MPD>',
            "over 100,000 segments",
        ),
    ],
)
def test_a_manifest_that_cannot_be_read_says_why(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    assert cause in refusal(tmp_path / name).message


def test_encrypted_samples_are_refused_even_if_the_manifest_says_nothing(clip, tmp_path):
    key = ("-encryption_scheme", "cenc-aes-ctr", "-encryption_key", "0" * 32, "-encryption_kid", "1" * 32)
    ffmpeg("-i", clip, "-c", "copy", *key, tmp_path / "a.mp4")
    (tmp_path / "a.m3u8").write_text(playlist("#EXTINF:5,", "a.mp4"))
    assert [reason_of(reading, tmp_path / name) for name in ("a.mp4", "a.m3u8")] == [Reason.ENCRYPTED] * 2


def test_periods_may_be_parts_of_one_file(tmp_path):
    clip = write_movie(tmp_path / "clip.mp4", numbered(FRAMES), rate=RATE, g="15", sc_threshold="0", bf="0")
    ffmpeg("-i", clip, "-c", "copy", "-movflags", "dash+global_sidx", tmp_path / "all.mp4")
    period = (
        '<Period duration="PT{}S"><AdaptationSet mimeType="video/mp4"><Representation><BaseURL>all.mp4</BaseURL>'
        '<SegmentBase timescale="1000" presentationTimeOffset="{}"/></Representation></AdaptationSet></Period>'
    )
    (tmp_path / "a.mpd").write_text(f"<MPD>{period.format(2.002, 0)}{period.format(3.003, 2002)}</MPD>")
    with reading(tmp_path / "a.mpd") as reader:
        check_frames(reader, list(range(FRAMES)))


def test_a_playlist_that_moves_on_is_noticed(clip, tmp_path):
    manifest = packaged(clip, tmp_path / "a.m3u8")
    track = probe(FileSource(manifest))
    manifest.write_text(manifest.read_text().replace("a4.ts", "a0.ts"))
    assert reason_of(open_reader(FileSource(manifest), track).__enter__) is Reason.SOURCE_CHANGED


def test_a_token_in_a_folders_name_is_no_part_of_the_movies():
    assert name_of(PurePath("/exp=1~hmac=ab/master.m3u8")) == "master.m3u8"


def test_a_playlists_variables_are_filled_in(clip, tmp_path):
    media = packaged(clip, tmp_path / "film/hd/v.m3u8")
    defined = '#EXT-X-DEFINE:IMPORT="stem"\n#EXT-X-DEFINE:NAME="kind",VALUE="ts"\n#EXT-X-TARGET'
    media.write_text(
        media.read_text().replace("\nv", "\n{$stem}").replace(".ts", ".{$kind}").replace("#EXT-X-TARGET", defined)
    )
    lines = ('#EXT-X-DEFINE:NAME="stem",VALUE="v"', "#EXT-X-STREAM-INF:BANDWIDTH=1", "{$size}/v.m3u8")
    (master := tmp_path / "film/master.m3u8").write_text(playlist('#EXT-X-DEFINE:QUERYPARAM="size"', *lines))
    assert "its variable size has no value" in refusal(master).message
    with (
        web_server(folder=tmp_path) as web,
        open_source(f"{web.url}/ranges/film/master.m3u8?size=hd") as source,
        open_reader(source, probe(source)) as reader,
    ):
        check_frames(reader, list(range(FRAMES)))
    master.write_text(playlist('#EXT-X-DEFINE:NAME="size",VALUE="hd"', *lines))
    media.write_text(media.read_text().replace("{$stem}", "{$stem}/v") + "# By {$tool}\n#EXTINF:1,{$it}\n{$stem}.mp4")
    other = shutil.copy(clip, media.with_name("holiday.mp4"))
    assert movies_in(tmp_path) == [other, master]


def test_a_gap_is_not_fetched(clip, tmp_path):
    media = packaged(clip, tmp_path / "v.m3u8")
    media.write_text(re.sub(r"(#EXTINF.*\nv[02].ts)", r"#EXT-X-GAP\n\1", media.read_text()))
    with reading(media) as reader:
        assert [number_of(frame.picture()) for frame in reader.frames(0, 99)] == [*range(30, 60), *range(90, FRAMES)]
        assert [round(lost.start_seconds) for lost in reader.damaged] == [1]


def test_a_trick_mode_set_is_not_the_film_and_a_range_may_be_open(clip, tmp_path):
    manifest = packaged(clip, tmp_path / "a.mpd", "-single_file", 1)
    head, _, tail = re.fullmatch(r'(?s)(.*mediaRange="\d+-)(\d+)(".*)', manifest.read_text()).groups()
    trick = """<AdaptationSet contentType="video"><EssentialProperty schemeIdUri="urn:other"/>
        <EssentialProperty schemeIdUri="http://dashif.org/guidelines/trickmode" value="0"/>
        <Representation width="4000" height="2000"><BaseURL>trick.mp4</BaseURL></Representation></AdaptationSet>"""
    manifest.write_text((head + tail).replace("</Period>", f"{trick}</Period>"))
    with reading(manifest) as reader:
        check_frames(reader, list(range(FRAMES)))


def test_a_playlist_of_too_many_segments_is_refused_unparsed(tmp_path, monkeypatch):
    monkeypatch.delattr("m3u8.M3U8")
    (tmp_path / "a.m3u8").write_text(playlist("#EXTINF:1,\na\n" * 2_000_000))
    assert refusal(tmp_path / "a.m3u8").reason is Reason.LIMIT_EXCEEDED
