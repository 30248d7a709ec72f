"""Teaches a small network, convolutional in time, to find transitions, from made reels and the films' own cuts."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn

from heroframe.arrays import Array
from heroframe.features.transitions import DILATIONS, signs
from heroframe.learning.shipped.reels import reel
from heroframe.learning.shipped.screen_pictures import FILMS
from heroframe.learning.shipped.tables import Row, read_table
from heroframe.learning.shipped.takes import Footage
from heroframe.media.frame import THUMBPRINT_SIZE
from heroframe.media.probe import probe
from heroframe.media.reader import open_reader
from heroframe.media.source import FileSource
from heroframe.media.stills import read_still
from heroframe.parallel import in_parallel
from heroframe.runtime.graph import Graph

_REELS, _REEL_FRAMES = 3000, 384
_STEPS, _BATCH, _PIECE_FRAMES, _WIDTH = 7000, 16, 192, 48
# So many pieces of a batch are from the films as they are.
_REAL_PIECES = 3
# The target of a frame that teaches nothing.
_UNKNOWN = -1
_SOURCE_SIDE, _SHORTEST_SHOT, _DARK = 192, 12, 6
# A cut is one frame and a dissolve is many, so a cut and its neighbours count for more.
_CUT_WEIGHT = 5


def transitions_probe(corpus: Path, labels: Path) -> bytes:
    return _exported(_fit(*lessons(corpus, labels)))


def lessons(corpus: Path, labels: Path) -> tuple[list[Array], list[Array]]:
    """Made reels, and real films. Each is its frames' signs, with the target as a last column."""
    rows = read_table(labels / "cuts.csv")
    films = list(in_parallel(lambda name: _frames(corpus / "films" / name), FILMS))
    targets = [
        _targets(film, [row for row in rows if row["file"] == name]) for name, film in zip(FILMS, films, strict=True)
    ]
    shots = [found for film, marks in zip(films, targets, strict=True) if (found := list(_shots(film, marks)))]
    footage = Footage(shots, [_still(path) for path in sorted((corpus / "stills/live/images").iterdir())])

    def made(seed: int) -> Array:
        frames, joined = reel(footage, _REEL_FRAMES, np.random.default_rng(seed))
        return np.column_stack([signs(frames), joined]).astype(np.float32)

    def real(place: int) -> Array:
        small = np.array([cv2.resize(frame, THUMBPRINT_SIZE) for frame in films[place]])
        return np.column_stack([signs(small), targets[place]]).astype(np.float32)

    return list(in_parallel(made, range(_REELS))), list(in_parallel(real, range(len(films))))


def _frames(film: Path) -> Array:
    with open_reader(source := FileSource(film), probe(source)) as reader:
        return np.array([frame.picture(_SOURCE_SIDE) for frame in reader.frames(0, np.inf)])


def _still(path: Path) -> Array:
    with path.open("rb") as file:
        return cv2.resize(read_still(file), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def _targets(film: Array, rows: list[Row]) -> Array:
    """The ends of a gradual transition are marked only roughly, and fades at a film's own ends not at all."""
    targets, dark = np.zeros(len(film)), np.array([frame.mean() < _DARK for frame in film])
    targets[np.convolve(dark, np.ones(31), "same") > 0] = _UNKNOWN
    for row in rows:
        first, last = int(row["first"]), int(row["last"])
        if row["kind"] != "cut":
            targets[max(first - 6, 0) : last + 7] = _UNKNOWN
        if row["kind"] != "unsure":
            targets[first + (last - first) // 4 : last + 1 - (last - first) // 4] = 1
    return targets


def _shots(film: Array, targets: Array) -> Iterator[Array]:
    for before, after in pairwise([-1, *np.flatnonzero(targets), len(film)]):
        if after - before > _SHORTEST_SHOT:
            yield film[before + 1 : after]


class _Network(nn.Module):
    def __init__(self, rows: Array) -> None:
        super().__init__()
        self.mean, self.spread = torch.tensor(rows.mean(axis=0)), torch.tensor(rows.std(axis=0))
        self.entry, self.exit = nn.Conv1d(rows.shape[1], _WIDTH, 1), nn.Conv1d(_WIDTH, 1, 1)
        self.wide = nn.ModuleList(nn.Conv1d(_WIDTH, _WIDTH, 3, padding=step, dilation=step) for step in DILATIONS)
        self.mixing = nn.ModuleList(nn.Conv1d(_WIDTH, _WIDTH, 1) for _ in DILATIONS)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        standard = (rows - self.mean) / self.spread
        x = self.entry((standard + 0.06 * torch.randn_like(standard) * self.training).transpose(1, 2))
        for wide, mixing in zip(self.wide, self.mixing, strict=True):
            x = x + mixing(wide(x.relu()).relu())
        return self.exit(x.relu())[:, 0]  # type: ignore[no-any-return]


def _fit(made: list[Array], real: list[Array]) -> _Network:
    torch.manual_seed(0)
    random, network = np.random.default_rng(0), _Network(np.vstack(made)[:, :-1])
    real = [film for film in real if len(film) >= _PIECE_FRAMES]
    shares = np.array([len(film) for film in real]) ** 0.6
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.15)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=_STEPS, pct_start=0.1)
    for _ in range(_STEPS):
        chosen = [made[place] for place in random.integers(len(made), size=_BATCH - _REAL_PIECES)]
        chosen += [real[place] for place in random.choice(len(real), _REAL_PIECES, p=shares / shares.sum())]
        batch = torch.tensor(
            np.array([r[random.integers(len(r) - _PIECE_FRAMES + 1) :][:_PIECE_FRAMES] for r in chosen])
        )
        wanted = batch[..., -1]
        cuts = (wanted == 1) & (wanted.roll(1, 1) == 0) & (wanted.roll(-1, 1) == 0)
        weights = (wanted != _UNKNOWN) * (1 + (_CUT_WEIGHT - 1) * (cuts | cuts.roll(1, 1) | cuts.roll(-1, 1)))
        loss = nn.functional.binary_cross_entropy_with_logits(network(batch[..., :-1]), wanted.relu(), weights)
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()
    return network.eval()


def _exported(network: _Network) -> bytes:
    graph = Graph()

    def through(layer: nn.Module, x: str) -> str:
        assert isinstance(layer, nn.Conv1d)
        weights = (value.detach().numpy() for value in layer.parameters())
        return graph.op("Conv", x, *weights, dilations=list(layer.dilation), pads=[layer.padding[0]] * 2)

    x = graph.input("X", ["rows", len(network.mean)])
    x = graph.op("Div", graph.op("Sub", x, network.mean.numpy()), network.spread.numpy())
    x = through(network.entry, graph.op("Unsqueeze", graph.op("Transpose", x), np.array([0])))
    for wide, mixing in zip(network.wide, network.mixing, strict=True):
        x = graph.op("Add", x, through(mixing, graph.op("Relu", through(wide, graph.op("Relu", x)))))
    x = graph.op("Reshape", graph.op("Sigmoid", through(network.exit, graph.op("Relu", x))), np.array([-1, 1]))
    data: bytes = graph.model(x, ["rows", 1]).SerializeToString()
    return data
