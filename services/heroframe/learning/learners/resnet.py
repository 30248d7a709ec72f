"""A fine-tuned ResNet, as in the paper's section 6: FixRes training, and scores averaged over resolutions."""

import tempfile
from pathlib import Path
from typing import Any, Self

import cv2
import numpy as np
import onnx
from sklearn.base import BaseEstimator

from heroframe.arrays import Array
from heroframe.features import PIXELS_SIDE
from heroframe.learning.learners.dense import SEEDING, shuffled_batches
from heroframe.runtime.checkpoints import Checkpoint

_CHECKPOINT = Checkpoint("microsoft/resnet-18", "65a5785d9156231087c481e0c7dd33a5ff6f7e3e")
_TRAIN_SIDE = 96
_TEST_SIDES = (112, 128, 160)


class FineTunedResNet(BaseEstimator):  # type: ignore[misc]
    """It reads the descriptor `pixels`."""

    takes_raw_rows = True

    def __init__(self, epochs: int = 4) -> None:
        self.epochs = epochs

    def fit(self, rows: Array, targets: Array) -> Self:
        import torch

        self.network, random = _network(), np.random.default_rng(0)
        pictures, wanted = rows.reshape(-1, PIXELS_SIDE, PIXELS_SIDE, 3), torch.tensor(targets, dtype=torch.float32)
        head = list(self.network.head.parameters())
        # FixRes: learn from small, tight crops; then fit only the head and the batch norms to the test size.
        for side, tightest, epochs, body_rate in ((_TRAIN_SIDE, 0.55, self.epochs, 1e-4), (_TEST_SIDES[1], 0.85, 1, 0)):
            self.network.train().body.requires_grad_(body_rate > 0)
            optimiser = torch.optim.AdamW(
                [{"params": head}, {"params": self.network.body.parameters(), "lr": body_rate}], 2e-3
            )
            for batch in shuffled_batches(len(rows), 16, epochs):
                crops = np.array([_augmented(pictures[row], side, tightest, random) for row in batch])
                optimiser.zero_grad()
                scores = self.network.at_one_size(torch.tensor(crops).permute(0, 3, 1, 2))[:, 0]
                torch.nn.functional.binary_cross_entropy_with_logits(scores, wanted[batch]).backward()  # type: ignore[no-untyped-call]
                optimiser.step()
        self.network.eval()
        return self

    def predict(self, rows: Array) -> Array:
        import torch

        with torch.no_grad():
            return np.concatenate(
                [
                    self.network(batch)[:, 0].numpy()
                    for batch in torch.split(torch.tensor(rows, dtype=torch.float32), 32)
                ]
            )

    def onnx_model(self) -> onnx.ModelProto:
        import torch

        with SEEDING, tempfile.TemporaryDirectory() as folder:  # The exporter is not safe on two threads either.
            example, path = torch.zeros(2, PIXELS_SIDE**2 * 3), Path(folder) / "model.onnx"
            torch.onnx.export(
                self.network, (example,), path, input_names=["X"], dynamic_shapes=[{0: "rows"}], verbose=False
            )
            return onnx.load(path)


def _augmented(picture: Array, side: int, tightest: float, random: np.random.Generator) -> Array:
    size = round(PIXELS_SIDE * random.uniform(tightest, 1))
    top, left = random.integers(PIXELS_SIDE - size + 1, size=2)
    crop = cv2.resize(
        picture[top : top + size, left : left + size].astype(np.float32), (side, side), interpolation=cv2.INTER_AREA
    )
    jittered: Array = crop[:, :: random.choice([1, -1])] * random.uniform(0.85, 1.15) * random.uniform(0.95, 1.05, 3)
    return jittered.astype(np.float32)


def _network() -> Any:
    import torch
    from safetensors.torch import load_file

    with SEEDING:
        from transformers import ResNetConfig, ResNetModel

        body = ResNetModel(ResNetConfig.from_json_file(_CHECKPOINT.fetch("config.json")))
    body.load_state_dict(
        {
            name.removeprefix("resnet."): value
            for name, value in load_file(_CHECKPOINT.fetch()).items()
            if name.startswith("resnet.")
        }
    )

    class Network(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.body, self.head = body, torch.nn.Linear(body.config.hidden_sizes[-1], 1)
            for values in self.head.parameters():
                torch.nn.init.zeros_(values)

        def at_one_size(self, pixels: Any) -> Any:
            mean, deviation = torch.tensor([[123.675, 116.28, 103.53], [58.395, 57.12, 57.375]]).reshape(2, 3, 1, 1)
            return self.head(self.body((pixels - mean) / deviation).last_hidden_state.mean(dim=(2, 3)))

        def forward(self, rows: Any) -> Any:
            pixels = rows.reshape(-1, PIXELS_SIDE, PIXELS_SIDE, 3).permute(0, 3, 1, 2)
            return sum(
                self.at_one_size(torch.nn.functional.interpolate(pixels, (side, side), mode="bilinear"))
                for side in _TEST_SIDES
            ) / len(_TEST_SIDES)

    return Network()
