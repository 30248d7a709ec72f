"""A bundle: heroframe's own small trained part, as ONNX files, tuned numbers and a manifest. It holds no code."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from heroframe.arrays import Array, sigmoid
from heroframe.errors import HeroframeError, Reason, invalid
from heroframe.runtime import tuning
from heroframe.runtime.checkpoints import CHECKPOINTS
from heroframe.runtime.device import CPU

FORMAT_VERSION = 2
DEFAULT_BUNDLE = Path(__file__).parents[1] / "default_bundle"
MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Head:
    """One ONNX file. It reads `features` side by side and gives `sigmoid(slope × output + offset)`."""

    file: str
    features: list[str] = field(default_factory=list)
    slope: float | None = None
    offset: float = 0.0


@dataclass(frozen=True)
class System:
    """One opinion: a trained head, or without one, the formula of that name in `heroframe.systems`."""

    name: str
    praise: str = ""
    head: Head | None = None
    # The score from which the praise has proved true. Without one, the praise is never given.
    bar: float | None = None


@dataclass(frozen=True)
class Manifest:
    name: str
    systems: list[System]
    # Heads that descriptors and the survey use, by name.
    probes: dict[str, Head]
    # None only while the bundle is being trained.
    fuser: Head | None
    training_data: list[str]
    backbones: dict[str, str] = field(default_factory=lambda: {n: str(c) for n, c in CHECKPOINTS.items()})
    format_version: int = FORMAT_VERSION

    @property
    def heads(self) -> list[Head]:
        return [head for head in (*(system.head for system in self.systems), *self.probes.values(), self.fuser) if head]


class Bundle:
    """Held whole in memory, so that replacing its folder does not disturb a run."""

    def __init__(self, manifest: Manifest, files: Mapping[str, bytes], stored: bytes | None = None) -> None:
        """`stored` is the manifest as it was read, so that a bundle of an earlier format keeps its version."""
        self.manifest = manifest
        self.files = {head.file: files[head.file] for head in manifest.heads}
        shipped = _shipped_tuning()
        self.tuning = tuning.read_tuning(shipped, files.get(tuning.FILE, b""))
        if stored is None or tuning.FILE in files:
            self.files[tuning.FILE] = files.get(tuning.FILE, shipped)
        self.files[MANIFEST] = stored or (json.dumps(asdict(manifest), indent=1) + "\n").encode()
        self.version = f"{manifest.name}@{hashlib.sha256(b''.join(self.files.values())).hexdigest()[:12]}"
        self._session = cache(self._open)

    @classmethod
    def load(cls, folder: Path = DEFAULT_BUNDLE) -> "Bundle":
        try:
            return cls.read(lambda name: (folder / name).read_bytes())
        except OSError as error:
            raise _unusable(folder, f"{Path(error.filename).name}: {error.strerror}") from error
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise _unusable(folder, f"it is not valid: {error}") from error

    @classmethod
    def read(cls, file: Callable[[str], bytes]) -> "Bundle":
        manifest = _parse(fields := json.loads(stored := file(MANIFEST)))
        if any(Path(head.file).name != head.file for head in manifest.heads):
            raise ValueError("it names a file outside the bundle")
        names = [head.file for head in manifest.heads] + [tuning.FILE] * (fields["format_version"] > 1)
        return cls(manifest, {name: file(name) for name in names}, stored)

    def save(self, folder: Path) -> None:
        """The manifest is written last, so a bundle that has one is whole."""
        folder.mkdir(parents=True, exist_ok=True)
        for name, data in self.files.items():
            (folder / name).write_bytes(data)

    def with_probes(self, made: Mapping[str, bytes]) -> "Bundle":
        heads = {name: Head(f"probe-{name}.onnx") for name in made}
        files = self.files | {heads[name].file: data for name, data in made.items()}
        return Bundle(replace(self.manifest, probes=self.manifest.probes | heads), files)

    def run(self, head: Head, rows: Array) -> Array:
        """The head's outputs, one row for each row given."""
        session = self._session(head.file)
        entry = session.get_inputs()[0]
        if rows.shape[1] != entry.shape[1]:
            raise ValueError(f"{head.file} reads {entry.shape[1]} values, not {rows.shape[1]}")
        raw = session.run(None, {entry.name: rows.astype(np.float32, copy=False)})[-1]
        output: Array = raw.reshape(len(rows), -1).astype(np.float64)
        return output if head.slope is None else sigmoid(head.slope * output + head.offset)

    def probe(self, name: str, rows: Array) -> Array:
        owner = self.owner_of(name)
        return owner.run(owner.manifest.probes[name], rows)

    def probe_file(self, name: str) -> bytes:
        owner = self.owner_of(name)
        return owner.files[owner.manifest.probes[name].file]

    def owner_of(self, probe: str) -> "Bundle":
        """A bundle that lacks one of the shipped probes uses the shipped one."""
        owner = self if probe in self.manifest.probes else _shipped()
        if probe not in owner.manifest.probes:
            raise invalid(f"the bundle {self.version} was not trained with {probe!r}")
        return owner

    def open_all(self) -> None:
        """Heads otherwise open when first used."""
        for head in self.manifest.heads:
            self._session(head.file)

    def _open(self, file: str) -> Any:
        try:
            return CPU.open(self.files[file])
        except HeroframeError:
            raise
        except Exception as error:  # The runtime's errors share no narrower base.
            raise _unusable(self.version, f"{file} is not a valid ONNX model") from error


@cache
def _shipped() -> Bundle:
    return Bundle.load()


@cache
def _shipped_tuning() -> bytes:
    return (DEFAULT_BUNDLE / tuning.FILE).read_bytes()


def _unusable(bundle: object, why: str) -> HeroframeError:
    return HeroframeError(Reason.MODEL_UNAVAILABLE, f"cannot use the bundle {bundle}: {why}")


def _parse(fields: dict[str, Any]) -> Manifest:
    if fields["format_version"] == 1:
        fields = _from_format_1(fields)
    if fields["format_version"] != FORMAT_VERSION:
        raise ValueError(f"its format is {fields['format_version']}, and this release reads up to {FORMAT_VERSION}")
    for name, checkpoint in fields["backbones"].items():
        if checkpoint != str(CHECKPOINTS.get(name)):
            raise ValueError(f"it was trained on {checkpoint}, which this release does not run")
    systems = [System(**{**system, "head": system["head"] and Head(**system["head"])}) for system in fields["systems"]]
    probes = {name: Head(**head) for name, head in fields["probes"].items()}
    return Manifest(**{**fields, "systems": systems, "probes": probes, "fuser": Head(**fields["fuser"])})


def _from_format_1(fields: dict[str, Any]) -> dict[str, Any]:
    """Its systems had a usual score and no bar. Its formulas are this release's own, and so take the shipped bars."""
    bars = {system.name: system.bar for system in _shipped().manifest.systems if not system.head}
    systems = [
        {"name": s["name"], "praise": s["praise"], "head": s["head"], "bar": None if s["head"] else bars.get(s["name"])}
        for s in fields["systems"]
    ]
    return fields | {"systems": systems, "format_version": 2}
