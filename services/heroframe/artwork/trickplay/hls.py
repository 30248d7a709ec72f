"""An HLS image media playlist, as Roku, Disney and WarnerMedia specify it."""

import math

from heroframe.artwork.trickplay.layout import COLUMNS, PER_SHEET, ROWS, Sheets, Store


def write(sheets: Sheets, store: Store) -> tuple[str, str]:
    layout = sheets.layout
    resolution = f"RESOLUTION={layout.width}x{layout.height}"
    lines = ["#EXTM3U", "#EXT-X-VERSION:7", f"#EXT-X-TARGETDURATION:{math.ceil(layout.start(PER_SHEET))}"]
    lines += ["#EXT-X-MEDIA-SEQUENCE:1", "#EXT-X-PLAYLIST-TYPE:VOD", "#EXT-X-IMAGES-ONLY"]
    for number, sheet in enumerate(sheets.uris):
        seconds = layout.start((number + 1) * PER_SHEET) - layout.start(number * PER_SHEET)
        tiles = f"#EXT-X-TILES:{resolution},LAYOUT={COLUMNS}x{ROWS},DURATION={layout.seconds:.3f}"
        lines += [f"#EXTINF:{seconds:.3f},", tiles, sheet]
    uri = store("tiles.m3u8", "\n".join([*lines, "#EXT-X-ENDLIST\n"]))
    return uri, f'#EXT-X-IMAGE-STREAM-INF:BANDWIDTH={sheets.bits_a_second},{resolution},CODECS="jpeg",URI="{uri}"'
