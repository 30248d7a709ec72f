"""Part of render: scrub-bar tiles for the whole movie, a few sheets at a time."""

import io
from bisect import bisect_left
from collections.abc import Iterable
from functools import partial
from tempfile import TemporaryFile

import numpy as np
from PIL import Image

from heroframe.arrays import Picture
from heroframe.artwork.encoding import encode
from heroframe.artwork.images import resized
from heroframe.artwork.sink import Sink
from heroframe.artwork.trickplay import WRITERS
from heroframe.artwork.trickplay.bif import Bif
from heroframe.artwork.trickplay.layout import COLUMNS, PER_SHEET, ROWS, Layout, Sheets, sheet_name
from heroframe.errors import HeroframeError, Reason
from heroframe.media.frame import Frame
from heroframe.media.reader import Reader, open_reader
from heroframe.media.source import Source
from heroframe.parallel import cores, in_parallel
from heroframe.v1.result_pb2 import Trickplay
from heroframe.v1.stages_pb2 import Plan, Tile

_QUALITY = 85


def tile_of(frame: Frame, layout: Layout) -> bytes:
    size = layout.width, layout.height
    return encode(resized(frame.picture(max(size)), size), "jpeg", _QUALITY, tagged=False)


def trickplay(source: Source, plan: Plan, ready: Iterable[Tile], sink: Sink) -> list[Trickplay]:
    """`ready` are the tiles that the survey could make on its way."""
    formats, layout = list(dict.fromkeys(plan.artwork.trickplay)), Layout.of(plan.track.movie, plan.artwork)
    make = partial(_one_sheet, source, plan, layout, {tile.index: tile.jpeg for tile in reversed(list(ready))})
    starts, uris, largest = range(0, layout.count, PER_SHEET), list[str](), 0
    with TemporaryFile() as file:
        bif = Bif(file, layout)
        for batch in range(0, len(starts), 4 * cores()):
            for tiles, sheet in in_parallel(make, starts[batch : batch + 4 * cores()]):
                if formats != ["bif"]:
                    uris.append(sink(sheet_name(len(uris) + 1), io.BytesIO(sheet), numbered=True))
                    largest = max(largest, len(sheet))
                for tile in tiles if "bif" in formats else ():
                    bif.add(tile)
        bif.finish()

        def written(name: str) -> Trickplay:
            made = Trickplay(
                format=name, tile_seconds=layout.seconds, tile_width=layout.width, tile_height=layout.height
            )
            if name == "bif":
                made.uri = sink("tiles.bif", file)
            else:
                made.uri, made.manifest_entry = WRITERS[name](
                    Sheets(layout, uris, largest), lambda name, text: sink(name, io.BytesIO(text.encode()))
                )
                made.sheets.extend(uris)
            return made

        return [written(name) for name in formats]


def _one_sheet(
    source: Source, plan: Plan, layout: Layout, ready: dict[int, bytes], first: int
) -> tuple[list[bytes], bytes]:
    black: Picture = np.zeros((layout.height, layout.width, 3), np.uint8)
    sheet, tiles = Image.new("RGB", (COLUMNS * layout.width, ROWS * layout.height)), list[bytes]()
    with open_reader(source, plan.track) as reader:
        for index in range(first, min(first + PER_SHEET, layout.count)):
            frame = None if index in ready else _frame_for(reader, layout, index)
            tiles.append(tile_of(frame, layout) if frame else ready.get(index) or encode(black, "jpeg", _QUALITY))
            row, column = divmod(index - first, COLUMNS)
            sheet.paste(Image.open(io.BytesIO(tiles[-1])), (column * layout.width, row * layout.height))
    return tiles, encode(np.asarray(sheet), "jpeg", _QUALITY)


def _frame_for(reader: Reader, layout: Layout, index: int) -> Frame | None:
    """The cheapest frame that will do. None where the movie is damaged."""
    start, keyframes = layout.start(index), reader.track.keyframes
    at = bisect_left(keyframes, start - 1e-4)
    if at < len(keyframes) and layout.served_by(keyframes[at]) == index:
        frame = reader.keyframe(keyframes[at])
        if frame and layout.served_by(frame.time_seconds) == index:
            return frame
    try:
        return reader.shown_at(start)
    except HeroframeError as error:
        if error.reason is not Reason.UNREADABLE_MEDIA:
            raise
        return None
