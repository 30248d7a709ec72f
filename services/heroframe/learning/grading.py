"""Graded relevance over many concepts: one `GradedSVM` for each, against all the others."""

from collections.abc import Sequence
from typing import Any

from heroframe.arrays import Array
from heroframe.learning.export import Estimator, fitted
from heroframe.learning.learners.graded import GradedSVM
from heroframe.learning.learners.prepared import Prepared
from heroframe.learning.table import Table
from heroframe.parallel import in_parallel

# The paper's four, for scenes.
FEATURES = ("colour_moments", "wavelet", "edge_histogram", "saliency_moments")


def fit_concepts(
    table: Table, features: Sequence[str], concepts: dict[str, Array], **parameters: Any
) -> dict[str, Estimator]:
    """`concepts` says which rows show each. A model's `inner.given` has the grades that it gave them."""
    rows, blocks = table.matrix(features), table.widths(features)
    learner = GradedSVM(blocks, **parameters)
    models = in_parallel(
        lambda shown: fitted(Prepared(learner, blocks), rows, shown * 1.0, table.groups), concepts.values()
    )
    return dict(zip(concepts, models, strict=True))
