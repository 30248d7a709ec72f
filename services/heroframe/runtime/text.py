"""SigLIP's text tower: sentences as points in the same space as pictures."""

import string
from collections.abc import Sequence

import numpy as np
from safetensors import safe_open
from sentencepiece import SentencePieceProcessor

from heroframe.arrays import Array, load_array, unit
from heroframe.runtime.backbones import CHECKPOINTS, prepare
from heroframe.runtime.device import Device

_END = 1
# The tower was trained on lower-case text without punctuation.
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
# In int8 a few huge activations swamp the rest, and sentences lose their meaning.
_DEVICE = Device("cpu", "fp32")


def embed_text(sentences: Sequence[str]) -> Array:
    """One unit vector for each sentence. Words past the tower's 63 tokens are ignored."""
    checkpoint, folder = CHECKPOINTS["siglip-text"], prepare("siglip-text", _DEVICE.precision)
    tokenizer = SentencePieceProcessor(str(checkpoint.fetch("spiece.model")))
    session, positions = _DEVICE.open(folder / "model.onnx"), load_array(folder / "positions.npy")
    vectors = []
    with safe_open(checkpoint.fetch(), "numpy") as weights:
        table = weights.get_slice("text_model.embeddings.token_embedding.weight")
        for sentence in sentences:
            ids = tokenizer.encode(sentence.lower().translate(_NO_PUNCTUATION))[: len(positions) - 1]
            ids += [_END] * (len(positions) - len(ids))
            tokens = np.concatenate([table[index : index + 1] for index in ids])
            vectors.append(session.run(None, {"tokens": tokens[None], "positions": positions})[0][0, -1])
    return unit(np.array(vectors))
