"""Small clips with known contents, and ways to run the product on them."""

import subprocess
import sys
from itertools import chain
from zlib import crc32

import cv2
import numpy as np
import pytest
from PIL import Image

import heroframe
from benchmarks.movies import shot
from heroframe.media.probe import probe
from heroframe.media.reader import open_reader
from heroframe.media.source import FileSource
from heroframe.models import LocalModels
from tests.tools import ffmpeg

SIZE = (320, 180)


class Remembering(LocalModels):
    """The real networks, which see each picture only once however often they are asked."""

    def __init__(self, models):
        self.__dict__.update(models.__dict__)
        self.seen = {}

    def describe(self, pictures, names):
        for picture in pictures:
            if (key := (crc32(picture.tobytes()), *names)) not in self.seen:
                self.seen[key] = super().describe([picture], names)[0]
        return [dict(self.seen[crc32(picture.tobytes()), *names]) for picture in pictures]


def numbered(count):
    """Frames that show their own number, in eight stripes."""
    for number in range(count):
        bits = np.array([number >> bit & 1 for bit in range(8)], np.uint8) * 200 + 25
        yield np.broadcast_to(np.repeat(bits, 16)[None, :, None], (64, 128, 3))


def number_of(picture):
    height, width = picture.shape[:2]
    return sum(int(picture[height // 2, int((bit + 0.5) * width / 8), 1] > 128) << bit for bit in range(8))


def photos(*names, frames=24):
    return chain.from_iterable(shot(name, frames, SIZE) for name in names)


def part_of(picture, random, size, least=0.25):
    """A view of a random part of a picture, at least this share of its width."""
    wide = int(min(picture.shape[1], picture.shape[0] * size[0] / size[1]) * random.uniform(least, 1))
    tall = wide * size[1] // size[0]
    top, left = random.integers(0, np.subtract(picture.shape[:2], (tall, wide)) + 1)
    return cv2.resize(picture[top : top + tall, left : left + wide], size, interpolation=cv2.INTER_AREA)


def packaged(movie, manifest, *options):
    """The movie as HLS or DASH, by the manifest's suffix, in segments of a second."""
    manifest.parent.mkdir(parents=True, exist_ok=True)
    usual = ("-seg_duration", 1) if manifest.suffix == ".mpd" else ("-hls_time", 1, "-hls_playlist_type", "vod")
    ffmpeg("-i", movie, "-c", "copy", *usual, *options, manifest.name, cwd=manifest.parent)
    return manifest


def reading(path):
    source = FileSource(path)
    return open_reader(source, probe(source))


def picked(path, count=10, **options):
    """The result, and each pick's pixels."""
    result = heroframe.pick(path, count, output=path.parent / "out", **options)
    folder = path.parent / "out" / result.folder
    return result, [np.asarray(Image.open(folder / frame.images[0].uri)) for frame in result.frames]


def run(*arguments, **options):
    command = [sys.executable, "-m", "heroframe", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


def reason_of(call, *arguments, **options):
    """The reason of the error that the call must raise."""
    with pytest.raises(heroframe.HeroframeError) as caught:
        call(*arguments, **options)
    return caught.value.reason
