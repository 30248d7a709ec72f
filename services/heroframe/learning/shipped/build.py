"""The default bundle, from the committed labels and the corpus of films and stills."""

import argparse
import shutil
from dataclasses import replace
from pathlib import Path

from heroframe.arrays import Array
from heroframe.features.view import View
from heroframe.learning.cache import CachedModels, CachedNetworks
from heroframe.learning.examples import degraded_copies, load_examples
from heroframe.learning.labels import read_labels
from heroframe.learning.recipe import SystemRecipe, read_recipe
from heroframe.learning.shipped.patch_probes import CAPTIONED, YuNet, face_probes, text_probe
from heroframe.learning.shipped.portrait_probe import portrait_probe, read_faces
from heroframe.learning.shipped.prompted import prompted_systems, sensitive_probe
from heroframe.learning.table import Table
from heroframe.learning.train import features_needed, train, train_head
from heroframe.runtime.backbones import Backbones
from heroframe.runtime.bundle import DEFAULT_BUNDLE, Bundle, Manifest, System
from heroframe.runtime.device import CPU
from heroframe.runtime.text import TextTower

RECIPE = read_recipe(Path(__file__).with_name("recipe.toml"))
_CREDITS = [
    "Quality ratings: LIVE In the Wild, Ghadiyaram and Bovik, The University of Texas at Austin",
    "Face positions from YuNet, Shiqi Yu (Apache-2.0)",
    "Model-labelled grades and faces of LIVE In the Wild photos, Blender Foundation and Blender Studio films (CC BY) "
    "and His Girl Friday (public domain)",
]
_FORMULA_PRAISE = {
    "sharpness": "crisp",
    "exposure": "well lit",
    "colour": "colourful",
    "composition": "the subject stands out",
    "faces": "a face that reads",
    "eyes": "eyes open and towards us",
    "text": "",
    "recurring": "a recurring character",
    "representative": "stands for the film",
}


class Lessons:
    """Our own labels, with their pictures."""

    def __init__(self, corpus: Path, labels: Path) -> None:
        self.networks = CachedNetworks(Backbones(CPU))
        self.faces = read_faces(labels / "faces.csv", corpus)
        self.examples = load_examples(read_labels(labels / "grades.csv", corpus))
        self.examples += degraded_copies(self.examples)

    def teach(self, base: Bundle, name: str, without: str | None = None) -> Bundle:
        """Learns anew every part of `base` that rests on the labels, with one work left out if it is named."""
        faces = [face for face in self.faces if face.group != without]
        base = base.with_probes({"portrait": portrait_probe(faces, self.networks)})
        examples = [example for example in self.examples if example.label.group != without]
        table = Table.of(examples, features_needed(RECIPE, base), CachedModels(base, CPU, self.networks))
        return train(table, RECIPE, base, name, [])[0]


def foundation(corpus: Path, lessons: Lessons) -> Bundle:
    """What is learnt from YuNet, drawn writing, LIVE's ratings and sentences. The grades only say what is clean."""
    from heroframe.learning.shipped.lettering_probe import lettering_probe

    examples, formulas = lessons.examples, [System(*pair) for pair in _FORMULA_PRAISE.items()]
    bare, tower = Bundle(Manifest("base", formulas, {}, None, _CREDITS), {}), TextTower()

    def view(picture: Array) -> View:
        return View(picture, lessons.networks, bare)

    clean = [e.picture for e in examples if e.target and not e.degradation and e.label.path.name != CAPTIONED]
    probes = face_probes(examples, view, YuNet(corpus)) | text_probe(examples, view)
    base = bare.with_probes(probes | {"sensitive": sensitive_probe(tower), "lettering": lettering_probe(clean)})
    models, live = CachedModels(base, CPU, lessons.networks), corpus / "stills/live"
    rated = Table.of(load_examples(read_labels(live / "labels.csv", live, "quality")), {"siglip"}, models)
    spec = SystemRecipe(features=["siglip", "dino", "sharpness", "tone"], learner="ridge", standardise=False)
    quality = train_head("quality.onnx", spec, rated)
    made = [(System("quality", "a clean picture", quality.head), quality.onnx)]
    made += prompted_systems(Table.of(examples, {"siglip"}, models).matrix(["siglip"]), tower)
    files = base.files | {system.head.file: data for system, data in made if system.head}
    return Bundle(replace(base.manifest, systems=[*formulas, *(system for system, _ in made)]), files)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--screen-only", action="store_true", help="keep the scorer, and teach the screen again")
    given = parser.parse_args()
    from heroframe.learning.shipped.screen_student import with_screen

    if given.screen_only:
        scorer = Bundle.load()
    else:
        lessons = Lessons(given.corpus, given.labels)
        scorer = lessons.teach(foundation(given.corpus, lessons), "default")
    bundle = with_screen(scorer, given.corpus)
    shutil.rmtree(DEFAULT_BUNDLE, ignore_errors=True)
    bundle.save(DEFAULT_BUNDLE)
    print(bundle.version)


if __name__ == "__main__":
    main()
