"""Survey: sample one chunk, and put every sample through the screen."""

import cv2
import numpy as np

from heroframe.arrays import FeatureSet, Picture, pack
from heroframe.artwork.encoding import encode
from heroframe.artwork.trickplay.layout import Layout
from heroframe.features import colour, lettering, screen, sharpness, strokes, tone
from heroframe.features.screen import Screening
from heroframe.fusion import steering
from heroframe.media import bars, padding, shots
from heroframe.media.frame import Frame
from heroframe.media.reader import open_reader
from heroframe.media.source import Source
from heroframe.models import Models
from heroframe.stages.boundaries import Follower
from heroframe.stages.sampling import Sampler
from heroframe.stages.tiles import tile_of
from heroframe.systems.interest import interest
from heroframe.v1.result_pb2 import TASK_SHOTS
from heroframe.v1.stages_pb2 import Bars, Plan, Sample, Survey, Tile

# Samples are screened this many at a time, so a chunk never holds many more pictures.
_BATCH = 32
_KEPT_QUALITY = 97
# Bars are measured at full size, which is costly. While the edges look the same, it is done only this often.
_BARS_EVERY = 6
# Blurred padding is sought this often, and in every sample while it lasts.
_PADDING_EVERY = 3
_STORED = ("tone", "sharpness", "outline", "lettering", "embedding", "person", "face_height", "closeness", "strokes")


def survey(source: Source, plan: Plan, index: int, models: Models, threads: int = 1) -> Survey:
    chunk, tiles = plan.chunks[index], dict[int, Tile]()
    layout = Layout.of(plan.track.movie, plan.artwork) if plan.artwork.trickplay else None

    follower = Follower(plan, chunk.range) if plan.task == TASK_SHOTS else None

    def on_frame(frame: Frame) -> None:
        if follower:
            follower.add(frame)
        if layout and (place := layout.served_by(frame.time_seconds)) is not None and place not in tiles:
            tiles[place] = Tile(index=place, jpeg=tile_of(frame, layout))

    screener = _Screener(plan, models, chunk.kept_pictures)
    with open_reader(source, plan.track, threads, nvdec=plan.nvdec) as reader:
        sampler = Sampler(reader, plan.budget, chunk.range, screener.add, on_frame)
        (sampler.watch_every_frame if follower else sampler.run)()
        signs = follower.finish(reader, models.bundle) if follower else None
    screener.finish()
    return Survey(
        samples=sampler.samples,
        damaged=reader.damaged,
        cuts=sampler.cuts,
        watched=sampler.watched,
        tiles=tiles.values(),
        signs=signs,
    )


class _Held:
    """A sample whose picture is still at hand."""

    def __init__(self, sample: Sample, whole: Picture, shapes: list[Bars]) -> None:
        self.sample, self.whole = sample, whole
        self.picture = bars.crop(whole, bars.bars_of(whole, shapes))
        self.small, self.grey = screen.shrink(self.picture), cv2.cvtColor(self.picture, cv2.COLOR_RGB2GRAY)
        self.features: FeatureSet = {
            "tone": tone.measure(self.grey),
            "sharpness": sharpness.measure(self.grey),
            "colour": colour.measure(self.small),
            "outline": shots.outline(self.small),
        }

    def store(self) -> None:
        self.sample.features.CopyFrom(pack({name: self.features[name] for name in _STORED if name in self.features}))


class _Screener:
    """Fills in each sample that it is given."""

    def __init__(self, plan: Plan, models: Models, kept: int) -> None:
        self._plan, self._models, self._kept = plan, models, kept
        self._waiting: list[tuple[Sample, Picture]] = []
        self._samples: list[Sample] = []
        self._edges: list[int] = []
        self._best: list[_Held] = []

    def add(self, sample: Sample, frame: Frame) -> None:
        ticker = self._plan.ticker
        picture = bars.blanked(frame.picture(), ticker)
        edges = bars.dark_edges(picture)
        unchanged = edges == self._edges and len(self._samples) % _BARS_EVERY
        if unchanged:
            sample.bars.CopyFrom(self._samples[-1].bars)
        else:
            rows, columns = frame.lines()
            sample.bars.CopyFrom(bars.measure(bars.blanked(rows, ticker), bars.blanked(columns.T, ticker).T))
        if len(self._samples) % _PADDING_EVERY == 0 or self._samples[-1].padding.ByteSize():
            sample.padding.CopyFrom(padding.measure(picture))
        self._samples.append(sample)
        self._edges = edges
        self._waiting.append((sample, picture))
        if len(self._waiting) == _BATCH:
            self._screen()

    def finish(self) -> None:
        """The best samples also show whether there is a watermark, and spare extract their decoding."""
        if self._waiting:
            self._screen()
        for held in self._best:
            held.features["strokes"] = strokes.measure(held.grey)
            held.store()
            if not held.sample.keyframe and self._plan.task != TASK_SHOTS:
                held.sample.jpeg = encode(held.whole, "jpeg", _KEPT_QUALITY, tagged=False)

    def _screen(self) -> None:
        shapes, bundle = bars.shapes_of(self._samples, self._plan.ticker), self._models.bundle
        batch, self._waiting = [_Held(sample, picture, shapes) for sample, picture in self._waiting], []
        for held, said in zip(batch, self._models.describe([held.small for held in batch], ["screen"]), strict=True):
            parts = Screening.of(said["screen"])
            held.features |= said | {
                "lettering": lettering.measure(held.grey, bundle),
                "embedding": parts.embedding,
                "person": parts.person,
                "face_height": np.array([parts.face_height]),
            }
        for held, chance in zip(batch, interest(bundle, [held.features for held in batch]), strict=True):
            held.sample.interest = chance
        if self._plan.HasField("sentences"):
            self._search(_best_first(batch))
        for held in batch:
            held.store()
        self._best = _one_a_shot_first(_best_first([*self._best, *batch]))[: self._kept]

    def _search(self, best_first: list[_Held]) -> None:
        """Only the large network can tell what a prompt asks for. It sees the best sample of each distinct picture."""
        seen = _distinct(best_first, self._models.bundle.tuning.prompt.searched_change)
        described = self._models.describe([held.picture for held in seen], ["siglip"])
        for held in best_first:
            nearest = np.argmin([shots.change(held.features["outline"], other.features["outline"]) for other in seen])
            held.features["closeness"] = steering.closeness(described[nearest]["siglip"], self._plan)


def _best_first(held: list[_Held]) -> list[_Held]:
    return sorted(held, key=lambda one: -one.sample.interest)


def _distinct(held: list[_Held], least_change: float) -> list[_Held]:
    return [held[index] for index in shots.distinct([one.features["outline"] for one in held], least_change)]


def _one_a_shot_first(best_first: list[_Held]) -> list[_Held]:
    """Without blank pictures or repeats."""
    pictures = [held for held in best_first if not tone.Tone(*held.features["tone"]).blank]
    firsts = _distinct(pictures, shots.SAME_SHOT_CHANGE)
    return _distinct(list(dict.fromkeys([*firsts, *pictures])), shots.SAME_PICTURE_CHANGE)
