"""Turns the makers' checkpoints into ONNX graphs, without PyTorch.

Each tower becomes `tokens, positions → output`. Cutting a picture into patches and resampling the
position table happen outside the graph, so one graph serves every picture shape.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import onnx
from safetensors import safe_open

from heroframe.arrays import Array
from heroframe.runtime.device import Precision
from heroframe.runtime.graph import FUSED, Graph

_LAYERS = 12
_HEAD_WIDTH = 64


@dataclass(frozen=True)
class _Names:
    """What one checkpoint calls the parts of a transformer layer."""

    norms: tuple[str, str]
    projections: tuple[str, str, str]
    merge: str
    activation: str
    gains: tuple[str, str] | None = None
    feed_forward: tuple[str, str] = ("mlp.fc1", "mlp.fc2")
    epsilon: float = 1e-6


_DINO = _Names(
    ("norm1", "norm2"),
    ("attention.attention.query", "attention.attention.key", "attention.attention.value"),
    "attention.output.dense",
    "Gelu",
    ("layer_scale1.lambda1", "layer_scale2.lambda1"),
)
_SIGLIP = _Names(
    ("layer_norm1", "layer_norm2"),
    ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    "self_attn.out_proj",
    "FastGelu",
)
_VIT = replace(
    _DINO,
    norms=("layernorm_before", "layernorm_after"),
    gains=None,
    feed_forward=("intermediate.dense", "output.dense"),
    epsilon=1e-12,
)


class _Tower:
    def __init__(self, tensor: Callable[[str], Array], precision: Precision) -> None:
        self.tensor = tensor
        self.graph = Graph(precision)

    def dense(self, x: str, name: str, gain: Array | float = 1.0, **options: bool) -> str:
        weight, bias = self.tensor(f"{name}.weight").T, self.tensor(f"{name}.bias")
        return self.graph.dense(x, weight * gain, bias * gain, **options)

    def norm(self, x: str, name: str, epsilon: float = 1e-6) -> str:
        weight, bias = self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")
        return self.graph.op("LayerNormalization", x, weight, bias, epsilon=epsilon)

    def attend(self, query: str, key: str, value: str, width: int) -> str:
        heads = width // _HEAD_WIDTH
        return self.graph.op("MultiHeadAttention", query, key, value, num_heads=heads, domain=FUSED)

    def feed_forward(self, x: str, name: str, names: _Names, gain: Array | float = 1.0) -> str:
        hidden = self.graph.op(names.activation, self.dense(x, f"{name}.{names.feed_forward[0]}"), domain=FUSED)
        return self.dense(hidden, f"{name}.{names.feed_forward[1]}", gain, rectified=True)

    def embed_patches(self, name: str) -> tuple[str, int]:
        kernel = self.tensor(f"{name}.weight")
        width = len(kernel)
        weight = kernel.transpose(2, 3, 1, 0).reshape(-1, width)
        patches = self.graph.input("tokens", ["batch", "count", len(weight)])
        return self.graph.dense(patches, weight, self.tensor(f"{name}.bias"), quantise=False), width

    def encode(self, x: str, width: int, prefix: str, names: _Names) -> str:
        x = self.graph.op("Add", x, self.graph.input("positions", ["count", width]))
        for index in range(_LAYERS):
            layer = f"{prefix}.{index}"
            gains = [self.tensor(f"{layer}.{g}") for g in names.gains] if names.gains else [np.ones(1, "f4")] * 2
            normed = self.norm(x, f"{layer}.{names.norms[0]}", names.epsilon)
            query, key, value = (self.dense(normed, f"{layer}.{part}") for part in names.projections)
            attended = self.dense(self.attend(query, key, value, width), f"{layer}.{names.merge}", gains[0])
            x = self.graph.op("Add", x, attended)
            normed = self.norm(x, f"{layer}.{names.norms[1]}", names.epsilon)
            x = self.graph.op("Add", x, self.feed_forward(normed, layer, names, gains[1]))
        return x


def _with_class_token(tower: _Tower, prefix: str, names: _Names) -> tuple[str, Array]:
    projection = f"{prefix}embeddings.patch_embeddings.projection"
    x, width = tower.embed_patches(projection)
    x = tower.norm(tower.encode(x, width, f"{prefix}encoder.layer", names), f"{prefix}layernorm", names.epsilon)
    positions = tower.tensor(f"{prefix}embeddings.position_embeddings")[0].copy()
    # The class token enters as an empty patch whose position carries its value.
    positions[0] += tower.tensor(f"{prefix}embeddings.cls_token")[0, 0] - tower.tensor(f"{projection}.bias")
    return x, positions


def _dino(tower: _Tower) -> tuple[str, Array]:
    return _with_class_token(tower, "", _DINO)


def _imagenet(tower: _Tower) -> tuple[str, Array]:
    x, positions = _with_class_token(tower, "vit.", _VIT)
    logits = tower.dense(tower.graph.op("Gather", x, np.zeros(1, np.int64), axis=1), "classifier")
    return tower.graph.op("Softmax", logits), positions


def _siglip(tower: _Tower) -> tuple[str, Array]:
    graph, tensor, head = tower.graph, tower.tensor, "vision_model.head"
    x, width = tower.embed_patches("vision_model.embeddings.patch_embedding")
    x = tower.norm(tower.encode(x, width, "vision_model.encoder.layers", _SIGLIP), "vision_model.post_layernorm")
    weights = np.split(tensor(f"{head}.attention.in_proj_weight").T, 3, axis=1)
    biases = np.split(tensor(f"{head}.attention.in_proj_bias"), 3)
    # One learnt query pools the tokens; adding it to zeros repeats it over the batch.
    zeros = graph.op("Mul", graph.op("ReduceMean", x, axes=[1]), np.zeros(1))
    query = graph.op("Add", zeros, tensor(f"{head}.probe") @ weights[0] + biases[0])
    key, value = (graph.dense(x, weights[part], biases[part]) for part in (1, 2))
    pooled = tower.dense(tower.attend(query, key, value, width), f"{head}.attention.out_proj")
    refined = tower.feed_forward(tower.norm(pooled, f"{head}.layernorm"), head, _SIGLIP)
    return graph.op("Add", pooled, refined), tensor("vision_model.embeddings.position_embedding.weight")


def _siglip_text(tower: _Tower) -> tuple[str, Array]:
    positions = tower.tensor("text_model.embeddings.position_embedding.weight")
    width = positions.shape[1]
    x = tower.graph.input("tokens", ["batch", "count", width])
    x = tower.norm(tower.encode(x, width, "text_model.encoder.layers", _SIGLIP), "text_model.final_layer_norm")
    return tower.dense(x, "text_model.head"), positions


_TOWERS = {"dino": _dino, "imagenet": _imagenet, "siglip": _siglip, "siglip-text": _siglip_text}


def convert(name: str, checkpoint: Path, precision: Precision, folder: Path) -> None:
    """Write one tower into `folder`, as `model.onnx` with its weights and `positions.npy`."""
    with safe_open(checkpoint, "numpy") as weights:
        tower = _Tower(weights.get_tensor, precision)
        output, positions = _TOWERS[name](tower)
        if name == "siglip-text":
            words = weights.get_tensor("text_model.embeddings.token_embedding.weight")
            np.save(folder / "words.npy", words.astype(np.float16))
    np.save(folder / "positions.npy", positions)
    model = tower.graph.model(output, ["batch", "outputs", "width"])
    # Weights in a file of their own are mapped rather than parsed, which loads faster.
    onnx.save(model, folder / "model.onnx", save_as_external_data=True, location="model.weights")
