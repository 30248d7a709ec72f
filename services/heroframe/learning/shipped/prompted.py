"""Heads that are made from sentences alone, through SigLIP's text tower."""

import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from heroframe.arrays import Array
from heroframe.learning.export import export
from heroframe.learning.learners.linear import Linear
from heroframe.results import SENSITIVE
from heroframe.runtime.bundle import Head, System
from heroframe.runtime.graph import Graph
from heroframe.runtime.text import TextTower

# SigLIP's own scale from cosines to log-odds.
_SHARPNESS = 117.3


def prompted_systems(rows: Array, tower: TextTower) -> Iterator[tuple[System, bytes]]:
    """Each is scaled so that the usual picture among `rows` scores a half."""
    for name, prompts in _read("prompts.toml").items():
        contrast = Linear()
        contrast.weights = tower.embed(prompts["for"]).mean(axis=0) - tower.embed(prompts["against"]).mean(axis=0)
        raw = contrast.predict(rows)
        head = Head(f"{name}.onnx", ["siglip"], float(1 / raw.std()), float(-raw.mean() / raw.std()))
        yield System(name, head=head), export(contrast, rows)


def shut_eyes(tower: TextTower) -> Array:
    """The way from open eyes to closed ones."""
    opened = ["a face with open eyes", "a person looking at the camera, eyes wide open", "an animal with its eyes open"]
    closed = ["a face with closed eyes", "a person blinking, eyes shut", "a person looking down"]
    closed += ["a sleeping animal, eyes closed"]
    return tower.embed(closed).mean(axis=0) - tower.embed(opened).mean(axis=0)  # type: ignore[no-any-return]


def sentences_probe(unrelated: Sequence[str], tower: TextTower) -> bytes:
    """Takes half of the usual sentence from a prompt. A murky picture lies closer to all of them than a clear one."""
    usual, graph = tower.embed(unrelated).mean(axis=0), Graph()
    output = graph.op("Sub", graph.input("X", ["rows", len(usual)]), usual / 2)
    data: bytes = graph.model(output, ["rows", len(usual)]).SerializeToString()
    return data


def zero_shot_probes(tower: TextTower) -> dict[str, bytes]:
    return {
        "sensitive": _belief("sensitive.toml", SENSITIVE, tower),
        "line_up": _belief("line_up.toml", ["line_up"], tower),
    }


def _belief(file: str, wanted: Sequence[str], tower: TextTower) -> bytes:
    """For each kind that is wanted, the share of SigLIP's belief that goes to its sentences and not to the others."""
    sentences = _read(file)["sentences"]
    kinds = np.array([kind for kind, some in sentences.items() for _ in some])
    vectors = tower.embed([sentence for some in sentences.values() for sentence in some])
    graph = Graph()
    belief = graph.op(
        "Softmax", graph.op("MatMul", graph.input("X", ["rows", vectors.shape[1]]), _SHARPNESS * vectors.T)
    )
    shares = graph.op("MatMul", belief, (kinds[:, None] == np.array(wanted)) * 1.0)
    data: bytes = graph.model(shares, ["rows", len(wanted)]).SerializeToString()
    return data


def _read(name: str) -> dict[str, dict[str, list[str]]]:
    return tomllib.loads(Path(__file__).with_name(name).read_text())
