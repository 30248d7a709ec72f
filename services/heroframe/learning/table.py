"""Examples as numbers: every feature of every picture, with the look of the movie that it comes from."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from heroframe.arrays import Array, FeatureSet
from heroframe.features.tone import Tone
from heroframe.learning.examples import Example, clip_of
from heroframe.learning.metrics import queries_of
from heroframe.models import Models, describe_shot, fuse_opinions, score_features
from heroframe.parallel import in_parallel
from heroframe.runtime.bundle import Bundle
from heroframe.systems import side_by_side
from heroframe.systems.look import LOOK_FEATURES, look_of
from heroframe.v1.stages_pb2 import Look


@dataclass(frozen=True)
class Table:
    examples: Sequence[Example]
    features: Sequence[FeatureSet]

    @classmethod
    def of(cls, examples: Sequence[Example], names: Collection[str], models: Models) -> "Table":
        wanted = sorted({*names, *LOOK_FEATURES})
        described = in_parallel(
            lambda example: describe_shot(example.picture, lambda: clip_of(example.label), wanted, models), examples
        )
        return cls(examples, list(tqdm(described, "features", len(examples), leave=False, disable=None)))

    def take(self, rows: Array) -> "Table":
        return Table([self.examples[row] for row in rows], [self.features[row] for row in rows])

    def matrix(self, names: Sequence[str]) -> Array:
        return np.array([side_by_side(row, names) for row in self.features])

    def widths(self, names: Sequence[str]) -> list[int]:
        return [self.features[0][name].size for name in names]

    @property
    def targets(self) -> Array:
        return np.array([example.target for example in self.examples])

    @property
    def groups(self) -> Array:
        return np.array([example.label.group for example in self.examples])

    @property
    def originals(self) -> Array:
        """For each row, the row that it is a spoiled copy of, or else itself."""
        rows = {example.label: row for row, example in enumerate(self.examples) if not example.degradation}
        return np.array([rows.get(e.label, row) if e.degradation else row for row, e in enumerate(self.examples)])

    def scores(self, bundle: Bundle) -> tuple[dict[str, Array], Array]:
        """What each system says, if it can speak of every row; and the fused scores."""
        opinions = [
            score_features(bundle, row, look) for row, look in zip(self.features, self.looks(bundle), strict=True)
        ]
        names = [name for name in opinions[0] if all(name in row for row in opinions)]
        systems = {name: np.array([row[name] for row in opinions]) for name in names}
        return systems, np.array([fuse_opinions(bundle, row) for row in opinions])

    def looks(self, bundle: Bundle) -> list[Look]:
        """Of the movie file that a row is a moment of, or else of its group. Empty for stills that form no movies."""
        grouped = (queries_of(self.groups) == self.groups).all()
        movies = [e.label.path if e.label.times else e.label.group if grouped else None for e in self.examples]
        members: defaultdict[object, list[FeatureSet]] = defaultdict(list)
        for movie, example, features in zip(movies, self.examples, self.features, strict=True):
            if movie and not example.degradation and not Tone(*features["tone"]).blank:
                members[movie].append(features)
        looks = {movie: look_of(rows, bundle.tuning) for movie, rows in members.items()}
        return [looks.get(movie, Look()) for movie in movies]
