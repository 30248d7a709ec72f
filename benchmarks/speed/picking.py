"""`heroframe pick` against ffmpeg's bare decode and against peers."""

import shlex
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from benchmarks import masters
from benchmarks.timing import HEROFRAME, Command, Cost, bare_decode, measure, side_by_side
from heroframe.media.probe import probe
from heroframe.media.source import FileSource

SHORT = masters.CORPUS / "films/steel-opening.mp4"
_HEADER = ["Work", "Bare decode", "heroframe", "Times faster", "Peak memory", "Frames a second", "Movies an hour"]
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
        for options, repeats in (
            ((), 3),
            (("--effort", "fast"), 3),
            (("--effort", "thorough"), 1),
            (("--prompt", "a bird"), 1),
        ):
            title = f"Master, `{shlex.join(options)}`" if options else "Master"
            yield _row(
                title, master, self._bare(master).seconds, measure(*self._pick(master, *options), repeats=repeats)
            )
        # Its packets are the master's, over and over, so its decode is too.
        feature, bare = masters.feature(), masters.FEATURE_LOOPS * self._bare(master).seconds
        yield _row("Two hours", feature, bare, measure(*self._pick(feature)))
        bare_short, ours = side_by_side(bare_decode(SHORT), self._pick(SHORT), repeats=5)
        yield _row("Short film", SHORT, bare_short.seconds, ours)

    def formats(self) -> Iterator[list[str]]:
        yield _HEADER
        for title, movie, repeats in (
            ("4K HEVC", masters.hevc_4k(), 1),
            ("ProRes", masters.prores(), 3),
            ("10 s GOPs", masters.long_groups(), 3),
            ("HLS", masters.hls(), 3),
        ):
            yield _row(title, movie, self._bare(movie).seconds, measure(*self._pick(movie), repeats=repeats))

    def peers(self) -> Iterator[list[str]]:
        master, scenes = masters.master(), _scenedetect()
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


def _row(title: str, movie: Path, bare: float, ours: Cost) -> list[str]:
    facts, seconds = probe(FileSource(movie)).movie, ours.seconds
    rates = facts.duration_seconds * facts.frame_rate / seconds, 3600 / seconds
    return [
        title,
        f"{bare:.1f} s",
        f"{seconds:.1f} s",
        f"{bare / seconds:.2f}",
        f"{ours.peak_megabytes:.0f} MB",
        *(f"{rate:,.0f}" for rate in rates),
    ]


def _scenedetect() -> Path:
    """In an environment of its own, since it brings another OpenCV."""
    folder, uv = user_cache_path("heroframe-bench") / "scenedetect", HEROFRAME.with_name("uv")
    if not (folder / "bin/scenedetect").exists():
        subprocess.run([uv, "venv", "--quiet", "--clear", "--python", sys.executable, folder], check=True)
        subprocess.run(
            [uv, "pip", "install", "--quiet", "--compile-bytecode", "-p", folder, "scenedetect-headless"], check=True
        )
    return folder / "bin/scenedetect"
