import io
import subprocess
import sys

import pytest

from heroframe.artwork.folder import new_folder
from heroframe.v1.result_pb2 import Frame, Image, Movie, Result


def publish(parent, count, seconds=9, name="film.mp4"):
    with new_folder(parent) as folder:
        frames = [Frame(images=[Image(uri=folder.write(f"{n}.jpg", io.BytesIO(b"x")))]) for n in range(count)]
        return folder.publish(Result(movie=Movie(name=name, duration_seconds=seconds), frames=frames))


def test_a_second_run_replaces_its_own_files_and_keeps_the_users(tmp_path):
    (publish(tmp_path, 3) / "notes.txt").touch()
    assert sorted(path.name for path in publish(tmp_path, 1).iterdir()) == [
        "0.jpg",
        "notes.txt",
        "report.html",
        "result.json",
    ]


def test_another_movie_or_a_users_folder_of_that_name_is_left_alone(tmp_path):
    (tmp_path / "film").mkdir()
    (tmp_path / "film" / "0.jpg").write_text("mine")
    assert [publish(tmp_path, 1, seconds).name for seconds in (9, 10, 9)] == ["film-2", "film-3", "film-2"]
    assert (tmp_path / "film" / "0.jpg").read_text() == "mine"


@pytest.mark.parametrize("name", ["...mp4", "../../up.mp4", "映" * 300])
def test_any_name_stays_inside_the_output(tmp_path, name):
    assert publish(tmp_path, 1, name=name).resolve().parent == tmp_path.resolve()


def test_a_failure_leaves_nothing(tmp_path):
    with pytest.raises(ZeroDivisionError), new_folder(tmp_path) as folder:
        folder.write(folder.write("a.jpg", io.BytesIO(b"x")), 1 / 0)
    assert not list(tmp_path.iterdir())


def test_a_killed_runs_folder_is_cleared_and_a_live_ones_is_not(tmp_path):
    dying = f"from heroframe.artwork.folder import *; import os\nwith new_folder(Path({str(tmp_path)!r})): os._exit(0)"
    with new_folder(tmp_path) as live:
        subprocess.run([sys.executable, "-c", dying], check=True)
        assert len(list(tmp_path.glob(".heroframe-*/"))) == 2
        publish(tmp_path, 1)
        assert len(list(tmp_path.glob(".heroframe-*/"))) == 1
        live.publish(Result(movie=Movie(name="other.mp4", duration_seconds=1)))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["film", "other"]
