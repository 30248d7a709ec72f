import shutil

import pytest

from heroframe.runtime.checkpoints import is_sound, prepare


@pytest.mark.parametrize(
    "harm", [lambda path: path.write_bytes(bytes(path.stat().st_size)), lambda path: path.unlink()]
)
def test_a_damaged_network_is_made_again(tmp_path, monkeypatch, harm):
    sound = prepare("dino", "int8")
    copy = shutil.copytree(sound, tmp_path / sound.name)
    monkeypatch.setenv("HEROFRAME_CACHE_DIR", str(tmp_path))
    harm(copy / "model.weights")
    assert not is_sound(copy)
    assert (prepare("dino", "int8") / "model.weights").read_bytes() == (sound / "model.weights").read_bytes()
