"""How well scores rank: our grades of held-out films, and people's ratings, which nothing was trained on."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from zlib import crc32

import numpy as np

from benchmarks.masters import CORPUS
from benchmarks.quality.films import WORKS
from benchmarks.quality.grading import LABELS
from heroframe.arrays import Array
from heroframe.fusion.faults import sensitive
from heroframe.learning.cache import cached_models
from heroframe.learning.examples import load_examples
from heroframe.learning.labels import Label, read_labels
from heroframe.learning.metrics import by_query, spearman
from heroframe.learning.table import Table
from heroframe.models import features_used
from heroframe.runtime.bundle import Bundle


def _scored(labels: Sequence[Label], bundle: Bundle) -> tuple[Table, dict[str, Array]]:
    table = Table.of(load_examples(labels), [*features_used(bundle), "sensitive"], cached_models(bundle))
    systems, fused = table.scores(bundle)
    return table, systems | {"plain mean": np.mean(list(systems.values()), axis=0), "fusion": fused}


def fusion_table(bundles: Path) -> Iterator[list[str]]:
    labels, rows = read_labels(LABELS / "grades.csv", CORPUS), {"All graded frames": [], "Usable frames alone": []}
    for film, work in WORKS.items():
        table, scores = _scored([label for label in labels if label.path.name == film], Bundle.load(bundles / work))
        for found, part in zip(rows.values(), (table.targets >= 0, table.targets > 0), strict=True):
            found.append({name: spearman(values[part], table.targets[part]) for name, values in scores.items()})
    yield ["Spearman within a film, mean of five", "Fusion", "Plain mean", "Best single system"]
    for title, found in rows.items():
        means = {name: np.mean([film[name] for film in found]) for name in found[0]}
        fusion, mean, best = means.pop("fusion"), means.pop("plain mean"), max(means, key=means.__getitem__)
        yield [title, f"{fusion:.3f}", f"{mean:.3f}", f"{means[best]:.3f} (`{best}`)"]


def people_table() -> Iterator[list[str]]:
    """Sentences were chosen on the groups whose checksum is even. These figures are from the others."""
    yield ["Score", "People's rating", "Pictures", "Spearman", "Flagged as nudity or gore"]
    for data, column, score in (
        ("oasis", "beauty", "beauty"),
        ("oasis", "arousal", "excitement"),
        ("tvsum", "importance", "fusion"),
    ):
        folder = CORPUS / "stills" / data
        labels = [
            label for label in read_labels(folder / "labels.csv", folder, column) if crc32(label.group.encode()) % 2
        ]
        table, scores = _scored(labels, Bundle.load())
        parts = list(by_query(table.groups if data == "tvsum" else np.zeros(len(labels))))
        figure = np.mean([spearman(scores[score][part], table.targets[part]) for part in parts])
        flagged = sum(bool(sensitive(features)) for features in table.features)
        yield [f"`{score}`", f"{data} {column}", str(len(labels)), f"{figure:.3f}", str(flagged)]
