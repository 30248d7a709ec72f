"""Faults that no score can make up for. Darkness and softness are judged against the movie's own."""

from heroframe.arrays import Array, FeatureSet, to_array
from heroframe.features import lettering
from heroframe.features.tone import Tone
from heroframe.results import SENSITIVE
from heroframe.systems import faces, text
from heroframe.v1.stages_pb2 import Look

FEATURES = ("tone", "sharpness", "text", "usable", "faces", "lettering")
_SOFT = 0.36
_SENSITIVE_CHANCE = 0.6


def faults(features: FeatureSet, look: Look, usable: float, *, fading: bool) -> list[str]:
    """`usable` is the best estimate at hand of the chance that the frame is usable."""
    marked = look.HasField("text") or look.HasField("lettering")
    # A watermark lowers `usable` on every frame, so there it is a poor witness.
    doubted = usable < 0.9 and not marked
    close_up = faces.score(features["faces"], look) > 0.6 and usable > 0.6
    found = plain_faults(features, look, fading=fading, close_up=close_up)
    found["blown_out"] |= Tone(*features["tone"]).white_share > 0.5 and usable < 0.8
    # Whiskers and glints pass for faint text, so a doubtful sighting needs a second witness.
    found["text"] |= text.score(features["text"], look) < (0.35 if doubted else 0.12)
    found["unusable"] |= usable < (0.15 if marked else 0.3)
    return [name for name, present in found.items() if present]


def plain_faults(features: FeatureSet, look: Look, *, fading: bool, close_up: bool) -> dict[str, bool]:
    """Whether each fault shows without the large networks."""
    tone = Tone(*features["tone"])
    # A close-up is mostly skin and a blurred background, and so has little fine detail even when sharp.
    smooth = 0.75 if close_up else 1
    return {
        "black": (tone.blank and tone.mean < 0.2) or tone.highlight < min(0.22 * look.highlight + 0.02, 0.16),
        "blown_out": tone.shadow > 0.8,
        "fade": fading,
        "blurred": features["sharpness"][1] < min(0.6 * look.sharpness, _SOFT) * smooth,
        "text": subtitled(features["lettering"], look),
        "unusable": tone.blank,
    }


def subtitled(chance: Array, look: Look) -> bool:
    watermark = to_array(look.lettering) if look.HasField("lettering") else 0
    return lettering.has_subtitle(chance * (1 - watermark))


def sensitive(features: FeatureSet) -> list[str]:
    return [name for name, chance in zip(SENSITIVE, features["sensitive"], strict=True) if chance > _SENSITIVE_CHANCE]
