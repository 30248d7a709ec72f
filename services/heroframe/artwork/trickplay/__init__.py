"""Scrub-bar tiles. A new format that points into the sheets is a file here and a line in the table."""

from collections.abc import Callable

from heroframe.artwork.trickplay import dash, hls, vtt
from heroframe.artwork.trickplay.layout import Sheets, Store

# Stores the format's file, and gives its URI and what to add to the movie's own manifest.
Writer = Callable[[Sheets, Store], tuple[str, str]]
WRITERS: dict[str, Writer] = {"vtt": vtt.write, "hls": hls.write, "dash": dash.write}
# BIF holds its own tiles.
FORMATS = (*WRITERS, "bif")
