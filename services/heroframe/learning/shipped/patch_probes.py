"""Teaches small networks to find faces and overlaid text in DINOv2's patch tokens."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
from sklearn.neural_network import MLPClassifier, MLPRegressor

from heroframe.arrays import Array, Picture
from heroframe.features.faces import patch_centres
from heroframe.features.view import View
from heroframe.learning.cache import remembered
from heroframe.learning.examples import Example
from heroframe.learning.export import Estimator, export
from heroframe.parallel import in_parallel

_YUNET_SIDE = 640
_SURE, _POSSIBLE = 0.75, 0.4
# YuNet knows people only; it would teach that these characters have no faces.
_CARTOONS = {"bunny", "coffee-run"}
# Its caption is on every frame and in no mask.
CAPTIONED = "steel-opening.mp4"
_RANDOM_NEGATIVES, _HARD_NEGATIVES = 24, 16
Viewer = Callable[[Picture], View]


class YuNet:
    """Shiqi Yu's face detector: the teacher and the judge, never shipped."""

    def __init__(self, corpus: Path) -> None:
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
        model = str(corpus / "models/yunet_n_640_640.onnx")
        self._detector = cv2.FaceDetectorYN.create(model, "", (_YUNET_SIDE,) * 2, _POSSIBLE)

    def __call__(self, picture: Picture) -> Array:
        """Rows of (confidence, x, y, width, height): each face's centre and size, as shares of the picture."""
        return remembered("yunet", picture, lambda: self._detect(picture))

    def _detect(self, picture: Picture) -> Array:
        scale = _YUNET_SIDE / max(picture.shape)
        scaled = cv2.resize(picture[..., ::-1], None, fx=scale, fy=scale)
        height, width = scaled.shape[:2]
        found = self._detector.detect(np.pad(scaled, ((0, _YUNET_SIDE - height), (0, _YUNET_SIDE - width), (0, 0))))[1]
        found = np.zeros((0, 15)) if found is None else found
        boxes = np.hstack([found[:, :2] + found[:, 2:4] / 2, found[:, 2:4]]) / (width, height, width, height)
        return np.column_stack([found[:, -1], boxes])


def face_probes(examples: Sequence[Example], view: Viewer, teacher: YuNet) -> dict[str, bytes]:
    random = np.random.default_rng(0)
    people = [e for e in examples if e.label.group not in _CARTOONS]
    pictures = [e.picture for e in people if e.target > 0]
    pictures += [zoomed for picture in pictures for zoomed in _zooms(picture, teacher(picture), random)]
    # Darkness, cards and logos have no faces either.
    pictures += [e.picture for e in people if e.target == 0 and e.degradation in ("", "card", "logo", "black")]
    inside, outside, votes = [], [], []
    for picture, (grid, patches) in zip(pictures, _patches(pictures, view), strict=True):
        faces = teacher(picture)
        centres, sizes = faces[:, 1:3] * grid[::-1], faces[:, 3:] * grid[::-1]
        offsets = (centres[:, None] - patch_centres(grid)) / sizes[:, None]
        reach = np.abs(offsets * sizes[:, None] / np.maximum(sizes[:, None], 1)).max(axis=2)
        for face in np.flatnonzero((faces[:, 0] > _SURE) & (sizes[:, 1] > 0.6)):
            covered = np.flatnonzero(reach[face] <= 0.5)
            inside.append(patches[covered])
            votes.append(np.hstack([offsets[face, covered], np.tile(np.log(sizes[face]), (len(covered), 1))]))
        outside.append(patches[(reach > 0.75).all(axis=0)])
    rows = np.vstack(inside)
    boxes = _fit(MLPRegressor, rows, np.vstack(votes).astype(np.float32), epochs=40, decay=0.3)
    return {"face": _classifier(rows, outside), "face_box": export(boxes, rows)}


def _zooms(picture: Picture, faces: Array, random: np.random.Generator) -> Iterator[Picture]:
    """A closer, wide-screen view, since photographs have few close-ups: of the surest face, or of no face."""
    height, width = picture.shape[:2]
    if not len(faces):
        if random.random() < 0.5:
            wide = int(width * random.uniform(0.3, 0.7))
            top, left = int(height * random.uniform(0.1, 0.4)), (width - wide) // 2
            yield np.ascontiguousarray(picture[top : top + wide * 9 // 16, left : left + wide])
    elif faces[:, 0].max() > 0.85:
        _, x, y, _, tall = faces[faces[:, 0].argmax()] * (1, width, height, width, height)
        size = tall / random.uniform(0.2, 0.75) * np.array([random.uniform(1.4, 2.4), 1])
        left, top = np.maximum((x, y) - size * random.uniform(0.3, 0.7, 2), 0).astype(int)
        if tall > 22:
            yield np.ascontiguousarray(picture[top : top + int(size[1]), left : left + int(size[0])][:, ::-1])


def text_probe(examples: Sequence[Example], view: Viewer) -> dict[str, bytes]:
    known = [e for e in examples if (e.target > 0 or e.degradation) and e.label.path.name != CAPTIONED]
    inside, outside = [], []
    for example, (grid, patches) in zip(known, _patches([e.picture for e in known], view), strict=True):
        mask = np.zeros((1, 1), np.uint8) if example.text_mask is None else example.text_mask
        cover = cv2.resize(mask, grid[::-1], interpolation=cv2.INTER_AREA).ravel() / 255
        inside.append(patches[cover > 0.25])
        outside.append(patches[cover == 0])
    return {"text": _classifier(np.vstack(inside), outside)}


def _patches(pictures: Sequence[Picture], view: Viewer) -> Iterator[tuple[tuple[int, int], Array]]:
    return in_parallel(lambda picture: ((seen := view(picture)).grid, seen.patches()), pictures)


def _classifier(inside: Array, outside: list[Array]) -> bytes:
    """Learns once from random negatives, and again with each picture's most mistakable ones added."""
    random = np.random.default_rng(0)
    negatives = [patches[random.permutation(len(patches))[:_RANDOM_NEGATIVES]] for patches in outside]

    def fit(epochs: int) -> Estimator:
        rows = np.vstack([inside, *negatives])
        return _fit(MLPClassifier, rows, (np.arange(len(rows)) < len(inside)).astype(int), epochs=epochs, decay=0.1)

    rough = fit(3)
    negatives += [
        patches[np.argsort(rough.predict_proba(patches)[:, 1])[-_HARD_NEGATIVES:]]
        for patches in outside
        if len(patches)
    ]
    return export(fit(10), inside)


def _fit(kind: type, rows: Array, targets: Array, *, epochs: int, decay: float) -> Estimator:
    return kind(hidden_layer_sizes=(64,), alpha=decay, learning_rate_init=5e-4, max_iter=epochs, random_state=0).fit(
        rows, targets
    )
