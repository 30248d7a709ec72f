"""`FeatureService`, `ScoringService` and `FusionService`."""

import asyncio
import io
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np

from heroframe.arrays import Picture, pack, to_array, to_tensor, unpack
from heroframe.errors import HeroframeError, Reason, about, invalid
from heroframe.jobs.bundles import Bundles
from heroframe.limits import MAX_PROMPT_CHARACTERS, MAX_SENTENCES, MAX_STILLS
from heroframe.media.stills import read_still
from heroframe.models import LocalModels, features_used, fuse_opinions, score_features
from heroframe.parallel import cores
from heroframe.runtime.backbones import Backbones
from heroframe.runtime.device import Device
from heroframe.runtime.text import embed_text
from heroframe.v1 import stage_services_pb2 as messages
from heroframe.v1.stages_pb2 import Features, SystemScores

# On a GPU, each thread that waits adds one picture to the next batch.
_GPU_THREADS = 64


class FeatureService:
    def __init__(self, bundles: Bundles, device: Device) -> None:
        self._bundles = bundles
        self._device = device
        self._backbones = cache(Backbones)
        self._threads = ThreadPoolExecutor(_GPU_THREADS if device.name == "cuda" else cores())

    def load(self) -> None:
        models = LocalModels(self._bundles.default, self._device, self._backbones(self._device))
        models.describe([np.zeros((9, 16, 3), np.uint8)], [*features_used(models.bundle), "screen", "expression"])
        # That picture has no eyes to measure.
        self._backbones(self._device).convnet("iris")

    async def GetDevice(self, request: messages.GetDeviceRequest, tenant: str) -> messages.GetDeviceResponse:
        return messages.GetDeviceResponse(device=self._device.name, precision=self._device.precision)

    async def EmbedText(self, request: messages.EmbedTextRequest, tenant: str) -> messages.EmbedTextResponse:
        if not 0 < len(request.sentences) <= MAX_SENTENCES or max(map(len, request.sentences)) > MAX_PROMPT_CHARACTERS:
            raise invalid(f"send 1 to {MAX_SENTENCES} sentences, each of up to {MAX_PROMPT_CHARACTERS:,} characters")
        vectors = await asyncio.to_thread(embed_text, tuple(request.sentences))
        return messages.EmbedTextResponse(vectors=to_tensor(vectors))

    async def Describe(self, request: messages.DescribeRequest, tenant: str) -> messages.DescribeResponse:
        if len(request.images) > MAX_STILLS:
            raise HeroframeError(
                Reason.LIMIT_EXCEEDED, f"there are {len(request.images)} images; the limit is {MAX_STILLS}"
            )
        if request.precision not in ("", "int8", "fp16"):
            raise invalid("precision must be int8 or fp16")
        device = Device(self._device.name, request.precision or self._device.precision)  # type: ignore[arg-type]
        backbones = self._backbones(device)

        def describe(index: int) -> Features:
            models = LocalModels(self._bundles[request.model_version], device, backbones)
            return pack(
                models.describe(
                    [_picture(request.images[index], index)], request.descriptors or features_used(models.bundle)
                )[0]
            )

        loop = asyncio.get_running_loop()
        work = [loop.run_in_executor(self._threads, describe, index) for index in range(len(request.images))]
        try:
            return messages.DescribeResponse(features=await asyncio.gather(*work))
        finally:
            for waiting in work:
                waiting.cancel()


def _picture(image: messages.ImageInput, index: int) -> Picture:
    with about(f"image {index}"):
        if not image.HasField("pixels"):
            return read_still(io.BytesIO(image.file))
        pixels = to_array(image.pixels)
        if pixels.dtype != np.uint8 or pixels.ndim != 3 or pixels.shape[2] != 3 or not pixels.size:
            raise invalid("pixels must be 8-bit, height by width by 3")
    return pixels


class ScoringService:
    def __init__(self, bundles: Bundles) -> None:
        self._bundles = bundles

    def load(self) -> None:
        self._bundles.default.open_all()

    async def Score(self, request: messages.ScoreRequest, tenant: str) -> messages.ScoreResponse:
        def score() -> list[SystemScores]:
            bundle = self._bundles[request.model_version]
            return [SystemScores(values=score_features(bundle, unpack(row), request.look)) for row in request.features]

        return messages.ScoreResponse(scores=await asyncio.to_thread(score))


class FusionService:
    def __init__(self, bundles: Bundles) -> None:
        self._bundles = bundles

    def load(self) -> None:
        self._bundles.default.open_all()

    async def Fuse(self, request: messages.FuseRequest, tenant: str) -> messages.FuseResponse:
        def fuse() -> list[float]:
            return [fuse_opinions(self._bundles[request.model_version], row.values) for row in request.scores]

        scores = await asyncio.to_thread(fuse)
        return messages.FuseResponse(scores=scores, ranking=sorted(range(len(scores)), key=lambda row: -scores[row]))
