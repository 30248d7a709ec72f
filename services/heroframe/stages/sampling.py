"""Part of survey: which frames of a chunk are sampled. Keyframes are cheap, and the frames between them are not."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from itertools import pairwise

from heroframe.media import shots
from heroframe.media.frame import Frame
from heroframe.media.reader import EPSILON, Reader
from heroframe.times import span
from heroframe.v1.result_pb2 import TimeRange
from heroframe.v1.stages_pb2 import Budget, Sample

# Frames this near a sample show whether it lies in a fade.
_CONTEXT_SECONDS = 0.45
# A new shot is sampled this soon, in case it ends before the next sample is due.
_AFTER_CUT_SECONDS = 0.25
# Below this frame rate, the frames that coarse decoding leaves out could hold a whole shot.
_COARSE_RATE = 10


class Sampler:
    """Takes every keyframe that the budget's spacing has room for, and decodes between those too far apart."""

    def __init__(
        self,
        reader: Reader,
        budget: Budget,
        chunk: TimeRange,
        on_sample: Callable[[Sample, Frame], None],
        on_frame: Callable[[Frame], None],
    ) -> None:
        self.samples: list[Sample] = []
        self.cuts: list[TimeRange] = []
        self.watched: list[TimeRange] = []
        self._reader, self._budget = reader, budget
        self._start, self._end = chunk.start_seconds, chunk.end_seconds
        self._on_sample, self._on_frame = on_sample, on_frame
        self._due = self._start
        self._coarse = reader.track.movie.frame_rate >= _COARSE_RATE

    def run(self) -> None:
        keyframes = self._reader.track.keyframes
        first, after = bisect_right(keyframes, self._start + EPSILON), bisect_left(keyframes, self._end - EPSILON)
        for start, end in pairwise([self._start, *keyframes[first:after], self._end]):
            if end - start > self._budget.gap_seconds:
                self._fill(start, end)
            elif start > self._last + EPSILON and end > self._last + self._budget.spacing_seconds + EPSILON:
                self._take_keyframe(start, end)
        if not self.samples and not self._reader.damaged:
            self.watch_every_frame()

    def watch_every_frame(self) -> None:
        self._watch(self._start, self._end, math.inf, coarse=False)

    @property
    def _last(self) -> float:
        return self.samples[-1].time_seconds if self.samples else -math.inf

    def _take_keyframe(self, start: float, end: float) -> None:
        """It may come late: a chunk need not start on one, and some containers' keyframes are only guessed at."""
        frame = self._reader.keyframe(start)
        time = min(frame.time_seconds, self._end) if frame else end
        if self.samples and time - self._last > self._budget.gap_seconds:
            self._fill(self._last, time)
        elif not self.samples and time - start > self._reader.frame_seconds:
            self._fill(start, time)
        if frame and max(self._last, self._start - EPSILON) < time < self._end - EPSILON:
            self._take(frame)

    def _fill(self, start: float, end: float) -> None:
        """Decoding stops as soon as the keyframe at `end` is near enough."""
        self._watch(start, end, end - self._budget.gap_seconds, coarse=self._coarse)

    def _watch(self, start: float, end: float, enough: float, *, coarse: bool) -> None:
        """It looks a little past the end, since nothing else can see a cut that lies there."""
        first, step = len(self.samples), self._reader.frame_seconds
        context: list[shots.Glimpse] = []
        watched = span(start, end)
        self._due = start if start > self._last + step else self._due

        def glimpses() -> Iterator[shots.Glimpse]:
            for frame in self._reader.frames(start, end + 2.5 * step, coarse=coarse):
                glimpse, time = shots.Glimpse.of(frame), frame.time_seconds
                self._on_frame(frame)
                # The last sample is taken in any case, and need not have another just before it.
                due = (
                    enough
                    if self._due + self._budget.spacing_seconds / 2 > enough > self._last > start - EPSILON
                    else self._due
                )
                early = frame.raw.key_frame and time > self._due - 0.75 * self._budget.spacing_seconds
                if self._last < time < end - EPSILON and (early or time > min(due, enough) - EPSILON):
                    self._take(frame)
                if min(self._due - time, enough - time, time - self._last) < _CONTEXT_SECONDS:
                    context.append(glimpse)
                yield glimpse
                if time > enough - EPSILON:
                    watched.end_seconds = time
                    return

        cuts = []
        for cut in shots.cuts(glimpses(), step):
            if cut.end_seconds < end + EPSILON:
                cuts.append(cut)
            if cut.end_seconds > self._last:
                self._due = min(self._due, cut.end_seconds + max(_AFTER_CUT_SECONDS, self._budget.spacing_seconds / 4))
        self.cuts += cuts
        self.watched.append(watched)
        for sample in self.samples[first:]:
            near = [g for g in context if abs(g.time_seconds - sample.time_seconds) < _CONTEXT_SECONDS]
            sample.fading = shots.is_fading(shots.same_shot(near, cuts, sample.time_seconds), sample.time_seconds)

    def _take(self, frame: Frame) -> None:
        self._due = frame.time_seconds + self._budget.spacing_seconds
        self.samples.append(Sample(time_seconds=frame.time_seconds, keyframe=frame.raw.key_frame))
        self._on_frame(frame)
        self._on_sample(self.samples[-1], frame)
