"""Our picks beside Hecate's and evenly spaced frames."""

import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

import heroframe
from benchmarks.masters import CORPUS
from benchmarks.quality.films import WORKS, dressed, plain
from benchmarks.quality.sheets import contact_sheet
from heroframe.arrays import Picture
from heroframe.media.probe import probe
from heroframe.media.reader import open_reader
from heroframe.media.source import FileSource
from heroframe.media.stills import read_still

# Ten pictures, best first, each with the name that its grade is stored under.
Picks = list[tuple[str, Picture]]
# By film and then by method.
Entries = dict[str, dict[str, Picks]]
_STRONG = 3


def gather(bundles: Path) -> Entries:
    return {
        name: {
            "heroframe": _ours(plain(name), "films", bundles / work),
            "Hecate": _hecate(name),
            "Evenly spaced": _evenly(plain(name), "films"),
            "heroframe, dressed": _ours(dressed(name), "dressed", bundles / work),
            "Evenly spaced, dressed": _evenly(dressed(name), "dressed"),
        }
        for name, work in WORKS.items()
    }


def _still(path: Path) -> Picture:
    with path.open("rb") as file:
        return read_still(file)


def _ours(movie: Path, kind: str, bundle: Path) -> Picks:
    with tempfile.TemporaryDirectory() as output:
        result = heroframe.pick(movie, output=output, model=bundle, device="cpu")
        folder = Path(output, result.folder)
        return [(f"{kind}/{movie.name}@{f.time_seconds:.4f}", _still(folder / f.images[0].uri)) for f in result.frames]


def _hecate(name: str) -> Picks:
    return [
        (f"hecate/{path.name}", _still(path))
        for path in sorted((CORPUS / "peer-picks/hecate" / Path(name).stem).glob("*.jpg"))
    ]


def _evenly(movie: Path, kind: str) -> Picks:
    """Its top five are every other one, so they too span the film."""
    track = probe(FileSource(movie))
    with open_reader(FileSource(movie), track) as reader:
        frames = [reader.shown_at(share * track.movie.duration_seconds) for share in (np.arange(10) + 0.5) / 10]
        picks = [(f"{kind}/{movie.name}@{frame.time_seconds:.4f}", frame.picture()) for frame in frames]
    return picks[::2] + picks[1::2]


def table(entries: Entries, grades: Mapping[str, int]) -> Iterator[list[str]]:
    yield [
        "Picks",
        "Strong in the top five",
        *(Path(name).stem for name in entries),
        "Unusable in the top ten",
        "Mean grade",
    ]
    for method in next(iter(entries.values())):
        films = [[grades[name] for name, _ in methods[method]] for methods in entries.values()]
        strong, every = [film[:5].count(_STRONG) for film in films], [grade for film in films for grade in film]
        share = f"{sum(strong)} of {5 * len(films)} ({sum(strong) / 5 / len(films):.0%})"
        yield [method, share, *map(str, strong), f"{every.count(0)} of {len(every)}", f"{np.mean(every):.2f}"]


def draw(entries: Entries, grades: Mapping[str, int], out: Path) -> None:
    """One sheet a film, with two rows for each method."""
    blank = ("", np.full((1, 1, 3), 96, np.uint8))
    for film, methods in entries.items():
        rows = (
            [
                (f"{method} {rank}: grade {grades.get(name, '?')}", picture)
                for rank, (name, picture) in enumerate(picks, 1)
            ]
            for method, picks in methods.items()
        )
        contact_sheet([cell for row in rows for cell in (row + [blank] * 10)[:10]], 5).save(
            out / f"{Path(film).stem}.jpg"
        )
