"""Descriptors that need a vocabulary in the bundle: SIFT's visual words, and the concepts."""

from collections.abc import Collection, Sequence
from importlib.resources import files

import numpy as np
from sklearn.cluster import MiniBatchKMeans

from heroframe.arrays import Array
from heroframe.features import sift
from heroframe.features.view import Networks, View
from heroframe.learning.examples import Example
from heroframe.runtime.bundle import Bundle
from heroframe.runtime.graph import Graph
from heroframe.runtime.text import TextTower

_SIFT_PICTURES = 120


def with_vocabularies(base: Bundle, names: Collection[str], examples: Sequence[Example], networks: Networks) -> Bundle:
    made: dict[str, bytes] = {}
    used = {name.rpartition(":")[2] for name in names} - base.manifest.probes.keys()
    if "sift" in used:
        some = examples[:: max(len(examples) // _SIFT_PICTURES, 1)]
        points = np.vstack([sift.local_descriptors(View(example.picture, networks, base)) for example in some])
        words = MiniBatchKMeans(sift.WORDS, n_init=1, max_iter=10, random_state=0).fit(points).cluster_centers_
        made["sift"] = _products(words, -(words**2).sum(axis=1) / 2)  # The largest is the nearest word.
    if "concepts" in used:
        concepts = TextTower().embed(
            [f"a photo of {line}" for line in files(__package__).joinpath("concepts.txt").read_text().splitlines()]
        )
        made["concepts"] = _products(concepts, np.zeros(len(concepts)))
    return base.with_probes(made)


def _products(vectors: Array, bias: Array) -> bytes:
    graph = Graph()
    output = graph.dense(graph.input("X", ["rows", vectors.shape[1]]), vectors.T, bias)
    data: bytes = graph.model(output, ["rows", len(vectors)]).SerializeToString()
    return data
