"""All that the default bundle learns from our own labels."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from heroframe.fusion import scenes
from heroframe.learning.bars import bar_for
from heroframe.learning.cache import CachedModels, CachedNetworks
from heroframe.learning.examples import degraded_copies, load_examples
from heroframe.learning.labels import read_labels
from heroframe.learning.recipe import read_recipe
from heroframe.learning.shipped.close_probes import close_probes, face_lessons, read_faces
from heroframe.learning.shipped.face_pairs import face_pairs
from heroframe.learning.shipped.prompted import sentences_probe, shut_eyes
from heroframe.learning.shipped.scene_probe import scene_probe
from heroframe.learning.shipped.tables import Row, examples_named, read_table
from heroframe.learning.table import Table
from heroframe.learning.train import features_needed, train
from heroframe.models import features_used
from heroframe.runtime.backbones import Backbones
from heroframe.runtime.bundle import Bundle, System
from heroframe.runtime.device import CPU
from heroframe.runtime.text import TextTower

RECIPE = read_recipe(Path(__file__).with_name("recipe.toml"))
CREDITS = [
    "Quality ratings: LIVE In the Wild, Ghadiyaram and Bovik, The University of Texas at Austin",
    "Face positions from YuNet, Shiqi Yu (Apache-2.0)",
    "Model-labelled grades, faces, scenes and reasons of LIVE In the Wild photos, FairFace (CC BY), Blender Foundation "
    "and Blender Studio films (CC BY), His Girl Friday and Nosferatu (public domain)",
]


class Lessons:
    """The labels, with their pictures."""

    def __init__(self, corpus: Path, labels: Path) -> None:
        self.networks, self._corpus, self._labels = CachedNetworks(Backbones(CPU)), corpus, labels
        self.examples = load_examples(read_labels(labels / "grades.csv", corpus))
        self.examples += degraded_copies(self.examples)
        self._faces = face_lessons(read_faces(labels / "faces.csv", corpus), self.networks)
        tower, prompts = TextTower(), read_table(labels / "prompts.csv")
        self._shut_eyes = shut_eyes(tower)
        self._sentences = sentences_probe([row["prompt"] for row in prompts if row["label"] == "lacking"], tower)

    def teach(self, base: Bundle, name: str, without: str | None = None) -> Bundle:
        """Learns anew every part of `base` that rests on the labels, with one work left out if it is named."""
        base = self._with_faces(base, without)
        bundle = train(self._table(base, without), RECIPE, base, name, [])[0]
        rows = [row for row in self._rows("scenes.csv", without) if row["scene"]]
        described = self._described(rows, list(scenes.FEATURES), bundle).features
        same_scene = scene_probe(rows, described, bundle.tuning.variety.duplicate)
        bundle = bundle.with_probes({"same_scene": same_scene, "sentences": self._sentences})
        return self._with_bars(bundle, without)

    def _with_faces(self, base: Bundle, without: str | None) -> Bundle:
        base = Bundle(replace(base.manifest, training_data=CREDITS), base.files)
        return base.with_probes(
            close_probes([one for one in self._faces if one.face.group != without], self._shut_eyes)
        )

    def _table(self, base: Bundle, without: str | None) -> Table:
        models = CachedModels(base, CPU, self.networks)
        examples = [example for example in self.examples if example.label.group != without]
        return Table.of(examples + face_pairs(examples, models, self.networks), features_needed(RECIPE, base), models)

    def _with_bars(self, bundle: Bundle, without: str | None) -> Bundle:
        rows = self._rows("facts.csv", without)
        scores = self._described(rows, features_used(bundle), bundle).scores(bundle)[0]

        def barred(system: System) -> System:
            praise = RECIPE.systems[system.name].praise or ""
            true = np.array([system.name in row["true"].split() for row in rows])
            return replace(system, praise=praise, bar=bar_for(scores[system.name], true) if praise else None)

        return Bundle(replace(bundle.manifest, systems=list(map(barred, bundle.manifest.systems))), bundle.files)

    def _rows(self, name: str, without: str | None) -> list[Row]:
        return [row for row in read_table(self._labels / name) if row["group"] != without]

    def _described(self, rows: list[Row], names: list[str], bundle: Bundle) -> Table:
        return Table.of(examples_named(rows, self._corpus), names, CachedModels(bundle, CPU, self.networks))
