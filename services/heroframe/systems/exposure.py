"""Does the picture use the range from shadow to highlight, without losing either?"""

from heroframe.arrays import Array
from heroframe.features.tone import Tone
from heroframe.v1.stages_pb2 import Look


def score(measured: Array, look: Look) -> float:
    tone = Tone(*measured)
    lit = min(tone.highlight / 0.6, 1)
    ranged = min((tone.highlight - tone.shadow) / 0.55, 1)
    return float((lit * ranged) ** 0.5 * (1 - tone.black_share**3) * (1 - tone.white_share) ** 2)
