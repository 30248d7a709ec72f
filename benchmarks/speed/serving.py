"""The platform's paths: stills, uploads, and how much of a movie in a bucket is read."""

import os
import re
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from benchmarks import masters
from benchmarks.platform import Platform
from heroframe.arrays import Array
from heroframe.local import score_file
from heroframe.models import LocalModels
from heroframe.parallel import cores, in_parallel
from heroframe.runtime.backbones import Backbones, Grid
from heroframe.runtime.bundle import Bundle
from heroframe.runtime.device import choose_device

_CLIENTS, _STILLS_A_TURN, _TURNS = 8, 64, 3


def table(folder: Path, device: str) -> Iterator[list[str]]:
    feature = masters.feature()
    yield ["Work", "Result"]
    with _bucket(feature) as (endpoint, sent):
        bucket = {"endpoint": endpoint, "region": "none", "access_key_id": "a", "secret_access_key": "b"}
        with Platform(folder, buckets={"films": bucket}, device=device) as platform, platform.client() as client:
            served, bare = _still_rates(platform, device)
            yield [
                f"Stills from {_CLIENTS} clients, one a call",
                f"{served:.1f} a second, against the bare sessions' {bare:.1f}: {served / bare:.0%}",
            ]
            seconds = _timed(lambda: client.wait(client.submit("s3://films/feature.mp4").id))
            yield ["Two hours in S3", f"{sum(sent) / feature.stat().st_size:.1%} of its bytes read, in {seconds:.1f} s"]
            for movie in (masters.master(), feature):
                seconds, size = (
                    _timed(lambda movie=movie: client.delete(client.upload(movie).id)),
                    movie.stat().st_size / 1e6,
                )
                yield [f"An upload of {size:,.0f} MB", f"{seconds:.1f} s: {size / seconds:.0f} MB a second"]


def _timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _still_rates(platform: Platform, device: str) -> tuple[float, float]:
    """In turns, each on stills that neither side has seen."""
    stills, networks = sorted((masters.CORPUS / "stills/live/images").iterdir()), Backbones(choose_device(device))
    models, calls = LocalModels(Bundle.load(), networks.device, networks), []
    for backbone in map(networks.load, ("dino", "siglip")):

        def noted(
            grid: Grid, batch: Sequence[Array], run: Callable[..., list[Array]] = backbone.run_batch
        ) -> list[Array]:
            calls.append((run, grid, batch))
            return run(grid, batch)

        backbone.run_batch = noted

    def caller(some: list[Path]) -> None:
        with platform.client() as client:
            for still in some:
                client.rank_stills([still])

    caller(stills[-2:])
    served = bare = 0.0
    for turn in range(_TURNS):
        some = stills[turn * _STILLS_A_TURN :][:_STILLS_A_TURN]
        calls.clear()
        list(in_parallel(lambda still: score_file(still, models), some))
        bare += _timed(lambda: list(in_parallel(lambda call: call[0](*call[1:]), calls, cores())))
        served += _timed(
            lambda some=some: list(in_parallel(caller, [some[n::_CLIENTS] for n in range(_CLIENTS)], _CLIENTS))
        )
    return _TURNS * _STILLS_A_TURN / served, _TURNS * _STILLS_A_TURN / bare


@contextmanager
def _bucket(movie: Path) -> Iterator[tuple[str, list[int]]]:
    """As much of S3 as reading one object takes, on loopback, with the size of each answer."""
    size, sent = movie.stat().st_size, []

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_HEAD(self) -> None:
            self._answer(200, {"content-length": size})

        def do_GET(self) -> None:
            first, last = map(int, re.findall(r"\d+", self.headers["range"]))
            self._answer(206, {"content-length": last - first + 1, "content-range": f"bytes {first}-{last}/{size}"})
            sent.append(self.wfile.write(os.pread(file.fileno(), last - first + 1, first)))

        def _answer(self, status: int, headers: dict[str, object]) -> None:
            self.send_response_only(status)
            for name, value in {"etag": '"1"', "last-modified": formatdate(0, usegmt=True), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()

    with movie.open("rb") as file, ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", sent
        server.shutdown()
