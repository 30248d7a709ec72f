import json
import os
import shutil

import pytest

from benchmarks.movies import write_movie
from tests.clips import photos, run


@pytest.fixture
def clip(tmp_path):
    return write_movie(tmp_path / "clip.mp4", photos("coffee", "astronaut", frames=12))


def test_one_bad_movie_does_not_stop_the_others(tmp_path, clip):
    (tmp_path / "empty.mp4").touch()
    odd = shutil.copy(clip, tmp_path / "50% of: 映画 <b>.mp4")
    done = run("pick", "gone.mp4", "empty.mp4", odd, "-n", 2, "--json", "-o", "out", cwd=tmp_path)
    assert done.returncode == 1
    assert done.stderr.splitlines() == ["heroframe: gone.mp4: no such file", "heroframe: empty.mp4: the file is empty"]
    (folder,) = (tmp_path / "out").iterdir()
    assert sorted(path.name for path in folder.iterdir()) == ["01.jpg", "02.jpg", "report.html", "result.json"]
    assert json.loads(done.stdout) == json.loads((folder / "result.json").read_text())
    assert json.loads(done.stdout)["warnings"] == []
    assert "映画 &lt;b&gt;" in (folder / "report.html").read_text()


def test_cuda_without_cuda_is_an_error(tmp_path, clip):
    done = run("pick", clip, "--device", "cuda", "-o", tmp_path / "out", env=os.environ | {"CUDA_VISIBLE_DEVICES": ""})
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "CUDA is not available" in done.stderr
    assert not (tmp_path / "out").exists()


def test_without_a_runtime_the_error_says_what_to_install(tmp_path, clip):
    (tmp_path / "onnxruntime.py").write_text("raise ModuleNotFoundError")
    assert "heroframe[cpu]" in run("pick", clip, cwd=tmp_path).stderr


def test_it_works_offline_once_the_models_are_cached(tmp_path, clip, models):
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "hub")}
    assert run("pick", clip, cwd=tmp_path).returncode == 0
    assert run("pick", clip, cwd=tmp_path, env=offline).returncode == 0
    cold = run("pick", clip, "-o", "cold", cwd=tmp_path, env=offline | {"HEROFRAME_CACHE_DIR": str(tmp_path / "cache")})
    assert cold.stderr.startswith("heroframe: cannot download facebook/dinov2-small")
    assert not list((tmp_path / "cold").iterdir())


@pytest.mark.parametrize(
    ("option", "cause"),
    [(("-n", 0), "count is 0"), (("--start", "soon"), "start is 'soon'"), (("--model", "nowhere"), "bundle nowhere")],
)
def test_a_bad_option_gets_one_line(tmp_path, clip, option, cause):
    done = run("pick", clip, *option, cwd=tmp_path)
    assert (done.returncode, done.stderr.count("\n"), cause in done.stderr) == (1, 1, True)
