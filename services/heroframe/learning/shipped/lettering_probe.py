"""Teaches a tiny convolutional network to find subtitles and credits, from writing drawn on clean pictures."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import nn

from heroframe.arrays import Array, Picture
from heroframe.features.lettering import INPUT_SIZE, MAP_SIZE
from heroframe.learning import degradations
from heroframe.learning.shipped.screen_network import write_conv
from heroframe.parallel import in_parallel
from heroframe.runtime.graph import Graph

_PICTURES, _STEPS, _BATCH = 7000, 4500, 24
_CELL = INPUT_SIZE[0] // MAP_SIZE[0]
# Columns and rows of cells in each piece that is learnt from.
_PIECE = (14, 5)
# Channels, kernel and stride of each layer.
_LAYERS = ((8, (4, 4), 2), (16, (4, 4), 2), (32, (4, 4), 2), (32, (3, 3), 1), (48, (4, 4), 2), (48, (1, 5), 1))
_CHANGES = (degradations.subtitles,) * 4 + (degradations.rolling_credits, degradations.short_subtitle, None, None, None)
_MIDDLE, _SPREAD = 112, 64


def lettering_probe(clean: Sequence[Picture]) -> bytes:
    torch.manual_seed(0)
    greys, covers = map(np.array, zip(*in_parallel(lambda seed: _lesson(clean, seed), range(_PICTURES)), strict=True))
    blocks, entering = [], 1
    for width, kernel, stride in _LAYERS:
        padding = ((kernel[0] - 1) // 2, (kernel[1] - 1) // 2)
        blocks.append((nn.Conv2d(entering, width, kernel, stride, padding, bias=False), nn.BatchNorm2d(width)))
        entering = width
    last = nn.Conv2d(entering, 1, 1)
    network = nn.Sequential(*(part for block in blocks for part in (*block, nn.ReLU())), last)
    _fit(network.to(memory_format=torch.channels_last), greys, covers)  # type: ignore[call-overload]
    network.eval()
    graph = Graph()
    x = graph.op("Reshape", graph.input("X", ["rows", int(np.prod(INPUT_SIZE))]), np.array([-1, 1, *INPUT_SIZE[::-1]]))
    x = graph.op("Div", graph.op("Sub", x, np.array(float(_MIDDLE))), np.array(float(_SPREAD)))
    for layer in (*(nn.utils.fuse_conv_bn_eval(*block) for block in blocks), last):
        x = graph.op("Sigmoid" if layer is last else "Relu", write_conv(graph, layer, x))
    data: bytes = graph.model(graph.op("Flatten", x), ["rows", int(np.prod(MAP_SIZE))]).SerializeToString()
    return data


def _lesson(clean: Sequence[Picture], seed: int) -> tuple[Array, Array]:
    """A picture as a movie might deliver it, and how much of each cell its writing covers."""
    random = np.random.default_rng(seed)
    picture, mask = _frame_from(clean[int(random.integers(len(clean)))], random), None
    if change := _CHANGES[random.integers(len(_CHANGES))]:
        lettered, mask = change(picture, picture, random)
        solid = min(random.uniform(0.7, 1.4), 1)
        picture = cv2.addWeighted(lettered, solid, picture, 1 - solid, 0)
    grey: Array = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    stored = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(35, 98))])[1]
    method = cv2.INTER_AREA if grey.shape[1] > INPUT_SIZE[0] else cv2.INTER_LINEAR
    grey = cv2.resize(np.asarray(cv2.imdecode(stored, cv2.IMREAD_GRAYSCALE)), INPUT_SIZE, interpolation=method)
    cover = np.zeros(MAP_SIZE[::-1]) if mask is None else cv2.resize(mask, MAP_SIZE, interpolation=cv2.INTER_AREA) / 255
    return cv2.convertScaleAbs(grey, alpha=min(random.uniform(0.6, 1.5), 1)), cover


def _frame_from(source: Picture, random: np.random.Generator) -> Array:
    """Part of a picture, in a movie's shape. Some are large, as real subtitles' outlines arrive scaled down."""
    wide = int(random.choice([384, 512, 768, 1024]))
    size = np.array([1, 1 / random.choice([1.33, 1.78, 1.78, 2.39])])
    part = np.rint(size * min(source.shape[1::-1] / size) * random.uniform(0.7, 1)).astype(int)
    left, top = random.integers(0, np.array(source.shape[1::-1]) - part + 1)
    piece = source[top : top + part[1], left : left + part[0]][:, :: random.choice([1, -1])]
    scaled = cv2.resize(piece, np.rint(size * wide).astype(int), interpolation=cv2.INTER_CUBIC)
    return cv2.convertScaleAbs(scaled, alpha=random.uniform(0.4, 1.4))


def _fit(network: nn.Module, greys: Array, covers: Array) -> None:
    random, piece = np.random.default_rng(0), np.array(_PIECE[::-1])
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=_STEPS)
    for _ in range(_STEPS):
        pixels, wanted = [], []
        for index in random.integers(len(greys), size=_BATCH):
            written = np.argwhere(covers[index] > 0)
            centre = (
                random.choice(written) if len(written) and random.random() < 0.8 else random.integers(MAP_SIZE[::-1])
            )
            top, left = np.clip(centre - random.integers(piece), 0, np.array(MAP_SIZE[::-1]) - piece)
            wanted.append(covers[index, top : top + piece[0], left : left + piece[1]])
            pixels.append(
                greys[index, top * _CELL : (top + piece[0]) * _CELL, left * _CELL : (left + piece[1]) * _CELL]
            )
        cover = torch.tensor(np.array(wanted))[:, None]
        said = network((torch.tensor(np.array(pixels))[:, None].float() - _MIDDLE) / _SPREAD)
        # A cell that writing only grazes may go either way. The worst false alarms count extra: one spoils a frame.
        misses = nn.functional.binary_cross_entropy_with_logits(said, (cover > 0).float(), reduction="none")
        loss = misses[(cover == 0) | (cover > 0.3)].mean() + 0.15 * misses[cover == 0].topk(_BATCH).values.mean()
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()
