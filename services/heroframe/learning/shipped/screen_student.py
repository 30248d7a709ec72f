"""Distils a bundle's fused score into the screen. The teacher needs no labels."""

from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
import torch
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge
from torch import nn
from tqdm import tqdm

from heroframe.arrays import Array, Picture
from heroframe.features import face_detector, screen
from heroframe.features.face_detector import DetectedFace
from heroframe.learning import degradations
from heroframe.learning.cache import CachedNetworks, remembered
from heroframe.learning.shipped.screen_network import START, ScreenNetwork
from heroframe.learning.shipped.screen_pictures import ScreenPictures
from heroframe.models import LocalModels, features_used
from heroframe.parallel import in_parallel
from heroframe.runtime.backbones import Backbones, ConvNet
from heroframe.runtime.bundle import Bundle, Manifest
from heroframe.runtime.checkpoints import GRAPH_VERSION
from heroframe.runtime.device import CPU
from heroframe.runtime.graph import Graph
from heroframe.systems import side_by_side
from heroframe.systems.interest import ESTIMATED, INTEREST, INTEREST_FEATURES, SCREEN_PROBES, interest_weights
from heroframe.v1.stages_pb2 import Look

_EPOCHS, _BATCH = 10, 32
_WATERMARKED_SHARE = 0.12
# Also learning each system's opinion, and the large networks' embeddings, keeps it from learning the pictures by heart.
_OPINIONS_WEIGHT, _EMBEDDINGS_WEIGHT = 0.1, 0.3
_EMBEDDINGS = 2 * 768
_CREDIT = (
    f"The screen: {START.repository} (Apache-2.0), taught by the fused score of those pictures, FairFace (CC BY), "
    "Intel's sample videos (CC BY) and Nosferatu (public domain)"
)


@dataclass(frozen=True)
class _Lesson:
    small: Picture
    faces: list[DetectedFace]
    # The tone, colour and sharpness, which count for the interest beside the network.
    measures: Array
    # The fused score, each system's, and the embeddings.
    taught: Array


def with_screen(teacher: Bundle, corpus: Path) -> Bundle:
    networks, pictures = CachedNetworks(Backbones(CPU)), ScreenPictures(corpus)
    models = LocalModels(teacher, CPU, networks)
    made = in_parallel(lambda number: _lesson(pictures[number], number, models, networks), range(len(pictures)))
    lessons = list(tqdm(made, "teacher", len(pictures), leave=False, disable=None))
    network, line = _fit(lessons)
    bundle = teacher.with_probes(_export(network.eval(), line, lessons))
    probes = bundle.manifest.probes | {"interest": INTEREST}
    credits = list(dict.fromkeys([*bundle.manifest.training_data, _CREDIT]))
    return Bundle(
        Manifest(bundle.manifest.name, bundle.manifest.systems, probes, bundle.manifest.fuser, credits), bundle.files
    )


def _lesson(picture: Picture, seed: int, models: LocalModels, networks: CachedNetworks) -> _Lesson:
    def ask() -> Array:
        (features,) = models.describe([picture], features_used(models.bundle))
        (opinions,) = models.score([features], Look())
        said = [*models.fuse([opinions]), *opinions.values()]
        return np.concatenate([said, side_by_side(features, ESTIMATED)], dtype=np.float32)

    taught, random = (
        remembered(f"teacher {GRAPH_VERSION} {_scorer(models.bundle)}", picture, ask),
        np.random.default_rng(seed),
    )
    # Only the student sees it, since a movie's watermark counts against none of its frames.
    if random.random() < _WATERMARKED_SHARE:
        picture = (degradations.watermark if seed % 2 else degradations.caption)(picture, picture, random)[0]
    small, measures = screen.shrink(picture), INTEREST_FEATURES[1:]
    measured = side_by_side(models.describe([picture], measures)[0], measures)
    return _Lesson(small, face_detector.detect(small, networks), measured, taught)


def _scorer(bundle: Bundle) -> str:
    """The bundle's version without its screen."""
    probes = {name: head for name, head in bundle.manifest.probes.items() if name not in SCREEN_PROBES}
    return Bundle(replace(bundle.manifest, probes=probes, training_data=[]), bundle.files).version


def _inputs(lessons: list[_Lesson], pictures: list[Picture]) -> tuple[torch.Tensor, torch.Tensor]:
    pixels = torch.tensor(np.array(pictures)).permute(0, 3, 1, 2) / 127.5 - 1
    return pixels, torch.tensor(np.array([screen.face_values(lesson.faces) for lesson in lessons]))


def _shaken(picture: Picture, random: np.random.Generator) -> Picture:
    """Changed by too little to change its score."""
    size, zoom = np.array(picture.shape[1::-1]), random.uniform(1, 1.08)
    move = np.column_stack([zoom * np.eye(2), (1 - zoom) * size * random.random(2)])
    moved = (
        cv2.warpAffine(picture, move, picture.shape[1::-1], flags=cv2.INTER_CUBIC) if random.random() < 0.6 else picture
    )
    return moved[:, :: random.choice([1, -1])]  # type: ignore[return-value]


def _fit(lessons: list[_Lesson]) -> tuple[ScreenNetwork, tuple[Array, float]]:
    """The network, and the line through the measures that is added to its log-odds."""
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    taught, measures = (
        torch.tensor(np.array(rows)) for rows in zip(*((one.taught, one.measures) for one in lessons), strict=True)
    )
    scores, opinions, embeddings = taught[:, 0], taught[:, 1:-_EMBEDDINGS], taught[:, -_EMBEDDINGS:]
    opinions = (opinions - opinions.mean(0)) / opinions.std(0)
    embeddings = (embeddings - embeddings.mean(0)) / embeddings.std(0).mean()
    centre, spread = measures.mean(0), measures.std(0)
    network, line = ScreenNetwork(1 + opinions.shape[1], _EMBEDDINGS), nn.Parameter(torch.zeros(len(centre)))
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    shapes, steps = np.array([lesson.small.shape[0] for lesson in lessons]), _EPOCHS * len(lessons) // _BATCH
    optimiser = torch.optim.AdamW([*network.parameters(), line], weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1e-3, total_steps=steps, pct_start=0.15)
    # What matters is the order of the best frames.
    odds = 0.5 + scores.numpy().astype(float)
    for _ in tqdm(range(steps), "screen", leave=False, disable=None):
        alike = odds * (shapes == random.choice(shapes))
        rows = random.choice(len(lessons), _BATCH, p=alike / alike.sum())
        batch = [lessons[row] for row in rows]
        with torch.autocast("cpu", torch.bfloat16, enabled=bool(torch.ops.mkldnn._is_mkldnn_bf16_supported())):
            said, pooled, _ = network(*_inputs(batch, [_shaken(lesson.small, random) for lesson in batch]))
            guessed = network.embeddings(pooled)
        log_odds = said[:, 0] + (measures[rows] - centre) / spread @ line
        loss = nn.functional.binary_cross_entropy_with_logits(log_odds, scores[rows])
        loss += _OPINIONS_WEIGHT * (said[:, 1:] - opinions[rows]).square().mean()
        loss += _EMBEDDINGS_WEIGHT * (guessed - embeddings[rows]).square().mean()
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()
    weights = (line / spread).detach().numpy()
    return network, (weights, -float(weights @ centre.numpy()))


def _export(network: ScreenNetwork, line: tuple[Array, float], lessons: list[_Lesson]) -> dict[str, bytes]:
    some = lessons[::2]
    with torch.no_grad():
        outputs = [[part[0].numpy() for part in network(*_inputs([one], [one.small]))] for one in some]
    pooled = np.array([features for _, features, _ in outputs])
    people = np.array(
        [
            middle.reshape(screen.PERSON, -1) @ screen.around(one.faces[0], one.small)
            for one, (*_, middle) in zip(some, outputs, strict=True)
            if one.faces[0].confidence > 0.7
        ]
    )
    axes = (
        PCA(screen.CODE, random_state=0).fit((pooled - pooled.mean(0)) / (spread := pooled.std(0) + 1e-3)).components_
    )
    # Scaled so that a code is about one long, as the embeddings that it stands for are.
    to_code = axes.T / spread[:, None] / np.sqrt(len(spread))

    graph = Graph(compact=True)
    log_odds, features, middle = network.write(graph)
    code = graph.dense(features, to_code, -pooled.mean(0) @ to_code)
    places = graph.op("Div", graph.op("Sub", middle, people.mean(0)[:, None, None]), people.std(0)[:, None, None])
    whole = graph.model(graph.op("Concat", log_odds, code, graph.op("Flatten", places), axis=1), ["batch", "values"])
    exported = ConvNet(data := whole.SerializeToString(), CPU)
    misses = [
        exported(one.small, screen.face_values(one.faces))[0] - said[0]
        for one, (said, *_) in zip(some[::50], outputs[::50], strict=True)
    ]
    assert np.abs(misses).max() < 0.1, "the ONNX export of the screen does not match it"

    decoder = Ridge(1).fit((pooled - pooled.mean(0)) @ to_code, [one.taught[-_EMBEDDINGS:] for one in some])
    weights = interest_weights(1, np.zeros(screen.CODE), line[0])
    return {
        "screen": data,
        "interest": _linear(weights[:, None], np.array([line[1]])),
        "embeddings": _linear(decoder.coef_.T, decoder.intercept_),
    }


def _linear(weights: Array, bias: Array) -> bytes:
    graph = Graph(compact=True)
    output = graph.dense(graph.input("X", ["rows", len(weights)]), weights, bias)
    data: bytes = graph.model(output, ["rows", len(bias)]).SerializeToString()
    return data
