"""Does the picture use the range from shadow to highlight, without losing either?"""

from heroframe.arrays import Array
from heroframe.features.tone import Tone
from heroframe.runtime.tuning import Tuning
from heroframe.v1.stages_pb2 import Look


def score(measured: Array, look: Look, tuning: Tuning) -> float:
    tone = Tone(*measured)
    lit = min(tone.highlight / tuning.exposure.highlight, 1)
    ranged = min((tone.highlight - tone.shadow) / tuning.exposure.range, 1)
    return float((lit * ranged) ** 0.5 * (1 - tone.black_share**3) * (1 - tone.white_share) ** 2)
