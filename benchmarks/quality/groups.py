"""Whether faces are found and judged alike across groups of people."""

from collections.abc import Iterator

import numpy as np

from benchmarks.masters import CORPUS
from benchmarks.quality.runs import still
from heroframe.features.portraits import sure_boxes
from heroframe.learning.cache import cached_models
from heroframe.learning.shipped.tables import Row, read_table
from heroframe.models import features_used
from heroframe.parallel import in_parallel
from heroframe.runtime.bundle import Bundle
from heroframe.systems import FORMULAS
from heroframe.v1.stages_pb2 import Look

_GROUPS = {"london": ("ethnicity", "gender"), "fairface": ("race", "gender")}
# A group of fewer pictures is one or two people.
_FEWEST = 5


def groups_table(data: str) -> Iterator[list[str]]:
    folder, models = CORPUS / "stills" / data, cached_models(bundle := Bundle.load())
    names = [s.name for s in bundle.manifest.systems if not s.head and FORMULAS[s.name].feature == "face_measures"]

    def measured(row: Row) -> list[float]:
        (features,) = models.describe([still(folder / row["file"])], features_used(bundle))
        (opinions,) = models.score([features], Look())
        found = len(sure_boxes(features["face_measures"], bundle.tuning)) > 0
        return [found, *(opinions[name] for name in names), *models.fuse([opinions])]

    rows = read_table(folder / "labels.csv")
    values = np.array(list(in_parallel(measured, rows)))
    yield [f"`{data}`", "Pictures", "Face found", *(f"`{name}`" for name in names), "Fused score"]
    for column in _GROUPS[data]:
        groups = np.array([row[column] for row in rows])
        for group, size in zip(*np.unique(groups, return_counts=True), strict=True):
            title = group.replace("_", " ").title() + (" (one person)" if size < _FEWEST else "")
            yield [title, str(size), *(f"{mean:.3f}" for mean in values[groups == group].mean(axis=0))]
