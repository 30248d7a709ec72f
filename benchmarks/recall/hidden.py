"""Two-hour films of weak shots, with ten strong ones hidden among them. The screen has learnt from none of it."""

import csv
import json
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import av
import cv2
import numpy as np

from benchmarks.masters import CORPUS, cache_path
from heroframe.arrays import Array, Picture
from heroframe.fusion.faults import FEATURES, faults, sensitive
from heroframe.learning.examples import load_examples
from heroframe.learning.labels import Label
from heroframe.local import load_models
from heroframe.media.probe import probe
from heroframe.media.source import FileSource
from heroframe.models import features_used
from heroframe.parallel import in_parallel
from heroframe.times import span
from heroframe.v1.result_pb2 import TimeRange
from heroframe.v1.stages_pb2 import Look

# A file of the corpus, and for a film, a time.
Moment = tuple[str, tuple[float, ...]]
KINDS = ("live action", "animation")
KEYFRAMES = {"every 2 s": "keyint=24:min-keyint=24", "only at cuts": "keyint=infinite:min-keyint=1"}
# One more shot is hidden, which need not be strong: it is there for a prompt to find.
PROMPTS = {"live action": "a windmill", "animation": "a sunset over the sea"}
_NAMED = {"live action": ("stills/oasis/images/Windmill_1.jpg", ()), "animation": ("films/cosmos-excerpt.mp4", (30.0,))}
_RATE, _SECONDS, _SHOTS, _HIDDEN = 12, 7200, 1800, 10
# Each shot is a slow pan across a picture that is this much wider than the frame.
_SIZE, _PAN = (512, 288), 16
# Every weak shot scores at least this much less than the weakest hidden one.
_MARGIN = 0.08
_DISTINCT = 0.7


@dataclass(frozen=True)
class HiddenFilm:
    path: Path
    strong: list[TimeRange]
    named: TimeRange
    # The full scorer's lowest and highest for the hidden pictures, and its highest for a weak one.
    scores: list[float]


@dataclass(frozen=True)
class _Scored:
    picture: Picture
    score: float
    embedding: Array
    sound: bool


def hidden_film(kind: str, keyframes: str) -> HiddenFilm:
    """Both films of a kind are made at once, and kept."""
    folder = cache_path(f"hidden-{kind}".replace(" ", "-"))
    if not folder.exists():
        print(f"making {folder}", file=sys.stderr)
        shutil.rmtree(partial := folder.with_suffix(".partial"), ignore_errors=True)
        partial.mkdir()
        _make(kind, partial)
        partial.rename(folder)
    facts = json.loads((folder / "facts.json").read_text())
    *strong, named = (span(*times) for times in facts["shots"])
    return HiddenFilm(folder / _file_name(kind, keyframes), strong, named, facts["scores"])


def _file_name(kind: str, keyframes: str) -> str:
    return f"{kind} {keyframes}.mp4".replace(" ", "-")


def _make(kind: str, folder: Path) -> None:
    random, originals = np.random.default_rng(0), pictures_of(_sources(kind))
    whole, strong = _score([_framed(picture, 1, (0.5, 0.3)) for picture in originals]), list[_Scored]()
    for one in sorted(whole, key=lambda one: -one.score):
        if one.sound and len(strong) < _HIDDEN and all(one.embedding @ s.embedding < _DISTINCT for s in strong):
            strong.append(one)
    chosen = random.integers(len(originals), size=_SHOTS - len(whole) // 2)
    parts = _score([_framed(originals[n][:, ::-1], random.uniform(0.5, 0.9), random.random(2)) for n in chosen])
    weak = [one for one in (*whole, *parts) if one.score < strong[-1].score - _MARGIN]
    pictures = [weak[n % len(weak)].picture for n in random.permutation(max(len(weak), _SHOTS))[:_SHOTS]]
    # Shots last from 2 to 6 s, and the hidden ones from 2 to 3 s. They lie in the default window, the first 80%.
    lengths, places = random.integers(2 * _RATE, 6 * _RATE + 1, _SHOTS), random.permutation(int(0.75 * _SHOTS))
    named = _framed(pictures_of([_NAMED[kind]])[0], 1, (0.5, 0.5))
    for place, picture in zip(places, [*(one.picture for one in strong), named], strict=False):
        pictures[place], lengths[place] = picture, random.integers(2 * _RATE, 3 * _RATE + 1)
    lengths[-1] += max(_SECONDS * _RATE - lengths.sum(), 0)
    list(in_parallel(lambda name: _write(folder / _file_name(kind, name), pictures, lengths, name), KEYFRAMES))
    ends = np.cumsum(lengths) / _RATE
    facts = {
        "shots": [(ends[place] - lengths[place] / _RATE, ends[place]) for place in places[: _HIDDEN + 1]],
        "scores": [strong[-1].score, strong[0].score, max(one.score for one in weak)],
    }
    (folder / "facts.json").write_text(json.dumps(facts))


def _sources(kind: str) -> list[Moment]:
    if kind == "animation":
        return frames_of("agent-327.mp4", 0.5)
    return [still for still in (*stills_of("tvsum"), *stills_of("oasis")) if still != _NAMED[kind]]


def frames_of(film: str, step: float) -> list[Moment]:
    seconds = probe(FileSource(CORPUS / "films" / film)).movie.duration_seconds
    return [(f"films/{film}", (time,)) for time in np.arange(step / 2, seconds, step).tolist()]


def stills_of(folder: str) -> list[Moment]:
    rows = csv.DictReader((CORPUS / "stills" / folder / "labels.csv").read_text().splitlines())
    return [(f"stills/{folder}/{row['file']}", ()) for row in rows]


def pictures_of(sources: list[Moment]) -> list[Picture]:
    labels = [Label(CORPUS / name, n, "", f"{name}{times}", name, times) for n, (name, times) in enumerate(sources)]
    return [example.picture for example in load_examples(labels)]


def _framed(picture: Picture, share: float, place: Array | tuple[float, float]) -> Picture:
    size, wanted = np.array(picture.shape[1::-1]), np.add(_SIZE, (_PAN, 0))
    part = (wanted * min(size / wanted) * share).astype(int)
    left, top = ((size - part) * place).astype(int)
    return cv2.resize(picture[top : top + part[1], left : left + part[0]], wanted, interpolation=cv2.INTER_CUBIC)


def _score(pictures: list[Picture]) -> list[_Scored]:
    models = load_models("cpu")
    names = sorted({*features_used(models.bundle), *FEATURES, "sensitive"})
    tuning = models.bundle.tuning

    def one(picture: Picture) -> _Scored:
        (features,) = models.describe([np.ascontiguousarray(picture[:, _PAN // 2 : -_PAN // 2])], names)
        (opinions,) = models.score([features], Look())
        flags = faults(features, Look(highlight=1, sharpness=1), opinions["usable"], tuning, fading=False)
        flags += sensitive(features, tuning)
        return _Scored(picture, models.fuse([opinions])[0], features["dino"], not flags)

    return list(in_parallel(one, pictures))


def _write(path: Path, pictures: list[Picture], lengths: Array, keyframes: str) -> None:
    options = {"preset": "superfast", "crf": "21", "threads": "1", "x264-params": f"{KEYFRAMES[keyframes]}:scenecut=0"}
    with av.open(path, "w") as file:
        stream = file.add_stream("libx264", _RATE, options, width=_SIZE[0], height=_SIZE[1], pix_fmt="yuv420p")
        for number, (frame, first) in enumerate(_frames(pictures, lengths)):
            frame.pts = number
            if first and keyframes == "only at cuts":
                frame.pict_type = av.video.frame.PictureType.I
            file.mux(stream.encode(frame))
        file.mux(stream.encode())


def _frames(pictures: list[Picture], lengths: Array) -> Iterator[tuple[av.VideoFrame, bool]]:
    for picture, length in zip(pictures, lengths, strict=True):
        for step in range(length):
            left = step * _PAN // length
            planes = cv2.cvtColor(picture[:, left : left + _SIZE[0]], cv2.COLOR_RGB2YUV_I420)
            yield av.VideoFrame.from_ndarray(planes, "yuv420p"), step == 0
