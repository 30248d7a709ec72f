"""The default bundle, from the committed grades and the corpus of films and stills."""

import argparse
import os
import shutil
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np

from heroframe.arrays import Array
from heroframe.features.view import View
from heroframe.learning.cache import CachedModels, CachedNetworks
from heroframe.learning.examples import degraded_copies, load_examples
from heroframe.learning.export import export
from heroframe.learning.labels import read_labels
from heroframe.learning.learners.linear import Linear
from heroframe.learning.recipe import SystemRecipe, read_recipe
from heroframe.learning.shipped.patch_probes import YuNet, face_probes, text_probe
from heroframe.learning.table import Table
from heroframe.learning.train import features_needed, train, train_head
from heroframe.runtime.backbones import Backbones
from heroframe.runtime.bundle import DEFAULT_BUNDLE, Bundle, Head, Manifest, System
from heroframe.runtime.device import CPU
from heroframe.runtime.text import embed_text

RECIPE = read_recipe(Path(__file__).with_name("recipe.toml"))
GRADES_CREDIT = [
    "Model-labelled grades of LIVE In the Wild photos, Blender Foundation and Blender Studio films (CC BY) "
    "and His Girl Friday (public domain)"
]
_FOUNDATION_CREDIT = [
    "Quality ratings: LIVE In the Wild, Ghadiyaram and Bovik, The University of Texas at Austin",
    "Face positions from YuNet, Shiqi Yu (Apache-2.0)",
]
_FORMULA_PRAISE = {
    "sharpness": "crisp",
    "exposure": "well lit",
    "colour": "colourful",
    "composition": "the subject stands out",
    "faces": "a face that reads",
    "text": "",
    "representative": "stands for the film",
}


def corpus_folder() -> Path:
    return Path(os.environ.get("HEROFRAME_CORPUS", "../shared"))


def foundation(corpus: Path, grades: Path) -> tuple[Bundle, Table]:
    """All that is not learnt from the grades themselves, and the graded pictures' features."""
    networks = CachedNetworks(Backbones(CPU))
    examples = load_examples(read_labels(grades, corpus))
    examples += degraded_copies(examples)
    manifest = Manifest("foundation", [System(*pair) for pair in _FORMULA_PRAISE.items()], {}, None, _FOUNDATION_CREDIT)

    def view(picture: Array) -> View:
        return View(picture, networks, Bundle(manifest, {}))

    probes = face_probes(examples, view, YuNet(corpus)) | text_probe(examples, view)
    files = {f"probe-{name}.onnx": data for name, data in probes.items()}
    manifest = replace(manifest, probes={name: Head(f"probe-{name}.onnx") for name in probes})
    models = CachedModels(Bundle(manifest, files), CPU, networks)
    table = Table.of(examples, {*features_needed(RECIPE, models.bundle), "siglip"}, models)

    live = corpus / "stills/live"
    rated = Table.of(load_examples(read_labels(live / "labels.csv", live, "quality")), {"siglip"}, models)
    spec = SystemRecipe(features=["siglip", "dino", "sharpness", "tone"], learner="ridge", standardise=False)
    quality = train_head("quality.onnx", spec, rated)
    files[quality.head.file] = quality.onnx
    systems = [System("quality", "a clean picture", quality.head)]
    for name, prompts in tomllib.loads(Path(__file__).with_name("prompts.toml").read_text()).items():
        head, files[f"{name}.onnx"] = _from_prompts(f"{name}.onnx", prompts["for"], prompts["against"], table)
        systems.append(System(name, prompts["praise"], head))
    return Bundle(replace(manifest, systems=[*manifest.systems, *systems]), files), table


def _from_prompts(file: str, wanted: list[str], unwanted: list[str], table: Table) -> tuple[Head, bytes]:
    """Scaled so that the usual picture scores a half."""
    contrast, rows = Linear(), table.matrix(["siglip"])
    contrast.weights = np.subtract(
        *(part.mean(axis=0) for part in np.split(embed_text(wanted + unwanted), [len(wanted)]))
    )
    raw = contrast.predict(rows)
    return Head(file, ["siglip"], float(1 / raw.std()), float(-raw.mean() / raw.std())), export(contrast, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("grades", type=Path)
    base, table = foundation(corpus_folder(), parser.parse_args().grades)
    bundle, _ = train(table, RECIPE, base, "default", GRADES_CREDIT)
    shutil.rmtree(DEFAULT_BUNDLE, ignore_errors=True)
    bundle.save(DEFAULT_BUNDLE)
    print(bundle.version)


if __name__ == "__main__":
    main()
