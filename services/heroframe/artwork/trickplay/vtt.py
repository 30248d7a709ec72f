"""WebVTT, with one cue for each tile that points into a sheet."""

from heroframe.artwork.trickplay.layout import COLUMNS, PER_SHEET, Sheets, Store


def write(sheets: Sheets, store: Store) -> tuple[str, str]:
    layout, cues = sheets.layout, []
    for index in range(layout.count):
        row, column = divmod(index % PER_SHEET, COLUMNS)
        region = f"{column * layout.width},{row * layout.height},{layout.width},{layout.height}"
        times = f"{_stamp(layout.start(index))} --> {_stamp(layout.start(index + 1))}"
        cues.append(f"{times}\n{sheets.uris[index // PER_SHEET]}#xywh={region}\n")
    return store("tiles.vtt", "\n".join(["WEBVTT\n", *cues])), ""


def _stamp(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
