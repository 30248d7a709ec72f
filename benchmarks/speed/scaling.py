"""Every other command, at its usual size and at ten times that."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import masters
from benchmarks.timing import HEROFRAME, Command, measure
from heroframe.runtime.checkpoints import cache_folder

_LIVE = (masters.CORPUS / "stills/live").resolve()


def table(folder: Path) -> Iterator[list[str]]:
    yield ["Command", "Usual size", "Time", "Memory", "Ten times: time", "Memory"]
    for usual, sizes in zip(*(_commands(folder / str(times), times) for times in (1, 10)), strict=True):
        costs = [measure(HEROFRAME, *command, environment=_without_features(folder)) for _, command in (usual, sizes)]
        cells = (cell for cost in costs for cell in (f"{cost.seconds:.1f} s", f"{cost.peak_megabytes:.0f} MB"))
        yield [f"`{usual[1][0]}`", usual[0], *cells]


def _without_features(folder: Path) -> dict[str, str]:
    """A cache that has the networks, and no feature of any picture."""
    cache = folder / f"cache-{os.urandom(4).hex()}"
    cache.mkdir()
    for model in cache_folder().glob("*/model.onnx"):
        (cache / model.parent.name).symlink_to(model.parent)
    return os.environ | {"HEROFRAME_CACHE_DIR": str(cache)}


def _commands(folder: Path, times: int) -> Iterator[tuple[str, Command]]:
    folder.mkdir()
    output, (header, *rows) = ("-o", folder / "out"), (_LIVE / "labels.csv").read_text().splitlines()
    (folder / "labels.csv").write_text("\n".join([header, *(f"{_LIVE}/{row}" for row in rows[: 50 * times])]))
    labels, runs = (folder / "labels.csv", "--column", "quality"), _runs(folder, 5 * times)
    yield "20 stills", ("score", *sorted((_LIVE / "images").iterdir())[: 20 * times])
    yield "A minute at 480p", ("shots", masters.BUNNY, "--start", "30", "--end", str(30 + 60 * times), *output)
    yield (
        "The master; then two hours",
        ("frame", masters.master() if times == 1 else masters.feature(), "--at", "50%", *output),
    )
    yield "50 stills", ("train", *labels, "-o", folder / "bundle")
    yield "50 stills, `--from default`", ("train", *labels, "--from", "default", "-o", folder / "adapted")
    yield "A bundle on 50 stills", ("evaluate", folder / "adapted", *labels, "-o", folder / "evaluated")
    yield "A run of 5 movies of 400 items", ("evaluate", runs[1], "--truth", runs[0])
    yield "Ten such runs, every fuser", ("fuse", *runs[1:], "--truth", runs[0], "-o", folder / "fused")


def _runs(folder: Path, movies: int) -> list[Path]:
    """The truth, then ten runs that see it through noise."""
    random, paths = np.random.default_rng(0), [folder / f"run-{number}.txt" for number in range(11)]
    hidden = random.normal(size=400 * movies)
    names = [f"movie{index // 400} 0 item{index}" for index in range(len(hidden))]
    paths[0].write_text("".join(f"{name} {int(value > 1.3)}\n" for name, value in zip(names, hidden, strict=True)))
    for path in paths[1:]:
        scores = hidden + random.normal(0, 2, len(hidden))
        path.write_text("".join(f"{name} 0 {score:.4f} run\n" for name, score in zip(names, scores, strict=True)))
    return paths
