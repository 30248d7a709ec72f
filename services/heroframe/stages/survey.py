"""Survey: sample one chunk, measure every sample cheaply, and glance at the most promising."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import cv2
import numpy as np

from heroframe.arrays import Array, FeatureSet, Picture, pack
from heroframe.artwork.trickplay.layout import Layout
from heroframe.features import lettering, sharpness, tone
from heroframe.media import bars, shots
from heroframe.media.frame import Frame
from heroframe.media.reader import EPSILON, Reader, open_reader
from heroframe.media.source import Source
from heroframe.models import Models
from heroframe.runtime.bundle import Bundle
from heroframe.stages.tiles import tile_of
from heroframe.systems import FORMULAS
from heroframe.systems.look import GLANCE_FEATURES
from heroframe.v1.result_pb2 import TASK_SHOTS, TimeRange
from heroframe.v1.stages_pb2 import Budget, Look, Plan, Sample, Survey, Tile

# Frames this near a sample show whether it lies in a fade.
_CONTEXT_SECONDS = 0.45
# Samples that differ by less are the same picture, and by more than the second, unrelated.
_SAME, _UNRELATED = 0.12, 0.7
# Writing on more of a picture than this is a page of credits.
_CREDITS_SHARE = 0.08
# However few the samples, the dullest fifth is not worth the network's time.
_MOST_GLANCED = 0.8


def survey(source: Source, plan: Plan, index: int, models: Models, threads: int = 1) -> Survey:
    chunk = plan.chunks[index]
    with open_reader(source, plan.track, threads, nvdec=plan.nvdec) as reader:
        layout = Layout.of(plan.track.movie, plan.artwork) if plan.artwork.trickplay else None
        sampler = _Sampler(reader, plan.budget, chunk.range, layout)
        if plan.task == TASK_SHOTS:
            sampler.watch_every_frame()
        else:
            sampler.run()
    shapes = bars.agree([sample.bars for sample in sampler.samples])
    pictures = [bars.crop(picture, bars.bars_of(picture, shapes)) for picture in sampler.pictures]
    measured = [_measure(picture, models.bundle) for picture in pictures]
    chosen = _most_promising(sampler.samples, measured, chunk.glances)
    # Only the large network can tell what a prompt asks for.
    names = [*GLANCE_FEATURES, *(["siglip"] if plan.HasField("sentences") else [])]
    for place, seen in zip(chosen, models.describe([pictures[i] for i in chosen], names), strict=True):
        measured[place] |= seen
    for sample, features in zip(sampler.samples, measured, strict=True):
        sample.features.CopyFrom(pack(features))
    return Survey(samples=sampler.samples, damaged=reader.damaged, cuts=sampler.cuts, tiles=sampler.tiles.values())


@dataclass
class _Sampler:
    """Takes keyframes where they are dense enough, and decodes between them where they are not."""

    reader: Reader
    budget: Budget
    whole: TimeRange
    layout: Layout | None
    tiles: dict[int, Tile] = field(default_factory=dict)
    samples: list[Sample] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    cuts: list[TimeRange] = field(default_factory=list)
    due: float = 0

    def run(self) -> None:
        self.due = self.whole.start_seconds
        for start, end, sparse in self._stretches():
            if sparse:
                self.due = start if self.budget.tail_seconds else self.due
                self._watch(start, end)
            # Keyframes seldom fall on the beat, so one that is a little early counts.
            elif start >= self.due - self.budget.spacing_seconds / 4:
                frame = self.reader.keyframe(start)
                last = self.samples[-1].time_seconds if self.samples else self.whole.start_seconds - EPSILON
                if frame and last < frame.time_seconds < self.whole.end_seconds - EPSILON:
                    self._take(frame, watched=False)
        if not self.samples and not self.reader.damaged:
            self._watch(self.whole.start_seconds, self.whole.end_seconds, coarse=False)

    def watch_every_frame(self) -> None:
        """It looks a little past the chunk's end, since no other chunk can see a cut that lies on the boundary."""
        self.due, end = self.whole.start_seconds, self.whole.end_seconds
        self._watch(self.due, end + 2.5 * self.reader.frame_seconds, coarse=False)
        self.cuts = [cut for cut in self.cuts if cut.end_seconds < end + EPSILON]

    def _stretches(self) -> Iterator[tuple[float, float, bool]]:
        """From keyframe to keyframe, with neighbouring long gaps joined, or where tails are left out, cut short."""
        start, end, keyframes = self.whole.start_seconds, self.whole.end_seconds, self.reader.track.keyframes
        inner = keyframes[bisect_right(keyframes, start + EPSILON) : bisect_left(keyframes, end - EPSILON)]
        long_since = None
        for earlier, later in pairwise([start, *inner, end]):
            if later - earlier > self.budget.gap_seconds and self.budget.tail_seconds:
                yield earlier, later - self.budget.tail_seconds, True
                continue
            if later - earlier > self.budget.gap_seconds:
                long_since = earlier if long_since is None else long_since
                continue
            if long_since is not None:
                yield long_since, earlier, True
                long_since = None
            yield earlier, later, False
        if long_since is not None:
            yield long_since, end, True

    def _watch(self, start: float, end: float, *, coarse: bool = True) -> None:
        first = len(self.samples)
        context: list[shots.Glimpse] = []

        def glimpses() -> Iterator[shots.Glimpse]:
            for frame in self.reader.frames(start, end, coarse=coarse):
                glimpse, time = shots.Glimpse.of(frame), frame.time_seconds
                self._offer_tile(frame)
                if self.due - EPSILON <= time < self.whole.end_seconds - EPSILON:
                    self._take(frame, watched=len(self.samples) > first)
                since = time - self.samples[-1].time_seconds if self.samples else np.inf
                if min(self.due - time, since) < _CONTEXT_SECONDS:
                    context.append(glimpse)
                yield glimpse

        cuts = list(shots.cuts(glimpses(), self.reader.frame_seconds))
        self.cuts += cuts
        for sample in self.samples[first:]:
            near = [g for g in context if abs(g.time_seconds - sample.time_seconds) < _CONTEXT_SECONDS]
            sample.fading = shots.is_fading(shots.same_shot(near, cuts, sample.time_seconds), sample.time_seconds)

    def _take(self, frame: Frame, *, watched: bool) -> None:
        time, spacing = frame.time_seconds, self.budget.spacing_seconds
        self.due = max(self.due + spacing, time + spacing / 2)
        self.pictures.append(frame.picture())
        self._offer_tile(frame)
        edges = bars.measure(*frame.lines())
        self.samples.append(Sample(time_seconds=time, bars=edges, watched=watched, keyframe=frame.raw.key_frame))

    def _offer_tile(self, frame: Frame) -> None:
        index = self.layout.served_by(frame.time_seconds) if self.layout else None
        if self.layout and index is not None and index not in self.tiles:
            self.tiles[index] = Tile(index=index, jpeg=tile_of(frame, self.layout))


def _measure(picture: Picture, bundle: Bundle) -> FeatureSet:
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    return {
        "tone": tone.measure(grey),
        "sharpness": sharpness.measure(grey),
        "outline": shots.outline(picture),
        "lettering": lettering.measure(grey, bundle),
    }


def _most_promising(samples: list[Sample], measured: list[FeatureSet], most: int) -> list[int]:
    """Up to `most` samples that are crisp, lit and unlike each other; at least one, if there is one."""
    if not samples:
        return []
    # A watermark is on most samples, and counts against none.
    watermark = np.quantile([features["lettering"] for features in measured], 0.35, axis=0) > 0.3
    merit = np.array([_merit(sample, features, watermark) for sample, features in zip(samples, measured, strict=True)])
    novelty = np.full(len(samples), _UNRELATED)
    chosen: list[int] = []
    while len(chosen) < min(most, math.ceil(_MOST_GLANCED * len(samples))):
        worth = merit * novelty * (novelty > _SAME)
        best = int(np.argmax(worth))
        if chosen and worth[best] <= 0:
            break
        chosen.append(best)
        novelty = np.minimum(novelty, [shots.change(measured[best]["outline"], m["outline"]) for m in measured])
    return sorted(chosen)


def _merit(sample: Sample, features: FeatureSet, watermark: Array) -> float:
    writing = features["lettering"] * ~watermark
    if tone.Tone(*features["tone"]).blank or (writing > 0.9).mean() > _CREDITS_SHARE:
        return 0
    crisp, lit = (FORMULAS[name].score(features[FORMULAS[name].feature], Look()) for name in ("sharpness", "exposure"))
    return (0.3 + crisp) * (0.2 + lit) * (0.1 if sample.fading or lettering.has_subtitle(writing) else 1)
