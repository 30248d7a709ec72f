"""How well scores agree with people's ratings, which nothing was trained on."""

from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks.masters import CORPUS
from heroframe.arrays import Array
from heroframe.fusion.faults import sensitive
from heroframe.learning.cache import cached_models
from heroframe.learning.examples import load_examples
from heroframe.learning.labels import Label, read_labels
from heroframe.learning.metrics import by_query, spearman
from heroframe.learning.table import Table
from heroframe.models import features_used
from heroframe.runtime.bundle import Bundle


def scored(labels: Sequence[Label], bundle: Bundle) -> tuple[Table, dict[str, Array]]:
    table = Table.of(load_examples(labels), [*features_used(bundle), "sensitive"], cached_models(bundle))
    systems, fused = table.scores(bundle)
    return table, systems | {"plain mean": np.mean(list(systems.values()), axis=0), "fusion": fused}


def people_table() -> Iterator[list[str]]:
    yield ["People's rating", "Pictures", "Spearman with the fused score", "Flagged as nudity or gore"]
    for data, column in (("oasis", "beauty"), ("oasis", "arousal"), ("tvsum", "importance")):
        folder = CORPUS / "stills" / data
        labels = read_labels(folder / "labels.csv", folder, column)
        table, scores = scored(labels, bundle := Bundle.load())
        parts = list(by_query(table.groups if data == "tvsum" else np.zeros(len(labels))))
        figure = np.mean([spearman(scores["fusion"][part], table.targets[part]) for part in parts])
        flagged = sum(bool(sensitive(features, bundle.tuning)) for features in table.features)
        yield [f"{data} {column}", str(len(labels)), f"{figure:.3f}", str(flagged)]
