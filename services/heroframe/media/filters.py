"""FFmpeg's filters, on single frames."""

from fractions import Fraction

import av
from av.filter import Graph
from av.video.frame import VideoFrame

from heroframe.v1.stages_pb2 import Aperture


class Cropper:
    """Cuts each frame down to an aperture, without copying it."""

    def __init__(self, aperture: Aperture) -> None:
        self._aperture = aperture
        self._graphs: dict[tuple[int, int, str], Graph] = {}

    def __call__(self, raw: VideoFrame) -> VideoFrame:
        edges, kind = self._aperture.edges, (raw.width, raw.height, raw.format.name)
        if raw.height != self._aperture.stored_height:
            return raw
        if kind not in self._graphs:
            left, top = round(edges.left * raw.width), round(edges.top * raw.height)
            width, height = round((1 - edges.right) * raw.width) - left, round((1 - edges.bottom) * raw.height) - top
            self._graphs[kind] = _graph(raw, "crop", f"{max(width, 1)}:{max(height, 1)}:{left}:{top}:exact=1")
        self._graphs[kind].vpush(raw)
        return self._graphs[kind].vpull()


def deinterlaced(raw: VideoFrame) -> VideoFrame:
    """This filter rebuilds the frame from one field; those that compare fields need its neighbours."""
    graph = _graph(raw, "estdif", "mode=frame")
    graph.vpush(raw)
    graph.vpush(None)
    return graph.vpull()


def _graph(raw: VideoFrame, name: str, options: str) -> Graph:
    graph = av.filter.Graph()
    graph.threads = 1
    entry = graph.add_buffer(width=raw.width, height=raw.height, format=raw.format, time_base=Fraction(1, 25))
    graph.link_nodes(entry, graph.add(name, options), graph.add("buffersink")).configure()
    return graph
