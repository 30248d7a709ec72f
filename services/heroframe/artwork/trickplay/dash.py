"""A DASH thumbnail set, as DASH-IF's guidelines lay it out."""

from heroframe.artwork.trickplay.layout import COLUMNS, PER_SHEET, ROWS, Sheets, Store, sheet_name

_SET = """\
<AdaptationSet contentType="image" mimeType="image/jpeg">
  <SegmentTemplate media="{media}" timescale="1000" duration="{milliseconds}" startNumber="1"/>
  <Representation id="tiles" bandwidth="{bandwidth}" width="{width}" height="{height}">
    <EssentialProperty schemeIdUri="http://dashif.org/guidelines/thumbnail_tile" value="{grid}"/>
  </Representation>
</AdaptationSet>"""
_MANIFEST = """\
<?xml version="1.0" encoding="UTF-8"?>
<MPD xmlns="urn:mpeg:dash:schema:mpd:2011" profiles="urn:mpeg:dash:profile:isoff-live:2011" type="static"
  minBufferTime="PT2S" mediaPresentationDuration="PT{duration:.3f}S">
<Period id="0" start="PT0S">
{adaptation_set}
</Period>
</MPD>
"""


def write(sheets: Sheets, store: Store) -> tuple[str, str]:
    layout = sheets.layout
    entry = _SET.format(
        media=sheets.uris[0].removesuffix(sheet_name(1)) + sheet_name(1).replace("0001", "$Number%04d$"),
        milliseconds=round(1000 * PER_SHEET * layout.seconds),
        bandwidth=sheets.bits_a_second,
        width=COLUMNS * layout.width,
        height=ROWS * layout.height,
        grid=f"{COLUMNS}x{ROWS}",
    )
    return store("tiles.mpd", _MANIFEST.format(duration=layout.duration, adaptation_set=entry)), entry
