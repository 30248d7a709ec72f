"""The paper's boosting, over whichever range of system ranks does best on held-out movies."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.ensemble import AdaBoostClassifier, GradientBoostingClassifier

from heroframe.arrays import Array
from heroframe.learning.export import Estimator, raw_scores
from heroframe.learning.metrics import best_first, by_query, merit, positives, queries_of
from heroframe.learning.splits import at_most, group_folds
from heroframe.runtime.graph import Graph

_RANGES = ((0, 3), (0, 10), (0, None), (3, 7), (4, 19), (7, 10))
_MOST_ROWS = 4000


class Boosted(BaseEstimator):  # type: ignore[misc]
    def __init__(self, kind: str = "ada") -> None:
        self.kind = kind

    def fit(self, rows: Array, targets: Array, groups: Array) -> Self:
        order, relevant, (seen, unseen) = best_first(rows, targets, groups), positives(targets), group_folds(groups)[0]
        queries = list(by_query(queries_of(groups[unseen])))

        def held_out_merit(columns: tuple[int, ...]) -> float:
            model = self._boost(rows[seen][:, columns], relevant[seen])
            return merit(raw_scores(model, rows[unseen][:, columns]), targets[unseen], queries)

        choices = sorted({tuple(order[start:end]) for start, end in _RANGES if start < len(order)})
        self.columns = np.array(max(choices, key=held_out_merit))
        self.inner = self._boost(self.transform(rows), relevant)
        return self

    def _boost(self, rows: Array, relevant: Array) -> Estimator:
        model = (
            AdaBoostClassifier(random_state=0)
            if self.kind == "ada"
            else GradientBoostingClassifier(n_estimators=50, max_features="sqrt", random_state=0)
        )
        chosen = at_most(_MOST_ROWS, relevant)
        return model.fit(rows[chosen], relevant[chosen].astype(int))

    def transform(self, rows: Array) -> Array:
        return rows[:, self.columns]

    def front(self, graph: Graph, rows: str) -> str:
        return graph.op("Gather", rows, self.columns.astype(np.int64), axis=1)
