"""How each frame differs from those around it. A small network tells transitions from motion by these signs."""

from collections.abc import Iterator

import cv2
import numpy as np

from heroframe.arrays import Array
from heroframe.runtime.bundle import Bundle

# Frames are compared across these many frames each way.
_SPANS = (1, 2, 4, 8, 16, 28)
# The network looks this much further, at layers of these dilations.
DILATIONS = (1, 1, 2, 4, 8, 16)
REACH_FRAMES = _SPANS[-1] + sum(DILATIONS)
_SMALL = (48, 27)
_BLOCK_FRAMES = 384
# Levels: a pixel that changes by less stands still, and one that changes by more has been replaced.
_STILL, _REPLACED = 8, 24


def chances(miniatures: Array, bundle: Bundle) -> Array:
    """For each of these frames, the chance that it lies in a transition, or is the first after a cut."""
    return bundle.probe("transitions", signs(miniatures))[:, 0]


def signs(miniatures: Array) -> Array:
    """One row a frame. The first and the last frame stand in for those beyond them."""
    reach, count = _SPANS[-1], len(miniatures)
    places = (np.arange(at - reach, min(at + _BLOCK_FRAMES, count) + reach) for at in range(0, count, _BLOCK_FRAMES))
    return np.vstack([np.column_stack(list(_Block(miniatures[p.clip(0, count - 1)]).signs())) for p in places])


class _Block:
    """Some frames, with as many more on each side as the longest span."""

    def __init__(self, pictures: Array) -> None:
        self._count = len(pictures) - 2 * _SPANS[-1]
        self._fine = np.array([cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for picture in pictures])
        self._small = np.array([cv2.resize(picture, _SMALL, interpolation=cv2.INTER_AREA) for picture in pictures])
        self._grey = grey = self._small @ np.array([0.3, 0.59, 0.11], np.float32)
        self._across, self._down = np.diff(grey, axis=2), np.diff(grey, axis=1)
        self._contrast, self._detail = grey.std(axis=(1, 2)) + 3, _log(_mean(self._across**2) + _mean(self._down**2))
        centred = grey - grey.mean(axis=(1, 2), keepdims=True)
        self._shapes = _unit(_flat(centred))
        self._edges = _unit(np.hstack([_flat(self._across), _flat(self._down)]))
        self._tiles = _tiles(grey)
        counts = [cv2.calcHist([small], [0, 1, 2], None, [5] * 3, [0, 256] * 3).ravel() for small in self._small]
        self._colours = np.sqrt(np.array(counts) / np.prod(_SMALL))
        spectra = np.fft.rfft2(centred * cv2.createHanningWindow(_SMALL, cv2.CV_32F))
        self._phases = spectra / (np.abs(spectra) + 20)

    def signs(self) -> Iterator[Array]:
        yield from self._own()
        yield from self._steps()
        for span in _SPANS:
            yield from self._pair(self._at(-span), self._at(span - 1))
        for span in _SPANS[1:-1]:
            yield from self._between(self._at(-span), self._at(0), self._at(span))
        left, moved = _followed(self._fine[self._at(-3)], self._fine[self._at(2)])
        yield from (_log(50 * _mean(np.abs(left)) / self._contrast[self._at(0)]), _log(8 * moved))
        yield from self._unexplained()

    def _at(self, offset: int) -> slice:
        return slice(_SPANS[-1] + offset, _SPANS[-1] + offset + self._count)

    def _own(self) -> Iterator[Array]:
        """A dissolve lowers the detail, a wipe has a straight seam, and a slide is mostly flat."""
        now = self._at(0)
        across, down = np.abs(self._across[now]), np.abs(self._down[now])
        yield from (_log(self._grey[now].mean(axis=(1, 2))), _log(self._contrast[now]), self._detail[now])
        yield _mean(across < 0.6)
        yield from (_log(lines.max(axis=1) / (_mean(lines) + 1)) for lines in (across.mean(axis=1), down.mean(axis=2)))

    def _pair(self, a: slice, b: slice) -> Iterator[Array]:
        apart, contrast = _apart(self._small[a], self._small[b]), self._contrast[a] + self._contrast[b]
        yield from (_log(100 * _mean(apart) / contrast), _mean(apart < _STILL), _mean(apart > _REPLACED))
        yield from (_alike(np.vecdot(v[a], v[b])) for v in (self._shapes, self._edges, self._colours))
        tiles = np.sort(np.vecdot(self._tiles[a], self._tiles[b]), axis=1)
        yield from (_alike(tiles[:, place]) for place in (3, 9))
        # Phase correlation: how well one shift of the whole picture explains the change, and how far that is.
        peaks = _flat(np.fft.irfft2(self._phases[a] * self._phases[b].conj(), _SMALL[::-1]))
        row, column = np.divmod(peaks.argmax(axis=1), _SMALL[0])
        yield peaks.max(axis=1)
        yield _log(np.hypot(np.minimum(row, _SMALL[1] - row), np.minimum(column, _SMALL[0] - column)))

    def _between(self, a: slice, now: slice, b: slice) -> Iterator[Array]:
        """In a dissolve, a pixel is the mean of its two neighbours in time. In a wipe, it is one or the other."""
        before, middle, after = (_flat(self._small[place]) for place in (a, now, b))
        whole, early, late = _mean(_apart(before, after)) + 0.5, _apart(before, middle), _apart(middle, after)
        yield _log(8 * _mean(_apart(cv2.addWeighted(before, 0.5, after, 0.5, 0), middle)) / whole)
        yield _log(8 * _mean(np.minimum(early, late)) / whole)
        yield _log(8 * np.maximum(_mean(early) + _mean(late) - whole + 0.5, 0) / whole)
        yield from (_alike(np.vecdot(self._edges[now], self._edges[other])) for other in (a, b))
        yield np.tanh(2 * self._detail[now] - self._detail[a] - self._detail[b])

    def _unexplained(self) -> Iterator[Array]:
        """What is left of each change once the picture has been followed, and its light made equal."""
        now, (left, moved) = self._at(0), _followed(self._fine[np.arange(-1, len(self._fine) - 1).clip(0)], self._fine)
        yield from (_log(50 * _mean(np.abs(left[now])) / self._contrast[now]), _log(8 * moved[now]))
        left = _flat(left) - _mean(left)[:, None]
        left = (left - self._shapes * np.vecdot(left, self._shapes)[:, None]).reshape(self._grey.shape)
        size = np.abs(left) / self._contrast[:, None, None]
        # A wipe's edge leaves a line of it, and in time passes over every pixel.
        for axis in (1, 2):
            yield _log(50 * np.sort(size[now], axis).take(size.shape[axis] // 3, axis).max(axis=1))
        for span in (4, 12):
            reached = np.sort(cv2.dilate(_flat(size), np.ones((2 * span + 1, 1), np.uint8))[now, ::3], axis=1)
            yield from (_log(20 * reached[:, int(share * reached.shape[1])]) for share in (0.3, 0.7))
        # A dissolve leaves the same, frame after frame, in every part of the picture.
        earlier, later = (
            _tiles(np.sum([left[self._at(way * n + (way < 0))] for n in (1, 2, 3)], axis=0)) for way in (-1, 1)
        )
        steady = np.sort(np.vecdot(earlier, later), axis=1)
        yield from (steady[:, place] for place in (2, 6, 10))

    def _steps(self) -> Iterator[Array]:
        """Pixels that stand still, change at once, and stand still again. A new slide takes old writing away."""
        earlier, before, now, later = (_flat(self._fine[self._at(offset)]) for offset in (-4, -1, 0, 3))
        stepped = (_apart(before, now) > _REPLACED) & (np.maximum(_apart(earlier, before), _apart(now, later)) < _STILL)
        # Subtitles come and go in the lowest quarter.
        upper = stepped.shape[1] * 3 // 4
        yield from (_log(part.sum(axis=1)) for part in (stepped[:, :upper], stepped[:, upper:]))
        inks = [_apart(grey[:, 1:upper], grey[:, : upper - 1]) > _REPLACED for grey in (before, now)]
        for ink, other in (inks, inks[::-1]):
            lone = (ink & ~other & stepped[:, 1:upper]).sum(axis=1)
            yield from (_log(lone), lone / (ink.sum(axis=1) + 5))


def _followed(befores: Array, afters: Array) -> tuple[Array, Array]:
    """Of each pair of greys, the small difference that optical flow cannot explain, and the flow's mean length."""
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    flow.setFinestScale(1)
    grid, left, moved = np.dstack(list(np.indices(afters.shape[1:], np.float32)[::-1])), [], []
    for before, after in zip(befores, afters, strict=True):
        moves = flow.calc(after, before, None)  # type: ignore[call-overload]
        expected = cv2.remap(before, grid + moves, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        left.append(cv2.resize(cv2.subtract(after, expected, dtype=cv2.CV_32F), _SMALL, interpolation=cv2.INTER_AREA))
        moved.append(cv2.norm(moves, cv2.NORM_L1) / after.size)
    return np.array(left), np.array(moved)


def _tiles(greys: Array) -> Array:
    """Twelve parts of each, as unit vectors."""
    tiles = greys.reshape(-1, 3, 9, 4, 12).swapaxes(2, 3).reshape(len(greys), 12, -1)
    return _unit(tiles - tiles.mean(axis=2, keepdims=True))


def _flat(frames: Array) -> Array:
    return frames.reshape(len(frames), -1)


def _mean(frames: Array) -> Array:
    return _flat(frames).mean(axis=1, dtype=np.float32)  # type: ignore[no-any-return]


def _apart(a: Array, b: Array) -> Array:
    return cv2.absdiff(_flat(a), _flat(b))


def _unit(rows: Array) -> Array:
    """A picture with next to no contrast stays near zero, so its noise is like nothing."""
    return rows / np.sqrt(np.vecdot(rows, rows) + 0.25 * rows.shape[-1])[..., None]  # type: ignore[no-any-return]


def _log(values: Array) -> Array:
    return np.log1p(values, dtype=np.float32)


def _alike(cosines: Array) -> Array:
    """Spread out near one, where most frames of a shot lie."""
    return np.sqrt(np.maximum(1 - cosines, 0))  # type: ignore[no-any-return]
