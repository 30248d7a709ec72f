import pytest

from heroframe import Reason
from heroframe.jobs.grants import Grants
from heroframe.jobs.settings import Settings
from tests.clips import reason_of


@pytest.fixture
def grants(tmp_path):
    for name in ("media/film.mp4", "media/data/store/upload", "media-private/film.mp4"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)
    (tmp_path / "media/out").symlink_to(tmp_path / "media-private")
    (tmp_path / "media/alias.mp4").symlink_to("film.mp4")
    return Grants(Settings(media_roots=[tmp_path / "media"], data_dir=tmp_path / "media/data"))


@pytest.mark.parametrize("path", ["film.mp4", "alias.mp4", "{}/media/film.mp4"])
def test_a_path_under_the_root_opens(grants, tmp_path, path):
    with grants.open_media("default", path.format(tmp_path)) as file:
        assert file.read() == b"media/film.mp4"


@pytest.mark.parametrize(
    "path",
    ["../media-private/film.mp4", "out/film.mp4", "{}/media-private/film.mp4", "data/store/upload", "../gone", "a\0b"],
)
def test_a_path_cannot_leave_its_root_or_enter_the_store(grants, tmp_path, path):
    assert reason_of(grants.media_path, "default", path.format(tmp_path)) is Reason.NOT_GRANTED


def test_a_link_made_after_the_check_is_caught(grants, tmp_path, monkeypatch):
    monkeypatch.setattr(grants, "media_path", lambda tenant, path: tmp_path / "media/out/film.mp4")
    assert reason_of(grants.open_media, "default", "film.mp4") is Reason.NOT_GRANTED
