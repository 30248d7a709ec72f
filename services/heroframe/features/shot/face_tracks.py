"""Faces followed through a shot."""

from collections.abc import Sequence

import numpy as np

from heroframe.arrays import Array


def describe(along: Sequence[Array]) -> Array:
    """From each picture's `faces`: how many tracks there are, and the main one's share of the shot, mean
    area, distance from the centre and travel."""
    tracks: list[list[Array]] = []
    for faces in along:
        free = list(tracks)
        for box in faces[faces[:, 0] > 0.5, 1:]:
            # A face continues the nearest track that is within its own size.
            gaps = [np.abs(track[-1] - box).max() / (box[2:] - box[:2] + 1e-6).max() for track in free]
            if gaps and min(gaps) < 1:
                free.pop(int(np.argmin(gaps))).append(box)
            else:
                tracks.append([box])
    if not tracks:
        return np.zeros(5)
    main = max((np.array(track) for track in tracks), key=lambda boxes: float(_areas(boxes).sum()))
    centres = (main[:, :2] + main[:, 2:]) / 2
    travel = np.linalg.norm(np.diff(centres, axis=0), axis=1).sum()
    return np.array(
        [len(tracks), len(main) / len(along), _areas(main).mean(), np.linalg.norm(centres - 0.5, axis=1).mean(), travel]
    )


def _areas(boxes: Array) -> Array:
    return (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)  # type: ignore[no-any-return]
