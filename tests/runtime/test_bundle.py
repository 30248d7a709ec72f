import json

import pytest

from heroframe.errors import HeroframeError
from heroframe.runtime.bundle import Bundle
from tests.clips import picked


def test_a_saved_bundle_keeps_its_version(tmp_path, models):
    models.bundle.save(tmp_path)
    assert Bundle.load(tmp_path).version == models.bundle.version


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 2}, "format is 2"),
        ({"backbones": {"dino": "other@1"}}, "trained on other@1"),
        ({"systems": 3}, "not valid"),
    ],
)
def test_a_bundle_that_cannot_be_run_says_why(tmp_path, models, change, cause):
    models.bundle.save(tmp_path)
    manifest = tmp_path / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(HeroframeError, match=cause):
        Bundle.load(tmp_path)


def test_a_bundle_from_before_a_probe_existed_uses_the_shipped_one(clips, tmp_path):
    Bundle.load().save(tmp_path)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    for name in ("portrait", "lettering", "sensitive"):
        (tmp_path / manifest["probes"].pop(name)["file"]).unlink()
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    assert picked(clips[0], model=tmp_path)[0].frames == picked(clips[0])[0].frames
