"""The default bundle, from the committed labels and the corpus of films and stills."""

import argparse
import shutil
from dataclasses import replace
from pathlib import Path

from heroframe.arrays import Array
from heroframe.features.view import View
from heroframe.learning.cache import CachedModels
from heroframe.learning.examples import load_examples
from heroframe.learning.labels import read_labels
from heroframe.learning.recipe import SystemRecipe
from heroframe.learning.shipped.lessons import CREDITS, Lessons
from heroframe.learning.shipped.patch_probes import CAPTIONED, YuNet, face_probes, text_probe
from heroframe.learning.shipped.prompted import prompted_systems, zero_shot_probes
from heroframe.learning.table import Table
from heroframe.learning.train import train_head
from heroframe.runtime.bundle import DEFAULT_BUNDLE, Bundle, Manifest, System
from heroframe.runtime.device import CPU
from heroframe.runtime.text import TextTower

_STARTS = ("nothing", "labels", "screen", "transitions")


def foundation(corpus: Path, lessons: Lessons) -> Bundle:
    """What is learnt from YuNet, drawn writing, LIVE's ratings and sentences. The grades only say what is clean."""
    from heroframe.learning.shipped.lettering_probe import lettering_probe

    examples, tower = [example for example in lessons.examples if example.degradation != "title_art"], TextTower()
    bare = Bundle(Manifest("base", [], {}, None, CREDITS), {})

    def view(picture: Array) -> View:
        return View(picture, lessons.networks, bare)

    clean = [e.picture for e in examples if e.target and not e.degradation and e.label.path.name != CAPTIONED]
    probes = face_probes(examples, view, YuNet(corpus)) | text_probe(examples, view)
    base = bare.with_probes(probes | zero_shot_probes(tower) | {"lettering": lettering_probe(clean)})
    models, live = CachedModels(base, CPU, lessons.networks), corpus / "stills/live"
    rated = Table.of(load_examples(read_labels(live / "labels.csv", live, "quality")), {"siglip"}, models)
    spec = SystemRecipe(features=["siglip", "dino", "sharpness", "tone"], learner="ridge", standardise=False)
    quality = train_head("quality.onnx", spec, rated)
    made = [(System("quality", head=quality.head), quality.onnx)]
    made += prompted_systems(Table.of(examples, {"siglip"}, models).matrix(["siglip"]), tower)
    files = base.files | {system.head.file: data for system, data in made if system.head}
    return Bundle(replace(base.manifest, systems=[system for system, _ in made]), files)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--from", dest="start", choices=_STARTS, default="nothing", help="keep what comes before")
    given = parser.parse_args()
    from heroframe.learning.shipped.screen_student import with_screen
    from heroframe.learning.shipped.transitions_probe import transitions_probe

    bundle, steps = Bundle.load(), _STARTS[_STARTS.index(given.start) :]
    if "labels" in steps:
        lessons = Lessons(given.corpus, given.labels)
        bundle = lessons.teach(foundation(given.corpus, lessons) if "nothing" in steps else bundle, "default")
    if "screen" in steps:
        bundle = with_screen(bundle, given.corpus)
    bundle = bundle.with_probes({"transitions": transitions_probe(given.corpus, given.labels)})
    shutil.rmtree(DEFAULT_BUNDLE, ignore_errors=True)
    bundle.save(DEFAULT_BUNDLE)
    print(bundle.version)


if __name__ == "__main__":
    main()
