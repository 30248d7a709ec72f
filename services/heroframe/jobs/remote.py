"""`Models` behind a stage's gRPC server, which holds the one copy of the weights."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import grpc

from heroframe.arrays import Array, FeatureSet, Picture, pack, to_array, to_tensor, unpack
from heroframe.channels import DIRECT_OPTIONS, bearer
from heroframe.jobs.settings import Settings
from heroframe.models import Opinions
from heroframe.runtime.bundle import Bundle
from heroframe.runtime.device import Device
from heroframe.status import from_rpc
from heroframe.v1 import stage_services_pb2 as messages
from heroframe.v1 import stage_services_pb2_grpc as stubs
from heroframe.v1.stages_pb2 import Look, SystemScores

DEADLINE_SECONDS = 45
# Each answer shows that the step is alive, and lets a cancelled one stop. A GPU wants them all at once.
_PICTURES_A_CALL = {"cpu": 4, "cuda": 64}
# The shots of a long film would not fit in one request.
_SCORED_A_CALL = 64


class StageServers:
    """Stubs for the three, on blocking channels or, given `grpc.aio`, on asynchronous ones."""

    def __init__(self, settings: Settings, flavour: Any = grpc) -> None:
        addresses = (settings.extractor_address, settings.scorer_address, settings.fuser_address)
        self.channels = [flavour.insecure_channel(address, DIRECT_OPTIONS) for address in addresses]
        self.features = stubs.FeatureServiceStub(self.channels[0])
        self.scoring = stubs.ScoringServiceStub(self.channels[1])
        self.fusion = stubs.FusionServiceStub(self.channels[2])
        self.metadata = bearer(settings.service_key.get_secret_value() if settings.service_key else None)

    def call(self, method: Any, request: Any) -> Any:
        try:
            return method(request, metadata=self.metadata, timeout=DEADLINE_SECONDS)
        except grpc.RpcError as error:
            raise from_rpc(error, "the stage server") from error


@dataclass
class RemoteModels:
    servers: StageServers
    bundle: Bundle
    device: Device
    alive: Callable[[], None]

    def describe(self, pictures: Sequence[Picture], names: Sequence[str]) -> list[FeatureSet]:
        described: list[FeatureSet] = []
        # The screen is so quick that a call for every few pictures would cost more than it does.
        size = len(pictures) if list(names) == ["screen"] else _PICTURES_A_CALL[self.device.name]
        for start in range(0, len(pictures), size):
            self.alive()
            request = messages.DescribeRequest(
                images=[messages.ImageInput(pixels=to_tensor(p)) for p in pictures[start : start + size]],
                descriptors=names,
                model_version=self.bundle.version,
                precision=self.device.precision,
            )
            described += map(unpack, self.servers.call(self.servers.features.Describe, request).features)
        return described

    def embed(self, sentences: Sequence[str]) -> Array:
        self.alive()
        request = messages.EmbedTextRequest(sentences=sentences)
        return to_array(self.servers.call(self.servers.features.EmbedText, request).vectors)

    def score(self, described: Sequence[FeatureSet], look: Look) -> list[Opinions]:
        opinions: list[Opinions] = []
        for start in range(0, len(described), _SCORED_A_CALL):
            self.alive()
            features = map(pack, described[start : start + _SCORED_A_CALL])
            request = messages.ScoreRequest(features=features, look=look, model_version=self.bundle.version)
            opinions += (dict(row.values) for row in self.servers.call(self.servers.scoring.Score, request).scores)
        return opinions

    def fuse(self, opinions: Sequence[Opinions]) -> list[float]:
        request = messages.FuseRequest(
            scores=[SystemScores(values=row) for row in opinions], model_version=self.bundle.version
        )
        return list(self.servers.call(self.servers.fusion.Fuse, request).scores)
