"""`heroframe pick` against ffmpeg's bare decode and against peers, with its recall."""

import shlex
import sys
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path

from benchmarks import masters
from benchmarks.peers import scenedetect
from benchmarks.recall import hidden
from benchmarks.recall.exhaustive import best_shots, recall
from benchmarks.timing import HEROFRAME, Command, Cost, bare_decode, measure, side_by_side
from heroframe.media.source import FileSource
from heroframe.results import from_json
from heroframe.times import contains
from heroframe.v1.result_pb2 import Result, TimeRange

SHORT = masters.CORPUS / "films/steel-opening.mp4"
_HEADER = ["Work", "Bare decode", "heroframe", "Times faster", "Recall", "Peak memory", "Movies an hour"]
_ARTWORK = ("--preset", "storefront", "--trickplay", "vtt,hls,dash,bif")


class Picking:
    def __init__(self, output: Path, device: str) -> None:
        self._output, self._device = output, device
        self._bare = cache(lambda movie: measure(*bare_decode(movie)))
        measure(*self._pick(SHORT))  # Fills the model cache.

    def _pick(self, movie: Path, *options: str) -> Command:
        return HEROFRAME, "pick", movie, "-o", self._output, "--device", self._device, *options

    def master(self) -> Iterator[list[str]]:
        master = masters.master()
        yield _HEADER
        for effort, prompt, repeats in (
            ("balanced", None, 3),
            ("fast", None, 3),
            ("thorough", None, 1),
            ("balanced", "a bird", 1),
        ):
            options = (*("--effort", effort) * (effort != "balanced"), *("--prompt", prompt or "") * bool(prompt))
            title = f"Master, `{shlex.join(options)}`" if options else "Master"
            cost = measure(*self._pick(master, *options), repeats=repeats)
            yield self._row(title, master, self._bare(master).seconds, cost, best_shots(master, prompt))
        # Its packets are the master's, over and over, so its decode and its best shots are too.
        feature, bare = masters.feature(), masters.FEATURE_LOOPS * self._bare(master).seconds
        for title, options in (("Two hours", ()), ("Two hours, `--effort fast`", ("--effort", "fast"))):
            cost = measure(*self._pick(feature, *options))
            yield self._row(title, feature, bare, cost, best_shots(master), masters.FEATURE_LOOPS)
        bare_short, ours = side_by_side(bare_decode(SHORT), self._pick(SHORT), repeats=5)
        yield self._row("Short film", SHORT, bare_short.seconds, ours, best_shots(SHORT))

    def formats(self) -> Iterator[list[str]]:
        yield _HEADER
        yield self._format_row("10 s GOPs", masters.long_groups(), 3)
        # Both hold the start of the master, packet for packet.
        best, movies = best_shots(masters.master(), end=masters.HLS_SECONDS), (masters.hls(), masters.hls_as_mp4())
        costs = side_by_side(*map(self._pick, movies), repeats=3)
        for title, movie, cost in zip(("HLS", "The same in MP4"), movies, costs, strict=True):
            yield self._row(title, movie, self._bare(movie).seconds, cost, best)

    def mezzanines(self) -> Iterator[list[str]]:
        yield _HEADER
        yield self._format_row("4K HEVC", masters.hevc_4k(), 1)
        yield self._format_row("ProRes", masters.prores(), 3)

    def hidden(self) -> Iterator[list[str]]:
        yield ["Two hours of", "Keyframes", "Hidden shots found", "Time", "Rank of a prompt's shot", "Time with it"]
        for kind, keyframes in product(hidden.KINDS, hidden.KEYFRAMES):
            film = hidden.hidden_film(kind, keyframes)
            plain, found = measure(*self._pick(film.path)), recall(self._result(film.path), film.strong)
            prompted = measure(*self._pick(film.path, "--prompt", hidden.PROMPTS[kind]))
            ranks = (str(f.rank) for f in self._result(film.path).frames if contains(film.named, f.time_seconds + 1e-3))
            yield [
                kind.capitalize(),
                keyframes.capitalize(),
                "{} of {}".format(*found),
                f"{plain.seconds:.1f} s",
                next(ranks, "Not picked"),
                f"{prompted.seconds:.1f} s",
            ]

    def films(self) -> Iterator[list[str]]:
        yield _HEADER
        for movie in sorted((masters.CORPUS / "films").iterdir()):
            yield self._format_row(f"`{movie.name}`", movie, 1)

    def _format_row(self, title: str, movie: Path, repeats: int) -> list[str]:
        cost = measure(*self._pick(movie), repeats=repeats)
        return self._row(title, movie, self._bare(movie).seconds, cost, best_shots(movie))

    def _result(self, movie: Path) -> Result:
        """Of the last run on it."""
        results = (from_json(path.read_bytes()) for path in self._output.glob("*/result.json"))
        return next(result for result in results if result.movie.name == FileSource(movie).name)

    def _row(
        self, title: str, movie: Path, bare: float, ours: Cost, best: list[TimeRange], loops: int = 1
    ) -> list[str]:
        result = self._result(movie)
        return [
            title,
            f"{bare:.1f} s",
            f"{ours.seconds:.1f} s",
            f"{bare / ours.seconds:.2f}",
            "{} of {}".format(*recall(result, best, result.movie.duration_seconds / loops)),
            f"{ours.peak_megabytes:.0f} MB",
            f"{3600 / ours.seconds:,.0f}",
        ]

    def peers(self) -> Iterator[list[str]]:
        master, scenes = masters.master(), scenedetect()
        yield ["On the master", "Time", "Times the bare decode", "Peak memory"]
        thumbnails = ("-vf", "thumbnail=100", "-fps_mode", "vfr", "-y", self._output / "%03d.jpg")
        for title, command in (
            ("heroframe", self._pick(master)),
            (
                "ffmpeg's `thumbnail` filter, one frame in 100",
                ("ffmpeg", "-v", "error", "-i", master, "-an", *thumbnails),
            ),
            (
                "PySceneDetect, one image a scene",
                (scenes, "-q", "-i", master, "-o", self._output, "detect-adaptive", "save-images", "-n", "1"),
            ),
        ):
            cost = measure(*command)
            yield [
                title,
                f"{cost.seconds:.1f} s",
                f"{cost.seconds / self._bare(master).seconds:.2f}",
                f"{cost.peak_megabytes:.0f} MB",
            ]

    def extras(self) -> Iterator[list[str]]:
        master, python = masters.master(), (sys.executable, "-c", "")
        yield ["Work", "Against", "Times", "Ratio"]
        for title, against, base, command, repeats in (
            (
                "Storefront crops and four trickplay formats",
                "Picks alone",
                self._pick(master),
                self._pick(master, *_ARTWORK),
                3,
            ),
            ("`--preview 6s`", "Picks alone", self._pick(master), self._pick(master, "--preview", "6s"), 1),
            (
                "4K tagged as HLG",
                "The same as SDR",
                self._pick(masters.hevc_4k()),
                self._pick(masters.hevc_4k_hdr()),
                3,
            ),
            ("`heroframe --help`", "A bare `python`", python, (HEROFRAME, "--help"), 21),
        ):
            less, more = (cost.seconds for cost in side_by_side(base, command, repeats=repeats))
            yield [title, against, f"{more:.3g} s, {less:.3g} s", f"{more / less:.2f}"]
