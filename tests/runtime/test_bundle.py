import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from benchmarks.movies import shot, write_movie
from heroframe.errors import HeroframeError
from heroframe.learning.export import export
from heroframe.learning.learners.linear import Linear
from heroframe.runtime.bundle import Bundle, Head
from heroframe.systems.interest import INTEREST_FEATURES, SCREEN_PROBES, interest
from tests.clips import SIZE, photos, picked


def test_a_saved_bundle_keeps_its_version(tmp_path, models):
    models.bundle.save(tmp_path)
    assert Bundle.load(tmp_path).version == models.bundle.version


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 3}, "format is 3"),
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


def test_a_bundle_of_format_1_opens_under_its_own_version(clips):
    """Release 0.2.0 wrote it. One of its systems is a head on the descriptor `portraits`."""
    result, _ = picked(clips[0], model=Path(__file__).with_name("format-1"))
    assert result.model_version == "house@79e4c36baad6"
    assert [set(frame.system_scores) for frame in result.frames] == [{"faces", "eyes", "colour", "own"}] * 2
    assert result.frames[0].time_seconds < 0.5, "the face"


def test_the_tuned_numbers_decide_picks_and_are_part_of_the_version(movie, tmp_path, models):
    models.bundle.save(tmp_path)
    (tmp_path / "tuning.toml").write_text("[variety]\nduplicate = 1e-9\nunrelated = 1e-10\n")
    result, _ = picked(movie, model=tmp_path)
    assert len(result.frames) < 4
    assert result.model_version != models.bundle.version


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[variety]\nduplicat = 1", "variety.duplicat, which"),
        ("[variety]\nduplicate = 'high'", "must be a number"),
        ("[shortlist]\nspare_shots = 1.5", "must be a whole number"),
        ("[variety]\nnear = 0", "must be above zero"),
        ("[variety", "tuning.toml"),
    ],
)
def test_a_mistake_in_the_tuned_numbers_is_named(tmp_path, models, text, cause):
    models.bundle.save(tmp_path)
    (tmp_path / "tuning.toml").write_text(text)
    with pytest.raises(HeroframeError, match=cause):
        Bundle.load(tmp_path)


def test_a_bundle_from_before_a_probe_existed_uses_the_shipped_one(clips, tmp_path):
    Bundle.load().save(tmp_path)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    for name in ("face_kind", "not_a_card", "same_scene", "lettering", "sensitive", *SCREEN_PROBES):
        (tmp_path / manifest["probes"].pop(name)["file"]).unlink()
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    assert picked(clips[0], model=tmp_path)[0].frames == picked(clips[0])[0].frames


def test_a_bundle_from_before_the_screen_still_steers_the_shortlist_by_its_own_taste(tmp_path, models):
    """As release 0.2.0 adapted them: the probe `appeal` carries the taste, here for a cup of coffee."""
    pictures = [next(shot(name, 1, SIZE)) for name in ("astronaut", "coffee")]
    described = models.describe(pictures, [*INTEREST_FEATURES, "dino"])
    taste = Linear()
    taste.weights = 8 * (described[1]["dino"] - described[0]["dino"])
    probes = {name: head for name, head in models.bundle.manifest.probes.items() if name not in SCREEN_PROBES}
    manifest = replace(models.bundle.manifest, probes=probes | {"appeal": Head("appeal.onnx", ["dino"], 1.0)})
    files = models.bundle.files | {"appeal.onnx": export(taste, np.array([row["dino"] for row in described]))}
    Bundle(manifest, files).save(tmp_path)
    assert [interest(bundle, described).argmax() for bundle in (models.bundle, Bundle.load(tmp_path))] == [0, 1]
    assert picked(write_movie(tmp_path / "a.mp4", photos("astronaut", "coffee")), model=tmp_path)[0].frames
