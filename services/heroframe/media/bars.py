"""Black bars. One frame cannot tell a bar from a night sky, so the movie's frames vote."""

from collections.abc import Sequence

import numpy as np

from heroframe.arrays import Array, Picture
from heroframe.media import padding
from heroframe.media.frame import brightness
from heroframe.v1.stages_pb2 import Bars, Sample

_BLACK = 14
_DEEPEST = 0.42
# Depths closer than this, as a share of the picture, are the same bar.
_SAME = 0.006
# The depth of a side that is dark, with no clear edge.
_UNCLEAR = -1.0
_AXES = (("top", "bottom"), ("left", "right"))


def measure(rows: Array, columns: Array) -> Bars:
    """The bars with a clear edge in one frame, from `Frame.lines`."""
    top, bottom = _depth(rows), _depth(rows[::-1])
    inner = slice(round(max(top, 0) * columns.shape[1]), round((1 - max(bottom, 0)) * columns.shape[1]))
    return Bars(top=top, bottom=bottom, left=_depth(columns[:, inner]), right=_depth(columns[::-1, inner]))


def dark_edges(picture: Picture) -> list[int]:
    """How many lines are black along each side: a quick sign of whether the bars may have changed."""
    lit = (picture[::4, :, 1] > _BLACK).mean(axis=0) > 0.5, (picture[:, ::4, 1] > _BLACK).mean(axis=1) > 0.5
    return [int(side.argmax()) for lines in lit for side in (lines, lines[::-1])]


def agree(measured: Sequence[Bars]) -> list[Bars]:
    """The shapes that enough frames show. Each has bars on one axis."""
    shapes = []
    for near, far in _AXES:
        pairs = np.array([(getattr(bars, near), getattr(bars, far)) for bars in measured]).reshape(-1, 2)
        pairs = pairs[(pairs >= 0).all(axis=1)]
        clear = len(pairs)
        pairs = pairs[pairs.max(axis=1) > 0]
        while len(pairs):
            close = np.abs(pairs[:, None] - pairs).max(axis=2) < _SAME
            votes = close[close.sum(axis=1).argmax()]
            depths = np.quantile(pairs[votes], 0.75, axis=0, method="higher")
            # Centred bars are rarely a coincidence; lopsided ones must be the rule.
            centred = abs(depths[0] - depths[1]) < 2 * _SAME
            if votes.sum() >= (min(0.04 * clear, 3) if centred else 0.6 * clear):
                shapes.append(Bars(**{near: depths[0], far: depths[1]}))
            pairs = pairs[~votes]
    return shapes


def shapes_of(samples: Sequence[Sample], ticker: Bars) -> list[Bars]:
    """Every kind of bar that these frames agree on."""
    padded = agree([sample.padding for sample in samples])
    for shape in padded:
        shape.blurred = True
    return [*agree([sample.bars for sample in samples]), *padded, *[ticker] * bool(ticker.ByteSize())]


def blanked(pixels: Array, ticker: Bars) -> Array:
    """With the ticker made black, so that it is a bar like any other, and merges with one that it touches."""
    if not ticker.ByteSize():
        return pixels
    blank = pixels.copy()
    blank[: round(ticker.top * len(blank))] = blank[len(blank) - round(ticker.bottom * len(blank)) :] = 0
    return blank


def bars_of(picture: Picture, shapes: Sequence[Bars]) -> Bars:
    """The deepest of the movie's shapes whose bars this picture has."""
    found = Bars()
    level = brightness(picture)
    for (near, far), lines in zip(_AXES, (level, level.T), strict=True):
        for shape in sorted(shapes, key=lambda s: getattr(s, near) + getattr(s, far)):
            depths = getattr(shape, near), getattr(shape, far)
            sides = [
                side[: max(int(d * len(side)) - 1, 0)] for d, side in zip(depths, (lines, lines[::-1]), strict=True)
            ]
            black = (_is_bar(side) for side in sides if side.size)
            if any(depths) and (padding.is_padded(picture, depths[0]) if shape.blurred else all(black)):
                found.MergeFrom(Bars(**{near: depths[0], far: depths[1]}))
    return found


def crop(picture: Picture, bars: Bars) -> Picture:
    height, width = picture.shape[:2]
    top, bottom = (int(np.ceil(depth * height - 1e-6)) for depth in (bars.top, bars.bottom))
    left, right = (int(np.ceil(depth * width - 1e-6)) for depth in (bars.left, bars.right))
    inner = picture[top : height - bottom, left : width - right]
    return np.ascontiguousarray(inner) if inner.size else picture


def _is_bar(pixels: Array) -> bool:
    """Black, but for a subtitle or a logo."""
    return bool((pixels <= _BLACK).mean() > 0.85)


def _depth(lines: Array) -> float:
    if not lines.size:
        return _UNCLEAR
    black = (lines <= _BLACK).mean(axis=1)
    # The picture stays lit for a long way; a subtitle in the bar does not.
    run = max(len(lines) // 12, 1)
    lit = np.flatnonzero((black < 0.5) & (np.convolve(black < 0.7, np.ones(run))[run - 1 :] > 0.9 * run))
    if not len(lit) or lit[0] > _DEEPEST * len(lines):
        return _UNCLEAR
    depth = int(lit[0])
    if depth == 0:
        return 0.0
    # A bar ends at once along its whole length; a shadow does not.
    if not _is_bar(lines[:depth]) or black[max(depth - 4, 0)] < 0.9:
        return _UNCLEAR
    # Scaling leaves one half-lit line at the edge.
    half_lit = depth + 2 < len(lines) and lines[depth].mean() < 0.8 * lines[depth + 2].mean()
    return (depth + half_lit) / len(lines)
