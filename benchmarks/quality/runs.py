"""Picks from a film by a bundle that has not learnt from it, and the film's shots."""

import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

import heroframe
from benchmarks.quality.films import WORKS
from benchmarks.quality.grading import OUT
from heroframe.arrays import Array, Picture
from heroframe.media import shots
from heroframe.media.probe import probe
from heroframe.media.reader import open_reader
from heroframe.media.source import FileSource
from heroframe.media.stills import read_still
from heroframe.runtime.bundle import DEFAULT_BUNDLE
from heroframe.v1.result_pb2 import Frame

BUNDLES = OUT / "bundles"


class Pick(NamedTuple):
    # What its grade is stored under.
    name: str
    picture: Picture
    frame: Frame | None = None


def bundle_without(film: str) -> Path:
    return BUNDLES / WORKS[film] if film in WORKS else DEFAULT_BUNDLE


def still(path: Path) -> Picture:
    with path.open("rb") as file:
        return read_still(file)


def name_of(movie: Path, time: float) -> str:
    return f"{'dressed' if movie.name.startswith('dressed') else 'films'}/{movie.name}@{time:.4f}"


@cache
def picks_of(movie: Path, film: str, count: int = 10) -> list[Pick]:
    """`movie` is the film, plain or dressed."""
    with tempfile.TemporaryDirectory() as output:
        result = heroframe.pick(movie, count, output=output, model=bundle_without(film), device="cpu")
        folder = Path(output, result.folder)
        return [Pick(name_of(movie, f.time_seconds), still(folder / f.images[0].uri), f) for f in result.frames]


def shot_numbers(movie: Path, times: Sequence[float]) -> Array:
    return np.searchsorted(_cuts(movie), np.add(times, 1e-3))


@cache
def _cuts(movie: Path) -> list[float]:
    track = probe(FileSource(movie))
    with open_reader(FileSource(movie), track, 2) as reader:
        glimpses = map(shots.Glimpse.of, reader.frames(0, track.movie.duration_seconds))
        return [cut.end_seconds for cut in shots.cuts(glimpses, reader.frame_seconds)]
