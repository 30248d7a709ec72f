"""SigLIP's text tower: sentences as points in the same space as pictures."""

import string
import threading
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from heroframe.arrays import Array, load_array, unit
from heroframe.runtime.checkpoints import prepare
from heroframe.runtime.device import Device

_END = 1
# The tower was trained on lower-case text without punctuation.
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
# In int8 a few huge activations swamp the rest, and sentences lose their meaning.
TEXT_DEVICE = Device("cpu", "fp32")
_ONE_TOWER = threading.Lock()


class TextTower:
    """It holds 0.4 GB, so it is kept no longer than it is needed."""

    def __init__(self) -> None:
        from sentencepiece import SentencePieceProcessor

        folder = prepare("siglip-text", TEXT_DEVICE.precision)
        self._tokenizer = SentencePieceProcessor(str(folder / "spiece.model"))
        self._session = TEXT_DEVICE.open(folder / "model.onnx")
        self._positions, self._words = (load_array(folder / name) for name in ("positions.npy", "words.npy"))

    def embed(self, sentences: Sequence[str]) -> Array:
        """One unit vector for each sentence. Words past the tower's 63 tokens are ignored."""
        vectors = []
        for sentence in sentences:
            ids = self._tokenizer.encode(sentence.lower().translate(_NO_PUNCTUATION))[: len(self._positions) - 1]
            tokens = self._words[ids + [_END] * (len(self._positions) - len(ids))].astype(np.float32)
            vectors.append(self._session.run(None, {"tokens": tokens[None], "positions": self._positions})[0][0, -1])
        return unit(np.array(vectors))


@lru_cache(64)
def embed_text(sentences: tuple[str, ...]) -> Array:
    with _ONE_TOWER:
        return TextTower().embed(sentences)
