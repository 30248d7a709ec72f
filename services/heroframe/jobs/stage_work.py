"""Each stage of the pipeline as a step: read its inputs from the store, call it, and store its output."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from google.protobuf.message import Message

from heroframe.errors import HeroframeError, Reason, source_changed
from heroframe.jobs.bundles import Bundles
from heroframe.jobs.delivery import Delivery
from heroframe.jobs.migrations import upgrade_analysis
from heroframe.jobs.records import Lease, Records
from heroframe.jobs.remote import RemoteModels, StageServers
from heroframe.jobs.sources import Sources
from heroframe.jobs.steps import Outcome, stage_of
from heroframe.jobs.store import attempt_folder
from heroframe.media.opening import open_container
from heroframe.media.source import Source
from heroframe.runtime.device import Device
from heroframe.stages.extract import extract
from heroframe.stages.finish import finish
from heroframe.stages.fuse import fuse
from heroframe.stages.plan import check_against, plan
from heroframe.stages.prime import prime
from heroframe.stages.score import score
from heroframe.stages.shortlist import shortlist
from heroframe.stages.survey import survey
from heroframe.v1.records_pb2 import JobRecord, Pins
from heroframe.v1.stage_services_pb2 import GetDeviceRequest
from heroframe.v1.stages_pb2 import Candidates, Plan, Ranking, Shortlist, Survey

Output = TypeVar("Output", bound=Message)


@dataclass(frozen=True)
class StepRun:
    records: Records
    sources: Sources
    bundles: Bundles
    servers: StageServers
    lease: Lease
    alive: Callable[[], None]

    def run(self) -> Outcome:
        stage, _, index = self.lease.name.partition(":")
        outcome: Outcome = getattr(self, f"_{stage}")(int(index))
        return outcome

    def _plan(self, index: int) -> Outcome:
        record, device = self.lease.record, self.servers.call(self.servers.features.GetDevice, GetDeviceRequest())
        pins = Pins(device=device.device, precision=device.precision)
        if not record.request.WhichOneof("source"):
            pins.copy_key, pins.size_bytes = record.pins.copy_key, record.pins.size_bytes
        with self._source(pins) as source:
            planned = prime(source, plan(source, record.request.options), self._models(pins))
        self._save(planned)
        return Outcome(len(planned.chunks), pins, planned.window.end_seconds - planned.window.start_seconds)

    def _survey(self, index: int) -> Outcome:
        with self._source() as source:
            return self._save(survey(source, self._load("plan", Plan), index, self._models()))

    def _shortlist(self, index: int) -> Outcome:
        shots = shortlist(self._load("plan", Plan), self._load_all("survey", Survey), self._models().bundle.tuning)
        self._save(shots)
        return Outcome(len(shots.groups))

    def _extract(self, index: int) -> Outcome:
        with self._source() as source:
            return self._save(
                extract(source, self._load("plan", Plan), self._load("shortlist", Shortlist), index, self._models())
            )

    def _score(self, index: int) -> Outcome:
        return self._save(
            score(self._load("shortlist", Shortlist), self._load_all("extract", Candidates), self._models())
        )

    def _fuse(self, index: int) -> Outcome:
        return self._save(fuse(self._load("plan", Plan), self._load("score", Candidates), self._models()))

    def _render(self, index: int) -> Outcome:
        record, models = self.lease.record, self._models()
        planned, shots = self._load("plan", Plan), self._load("shortlist", Shortlist)
        planned.artwork.CopyFrom(record.request.options.artwork)
        check_against(planned.track.movie, planned.artwork)
        surveys = self._load_all("survey", Survey) if planned.artwork.trickplay and not record.job.origin_id else []
        delivery = Delivery(record, self.sources.store, self.sources.grants, self.alive)
        with self._source() as source:
            if record.job.origin_id:  # A fresh URL need not have the old one's ETag, but it must be the same movie.
                with open_container(source) as container:
                    if container.size != planned.track.movie.size_bytes:
                        raise source_changed()
            judged = self._load("score", Candidates), self._load("fuse", Ranking)
            upgrade_analysis(self._analysed, planned, shots, *judged)
            result = finish(source, planned, surveys, shots, *judged, models, delivery.write)
        return Outcome(result=result, result_url=delivery.finish(result))

    @cached_property
    def _analysed(self) -> JobRecord:
        """The job whose earlier steps this one builds on."""
        record = self.lease.record
        origin = self.records.get(record.job.origin_id) if record.job.origin_id else record
        if origin is None or (record.job.origin_id and origin.folder != record.origin_folder):
            raise HeroframeError(Reason.NOT_FOUND, "the job that analysed the movie has been deleted, or has expired")
        return origin

    def _source(self, pins: Pins | None = None) -> AbstractContextManager[Source]:
        record = self.lease.record
        return self.sources.open(record, pins or record.pins, attempt_folder(record, self.lease.name), self.alive)

    def _models(self, given: Pins | None = None) -> RemoteModels:
        record = self.lease.record
        pins: Any = given or record.pins
        return RemoteModels(
            self.servers, self.bundles[record.job.model_version], Device(pins.device, pins.precision), self.alive
        )

    def _save(self, output: Message) -> Outcome:
        self.alive()
        self.sources.store.put(_key(self.lease.record, self.lease.name), output.SerializeToString())
        return Outcome()

    def _load(self, stage: str, kind: type[Output], index: int = 0) -> Output:
        self.alive()
        return kind.FromString(self.sources.store.get(_key(self._analysed, f"{stage}:{index}")))

    def _load_all(self, stage: str, kind: type[Output]) -> list[Output]:
        count = sum(stage_of(name) == stage for name in self._analysed.steps)
        return [self._load(stage, kind, index) for index in range(count)]


def _key(record: JobRecord, step: str) -> str:
    return f"{attempt_folder(record, step)}/output"
