"""Whether eyes are judged rightly, and whether crops keep faces whole."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.metrics import roc_auc_score

import heroframe
from benchmarks.masters import CORPUS
from benchmarks.quality.grading import LABELS
from benchmarks.tables import share
from heroframe.arrays import Array, Picture
from heroframe.artwork import framing
from heroframe.features import portraits
from heroframe.features.close_look import CloseLook
from heroframe.features.view import View
from heroframe.learning.cache import CachedNetworks, cached_models
from heroframe.learning.examples import load_examples
from heroframe.learning.labels import read_labels
from heroframe.learning.shipped.close_probes import LabelledFace, read_faces
from heroframe.learning.shipped.patch_probes import YuNet
from heroframe.models import Models
from heroframe.parallel import in_parallel
from heroframe.runtime.backbones import Backbones
from heroframe.runtime.bundle import Bundle
from heroframe.runtime.device import CPU

_LIVE_ACTION = ("steel", "girl-friday")
_POSTER = 2 / 3


def eyes_table() -> Iterator[list[str]]:
    """A crop is ambiguous if a second, blind grading gave it another label, or was unsure."""
    faces = [face for face in read_faces(LABELS / "faces-test.csv", CORPUS) if face.kind in ("open", "closed")]
    networks, bundle = CachedNetworks(Backbones(CPU)), Bundle.load()

    def judged(face: LabelledFace) -> tuple[float, bool]:
        close = CloseLook.at(face.picture, face.box, networks)
        opened, closed, *_ = portraits.kind_of(close, View(face.picture, networks, bundle), main=True)
        return opened / closed, bool(close.mesh)

    odds, meshed = map(np.array, zip(*in_parallel(judged, faces), strict=True))
    truth, clear = np.array([(face.kind == "open", face.kind == face.more["second_label"]) for face in faces]).T
    yield ["Open or closed", "Faces", "Closed", "AUC"]
    for title, some in (
        ("Every crop", np.full(len(faces), True)),
        ("Less the ambiguous ones", clear),
        ("Of those, with landmarks", clear & meshed),
        ("Of those, without: animals, profiles and hidden faces", clear & ~meshed),
    ):
        yield [title, str(some.sum()), str((~truth[some]).sum()), f"{roc_auc_score(truth[some], odds[some]):.3f}"]


def _delivered(film: Path) -> Iterator[tuple[Picture, Array]]:
    with tempfile.TemporaryDirectory() as output:
        result = heroframe.pick(film, output=output, crop="full,2:3")
        for full, poster in (frame.images for frame in result.frames):
            yield np.asarray(Image.open(Path(output, result.folder, full.uri))), framing.sides_of(poster.crop)


def _framed(picture: Picture, models: Models) -> tuple[Picture, Array]:
    seen = models.describe([picture], ["portraits", "saliency"])[0]
    subject = framing.Subject(portraits.sure_boxes(seen["portraits"], models.bundle.tuning), seen["saliency"])
    return picture, framing.frame(subject, picture.shape[1] / picture.shape[0], _POSTER)[0]


def crops_table() -> Iterator[list[str]]:
    """On the live-action films. The main face is the largest that YuNet is sure of."""
    labels = [label for label in read_labels(LABELS / "grades.csv", CORPUS) if label.group in _LIVE_ACTION]
    judge, models = YuNet(CORPUS), cached_models(Bundle.load())
    picked = (crop for film in sorted({label.path for label in labels}) for crop in _delivered(film))
    graded = (_framed(example.picture, models) for example in load_examples(labels) if example.target > 0)
    yield [
        "The main face is whole in a 2:3 crop",
        "heroframe",
        "Centre crop",
        "Too wide for any crop",
        "heroframe, of the rest",
    ]
    for title, crops in (("`pick --crop 2:3`", picked), ("Every usable graded frame", graded)):
        outcomes = []
        for picture, ours in crops:
            if len(sure := (found := judge(picture))[found[:, 0] > 0.75]):
                _, x, _, width, _ = sure[np.argmax(sure[:, 3] * sure[:, 4])]
                face, room = np.clip([x - width / 2, x + width / 2], 0, 1), ours[2] - ours[0]
                spans = (ours[::2], (0.5 - room / 2, 0.5 + room / 2))
                outcomes.append([*(left <= face[0] and face[1] <= right for left, right in spans), np.ptp(face) > room])
        whole, centred, wide = np.array(outcomes).T
        yield [title, share(whole), share(centred), str(wide.sum()), share(whole[~wide])]
