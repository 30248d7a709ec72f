"""The screen's network in PyTorch: MobileNetV4's small convolutional trunk, under a head that also reads the faces."""

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from heroframe.arrays import Array
from heroframe.features.screen import FACE_VALUES
from heroframe.runtime.checkpoints import Checkpoint
from heroframe.runtime.graph import Graph

START = Checkpoint("timm/mobilenetv4_conv_small.e2400_r224_in1k", "331fb803779522b685cf942e15f914fb6741c1eb")
WIDTH, _HIDDEN = 960, 256
_STAGE_BLOCKS = 6
# From levels between -1 and 1 to the scale that the trunk was first trained on.
_GAIN = 0.5 / np.array([0.229, 0.224, 0.225])
_SHIFT = (0.5 - np.array([0.485, 0.456, 0.406])) / np.array([0.229, 0.224, 0.225])
# Brings the faces' values to about the spread of the trunk's.
_FACE_GAIN = 5.0


class ScreenNetwork(nn.Module):
    def __init__(self, opinions: int, embeddings: int) -> None:
        """It gives `opinions` values, the first of which is the score's log-odds."""
        super().__init__()
        self._start = load_file(START.fetch())
        pairs = ((f"blocks.{stage}.{index}", 2 - index) for stage in (0, 1) for index in (0, 1))
        self.stem = nn.Sequential(
            self._layer("conv_stem", "bn1", 2), *(self._layer(f"{n}.conv", f"{n}.bn1", stride) for n, stride in pairs)
        )
        self.blocks = nn.ModuleList(self._block(stage, index) for stage in (2, 3) for index in range(_STAGE_BLOCKS))
        self.last = self._layer("blocks.4.0.conv", "blocks.4.0.bn1")
        self.hidden, self.opinions = nn.Linear(WIDTH + FACE_VALUES, _HIDDEN), nn.Linear(_HIDDEN, opinions)
        self.embeddings = nn.Linear(WIDTH, embeddings)

    def forward(self, pixels: Tensor, faces: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The opinions, the pooled features, and the map of every sixteenth pixel."""
        # The first layers do not learn: they would take most of the time.
        with torch.no_grad():
            gain, shift = (torch.tensor(values, dtype=torch.float32)[:, None, None] for values in (_GAIN, _SHIFT))
            x = middle = self.blocks[0].eval()(self.stem.eval()(pixels * gain + shift))
        for number, block in enumerate(self.blocks[1:], 1):
            middle = x if number == _STAGE_BLOCKS else middle
            x = block(x) + x if number % _STAGE_BLOCKS else block(x)
        pooled = nn.functional.dropout(self.last(x).mean((2, 3)), 0.15, self.training)
        return self.opinions(self.hidden(torch.cat([pooled, _FACE_GAIN * faces], 1)).relu()), pooled, middle

    def write(self, graph: Graph) -> tuple[str, str, str]:
        """The same as `forward`, with the log-odds alone of the opinions."""
        x = graph.op("Mul", graph.input("pixels", ["batch", 3, "height", "width"]), _GAIN[:, None, None])
        x = middle = _write(graph, self.stem, graph.op("Add", x, _SHIFT[:, None, None]))
        for number, block in enumerate(self.blocks):
            middle = x if number == _STAGE_BLOCKS else middle
            x = graph.op("Add", _write(graph, block, x), x) if number % _STAGE_BLOCKS else _write(graph, block, x)
        pooled = graph.op("Flatten", graph.op("GlobalAveragePool", _write(graph, nn.Sequential(self.last), x)))
        faces = graph.op("Mul", graph.input("faces", ["batch", FACE_VALUES]), np.array(_FACE_GAIN))
        (weight, bias), (outer, level) = _values(self.hidden), _values(self.opinions)
        hidden = graph.op("Relu", graph.dense(graph.op("Concat", pooled, faces, axis=1), weight.T, bias))
        return graph.dense(hidden, outer[:1].T, level[:1]), pooled, middle

    def _block(self, stage: int, index: int) -> nn.Sequential:
        """An inverted bottleneck. The first of each stage halves the map."""
        names = {part: f"blocks.{stage}.{index}.{part}" for part in ("dw_start", "pw_exp", "dw_mid", "pw_proj")}
        return nn.Sequential(
            *(
                self._layer(
                    f"{name}.conv", f"{name}.bn", 1 + (part == "dw_mid" and not index), part in ("pw_exp", "dw_mid")
                )
                for part, name in names.items()
                if f"{name}.conv.weight" in self._start
            )
        )

    def _layer(self, conv: str, norm: str, stride: int = 1, rectified: bool = True) -> nn.Sequential:
        kernel = self._start[f"{conv}.weight"]
        width, reads, side, _ = kernel.shape
        groups = width if reads == 1 else 1
        layers = (
            nn.Conv2d(reads * groups, width, side, stride, side // 2, groups=groups, bias=False),
            nn.BatchNorm2d(width, momentum=0.02),
        )
        for layer, name in zip(layers, (conv, norm), strict=True):
            layer.load_state_dict({key: self._start[f"{name}.{key}"] for key in layer.state_dict()})
        return nn.Sequential(*layers, *[nn.ReLU()] * rectified)


def _write(graph: Graph, layers: nn.Module, x: str) -> str:
    for layer in layers.children():
        conv, norm, *rectified = layer.children()
        x = write_conv(graph, nn.utils.fuse_conv_bn_eval(conv, norm), x)  # type: ignore[type-var, arg-type]
        x = graph.op("Relu", x) if rectified else x
    return x


def write_conv(graph: Graph, conv: nn.Conv2d, x: str) -> str:
    return graph.op("Conv", x, *_values(conv), strides=conv.stride, pads=conv.padding * 2, group=conv.groups)


def _values(layer: nn.Module) -> list[Array]:
    return [part.detach().numpy() for part in layer.parameters()]
