"""Each stage of the pipeline as a step: read its inputs from the store, call it, and store its output."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, TypeVar

from google.protobuf.message import Message

from heroframe.jobs.bundles import Bundles
from heroframe.jobs.delivery import Delivery
from heroframe.jobs.records import Lease
from heroframe.jobs.remote import RemoteModels, StageServers
from heroframe.jobs.sources import Sources
from heroframe.jobs.steps import Outcome, stage_of
from heroframe.jobs.store import attempt_folder
from heroframe.media.source import Source
from heroframe.runtime.device import Device
from heroframe.stages.explain import explain
from heroframe.stages.extract import extract
from heroframe.stages.fuse import fuse
from heroframe.stages.plan import plan
from heroframe.stages.render import render
from heroframe.stages.score import score
from heroframe.stages.shortlist import shortlist
from heroframe.stages.survey import survey
from heroframe.v1.records_pb2 import Pins
from heroframe.v1.stage_services_pb2 import GetDeviceRequest
from heroframe.v1.stages_pb2 import Candidates, Plan, Ranking, Shortlist, Survey

Output = TypeVar("Output", bound=Message)


@dataclass(frozen=True)
class StepRun:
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
            planned = plan(source, record.request.options)
        self._save(planned)
        return Outcome(len(planned.chunks), pins, planned.window.end_seconds - planned.window.start_seconds)

    def _survey(self, index: int) -> Outcome:
        with self._source() as source:
            return self._save(survey(source, self._load("plan", Plan), index, self._models()))

    def _shortlist(self, index: int) -> Outcome:
        shots = shortlist(self._load("plan", Plan), self._load_all("survey", Survey))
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
        inputs = self._load("plan", Plan), self._load("shortlist", Shortlist), self._load("score", Candidates)
        return self._save(fuse(*inputs, self._models()))

    def _render(self, index: int) -> Outcome:
        inputs = self._load("plan", Plan), self._load("shortlist", Shortlist), self._load("fuse", Ranking)
        delivery = Delivery(self.lease.record, self.sources.store, self.sources.grants, self.alive)
        with self._source() as source:
            result = render(source, *inputs, delivery.write)
            if inputs[0].explain:
                result = explain(source, *inputs[:2], self._load("score", Candidates), result, self._models())
        return Outcome(result=result, result_url=delivery.finish(result))

    def _source(self, pins: Pins | None = None) -> AbstractContextManager[Source]:
        record = self.lease.record
        return self.sources.open(record, pins or record.pins, attempt_folder(record, self.lease.name), self.alive)

    def _models(self) -> RemoteModels:
        record = self.lease.record
        pins: Any = record.pins
        return RemoteModels(
            self.servers, self.bundles[record.job.model_version], Device(pins.device, pins.precision), self.alive
        )

    def _save(self, output: Message) -> Outcome:
        self.alive()
        self.sources.store.put(self._key(self.lease.name), output.SerializeToString())
        return Outcome()

    def _load(self, stage: str, kind: type[Output], index: int = 0) -> Output:
        self.alive()
        return kind.FromString(self.sources.store.get(self._key(f"{stage}:{index}")))

    def _load_all(self, stage: str, kind: type[Output]) -> list[Output]:
        count = sum(stage_of(name) == stage for name in self.lease.record.steps)
        return [self._load(stage, kind, index) for index in range(count)]

    def _key(self, step: str) -> str:
        return f"{attempt_folder(self.lease.record, step)}/output"
