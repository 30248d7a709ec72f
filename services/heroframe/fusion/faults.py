"""Faults that no score can make up for. Darkness and softness are judged against the movie's own."""

from heroframe.arrays import FeatureSet
from heroframe.features.tone import Tone
from heroframe.systems import text
from heroframe.v1.stages_pb2 import Look

FEATURES = ("tone", "sharpness", "text", "glance")
_SOFT = 0.36


def faults(features: FeatureSet, look: Look, usable: float, *, fading: bool) -> list[str]:
    """`usable` is the best estimate at hand of the chance that the frame is usable."""
    tone = Tone(*features["tone"])
    # A watermark lowers `usable` on every frame, so there it is no witness.
    doubted = usable < 0.9 and not look.HasField("text")
    found = {
        "black": (tone.blank and tone.mean < 0.2) or tone.highlight < min(0.22 * look.highlight + 0.02, 0.16),
        "blown_out": tone.shadow > 0.8 or (tone.white_share > 0.5 and usable < 0.8),
        "fade": fading,
        "blurred": features["sharpness"][1] < min(0.6 * look.sharpness, _SOFT),
        # Whiskers and glints pass for faint text, so a doubtful sighting needs a second witness.
        "text": text.score(features["text"], look) < (0.35 if doubted else 0.12),
        "unusable": tone.blank or usable < 0.3,
    }
    return [name for name, present in found.items() if present]
