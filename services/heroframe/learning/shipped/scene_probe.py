"""Teaches a small model whether two frames of a film are of one scene."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from heroframe.arrays import FeatureSet
from heroframe.fusion.scenes import pair_rows
from heroframe.learning.export import export
from heroframe.learning.metrics import by_query
from heroframe.learning.shipped.tables import Row


def scene_probe(labels: Sequence[Row], described: Sequence[FeatureSet], duplicate: float) -> bytes:
    """Each film counts alike. Pairs that are one picture are left out, since they never meet as picks."""
    rows, same, weights = [], [], []
    for members in by_query(np.array([row["file"] for row in labels])):
        times, scenes = (np.array([labels[n][column] for n in members]) for column in ("time_seconds", "scene"))
        pairs = pair_rows(times.astype(float), [described[n] for n in members])
        distinct = pairs[..., -1] < duplicate
        rows.append(pairs[distinct])
        same.append((scenes == scenes[:, None])[distinct])
        weights.append(np.full(distinct.sum(), 1000 / distinct.sum()))
    model = LogisticRegression(C=30, max_iter=500).fit(np.vstack(rows), np.concatenate(same), np.concatenate(weights))
    return export(model, np.vstack(rows))
