import resource
import wave

import pytest

from benchmarks.movies import write_movie
from heroframe.errors import HeroframeError, Reason
from heroframe.media.probe import probe
from heroframe.media.source import FileSource
from tests.clips import numbered, photos, run


def refusal(path):
    with pytest.raises(HeroframeError) as caught:
        probe(FileSource(path))
    return caught.value


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b"hello\n" * 99, "not a video"), (b"\0\0\0\x18ftypisom" + bytes(99), "cut short")],
)
def test_an_unreadable_file_names_its_cause(tmp_path, content, cause):
    (tmp_path / "a.mp4").write_bytes(content)
    assert cause in refusal(tmp_path / "a.mp4").message


def test_a_missing_file_and_a_folder_are_told_apart(tmp_path):
    assert refusal(tmp_path / "a.mp4").reason is Reason.SOURCE_NOT_FOUND
    assert "folder" in refusal(tmp_path).message


def test_sound_alone_has_no_video(tmp_path):
    with wave.open(str(tmp_path / "a.wav"), "w") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(16000))
    assert refusal(tmp_path / "a.wav").reason is Reason.NO_VIDEO


@pytest.mark.parametrize(
    "script",
    [
        "ffconcat version 1.0\nfile other.ts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.ts\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_script_named_as_a_movie_opens_nothing_else(tmp_path, monkeypatch, script):
    monkeypatch.chdir(tmp_path)
    write_movie(tmp_path / "other.ts", numbered(24))
    (tmp_path / "a.mp4").write_text(script)
    assert "names other files" in refusal(tmp_path / "a.mp4").message


def test_a_file_that_is_cut_short_says_what_is_missing(tmp_path):
    path = write_movie(tmp_path / "a.mkv", photos("astronaut", "coffee", "chelsea", "rocket", frames=48), g="12")
    assert not probe(FileSource(path)).HasField("missing")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    track = probe(FileSource(path))
    assert 1 < track.missing.start_seconds == track.movie.duration_seconds < 7
    assert track.missing.end_seconds == pytest.approx(8, abs=0.1)


def test_a_movie_past_the_duration_limit_is_refused(tmp_path):
    path = write_movie(tmp_path / "a.mkv", numbered(14), times=range(0, 14 * 3600, 3600))
    assert refusal(path).reason is Reason.LIMIT_EXCEEDED


def test_a_frame_past_the_size_limit_is_refused_under_a_memory_cap(tmp_path):
    (tmp_path / "a.y4m").write_bytes(b"YUV4MPEG2 W12000 H12000 F25:1 Ip A1:1 C420\nFRAME\n" + bytes(999))
    done = run(
        "pick", "a.y4m", cwd=tmp_path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (1 << 30,) * 2)
    )
    assert "the limit is 67,108,864 pixels" in done.stderr


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("drm_cenc.mp4", Reason.ENCRYPTED),
        ("audio_only.mp4", Reason.NO_VIDEO),
        ("dovi_av1_unknown_codec.mp4", Reason.UNSUPPORTED_CODEC),
    ],
)
def test_real_files_that_cannot_be_read(corpus, name, reason):
    assert refusal(corpus / "awkward-media" / name).reason is reason
