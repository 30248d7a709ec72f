"""Turns labelled rows into pictures to learn from."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from zlib import crc32

import numpy as np

from heroframe.arrays import Array, Picture
from heroframe.errors import invalid
from heroframe.learning.degradations import caption, degrade
from heroframe.learning.labels import Label
from heroframe.learning.metrics import as_targets
from heroframe.media import bars
from heroframe.media.clips import Clip, read_clip
from heroframe.media.probe import probe
from heroframe.media.reader import open_reader
from heroframe.media.source import FileSource
from heroframe.media.stills import SUFFIXES, read_still
from heroframe.parallel import in_parallel
from heroframe.times import span

_CAPTION_EVERY = 6


@dataclass(frozen=True)
class Example:
    label: Label
    picture: Picture
    # From 0 to 1.
    target: float
    degradation: str = ""
    text_mask: Array | None = None


def load_examples(labels: Sequence[Label]) -> list[Example]:
    by_file: defaultdict[Path, list[Label]] = defaultdict(list)
    for label in labels:
        by_file[label.path].append(label)
    pictures = {label: p for found in in_parallel(_pictures, by_file.values()) for label, p in found}
    targets = as_targets(np.array([label.value for label in labels]))
    return [Example(label, pictures[label], float(target)) for label, target in zip(labels, targets, strict=True)]


def is_still(label: Label) -> bool:
    return label.path.suffix.lower() in SUFFIXES


def _pictures(labels: list[Label]) -> list[tuple[Label, Picture]]:
    source = FileSource(labels[0].path)
    with labels[0].blamed():
        if is_still(labels[0]):
            with source.open() as file:
                picture = read_still(file)
            return [(label, picture) for label in labels]
        track = probe(source)
    seen = []
    with open_reader(source, track) as reader:
        for label in sorted(labels, key=lambda label: label.times):
            with label.blamed():
                frame = reader.shown_at(float(np.mean(label.times or track.movie.duration_seconds / 2)))
            seen.append((label, frame.picture(), bars.measure(*frame.lines())))
    shapes = bars.agree([measured for *_, measured in seen])
    return [(label, bars.crop(picture, bars.bars_of(picture, shapes))) for label, picture, _ in seen]


def clip_of(label: Label) -> Clip:
    """The labelled shot; for one moment, the second on each side of it."""
    with label.blamed():
        if is_still(label):
            raise invalid("this is a still, and the recipe's descriptors need a movie")
        source = FileSource(label.path)
        track = probe(source)
        times = label.times or (0, track.movie.duration_seconds)
        shot = span(*times) if len(times) == 2 else span(max(times[0] - 1, 0), times[0] + 1)
        with open_reader(source, track) as reader:
            middle = reader.shown_at(float(np.mean(times)))
            return read_clip(
                source, reader, shot, bars.bars_of(middle.picture(), bars.agree([bars.measure(*middle.lines())]))
            )


def degraded_copies(examples: Sequence[Example]) -> list[Example]:
    """One spoiled copy of each usable example, and a few with a caption that does no harm.

    Each depends on its own row alone, so the cache keeps working.
    """
    usable = [example for example in examples if example.target > 0]

    def spoil(example: Example) -> Example:
        seed = crc32(example.label.item.encode())
        other = min(usable, key=lambda e: e is example or crc32(e.label.item.encode(), seed) / 2**32)
        name, (picture, mask), target = degrade(
            example.picture, other.picture, example.target, np.random.default_rng(seed)
        )
        return replace(example, picture=picture, target=target, degradation=name, text_mask=mask)

    def captioned(example: Example) -> Example:
        picture, mask = caption(
            example.picture, example.picture, np.random.default_rng(crc32(example.label.item.encode()))
        )
        return replace(example, picture=picture, degradation="caption", text_mask=mask)

    return [*map(spoil, usable), *map(captioned, usable[::_CAPTION_EVERY])]
