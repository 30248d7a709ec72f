"""A movie's folder. It appears whole or not at all, and never replaces what is not its own."""

import shutil
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path, PurePath
from typing import IO
from zlib import crc32

from filelock import FileLock
from google.protobuf.json_format import ParseError

from heroframe.artwork.report import report_html
from heroframe.errors import HeroframeError, Reason
from heroframe.results import files_of, from_json, to_json
from heroframe.v1.result_pb2 import TASK_PINS, Result

RESULT, REPORT = "result.json", "report.html"


class Folder:
    """Collects files in a hidden folder; `publish` gives it its name."""

    def __init__(self, staging: Path) -> None:
        self._staging = staging

    def write(self, name: str, file: IO[bytes], *, numbered: bool = False) -> str:
        file.seek(0)
        with (self._staging / PurePath(name).name).open("wb") as copy:
            shutil.copyfileobj(file, copy)
        return name

    def publish(self, result: Result, taken: Collection[str] = ()) -> Path:
        """Replace an earlier result for the same movie, or take a free name that is not in `taken`."""
        parent = self._staging.parent
        stem = PurePath(result.movie.name.replace("/", "-")).stem
        stem = stem.strip(". ").encode()[:200].decode(errors="ignore") or "movie"
        if result.task == TASK_PINS:  # It must not replace the movie's picks, or another named frame.
            times = [f"{frame.time_seconds:.3f}" for frame in result.frames]
            stem += f"-at-{times[0]}" + (f"-and-{crc32(str(times).encode()):08x}" if len(times) > 1 else "")
        for name in (stem if number == 1 else f"{stem}-{number}" for number in count(1)):
            target, earlier = parent / name, _result_in(parent / name)
            free = not target.is_symlink() and (not target.exists() or (target.is_dir() and not any(target.iterdir())))
            if name not in taken and (free or (earlier and earlier.movie == result.movie)):
                break
        result.folder = name
        (self._staging / REPORT).write_bytes(report_html(result).encode())
        (self._staging / RESULT).write_bytes(to_json(result, indent=1).encode() + b"\n")
        if earlier:
            self._replace(target, earlier)
        else:
            self._staging.replace(target)
        return target

    def _replace(self, target: Path, earlier: Result) -> None:
        """Whatever the user added to the folder stays. `result.json` changes last."""
        fresh = sorted(self._staging.iterdir(), key=lambda path: path.name == RESULT)
        for path in fresh:
            path.replace(target / path.name)
        for name in {PurePath(uri).name for uri in files_of(earlier)} - {path.name for path in fresh}:
            (target / name).unlink(missing_ok=True)


def _result_in(folder: Path) -> Result | None:
    try:
        return from_json((folder / RESULT).read_bytes())
    except (OSError, ParseError):
        return None


@contextmanager
def new_folder(parent: Path) -> Iterator[Folder]:
    """Its lock is held while the run lasts, so a later run can tell a folder that a killed one left."""
    staging = parent / f".heroframe-{uuid.uuid4().hex}"
    try:
        parent.mkdir(parents=True, exist_ok=True)
        for other in parent.glob(".heroframe-" + "[0-9a-f]" * 32):
            with suppress(OSError), _claimed(other):  # The lock's `Timeout` is such an error.
                pass
        with _claimed(staging):
            staging.mkdir()
            yield Folder(staging)
    except OSError as error:
        raise HeroframeError(Reason.OUTPUT_FAILED, f"cannot write to {parent}: {error.strerror}") from error


@contextmanager
def _claimed(staging: Path) -> Iterator[None]:
    """Afterwards, nothing is left of it."""
    lock = staging.with_name(f"{staging.name}.lock")
    with FileLock(lock, blocking=False):
        try:
            yield
        finally:
            shutil.rmtree(staging, ignore_errors=True)
            lock.unlink(missing_ok=True)
