"""Faults that no score can make up for. Darkness and softness are judged against the movie's own."""

from heroframe.arrays import Array, FeatureSet, to_array
from heroframe.features import lettering
from heroframe.features.tone import Tone
from heroframe.results import SENSITIVE
from heroframe.runtime.tuning import Tuning
from heroframe.systems import faces, text
from heroframe.v1.stages_pb2 import Look

FEATURES = ("tone", "sharpness", "text", "usable", "card", "line_up", "face_measures", "lettering")


def faults(features: FeatureSet, look: Look, usable: float, tuning: Tuning, *, fading: bool) -> list[str]:
    """`usable` is the best estimate at hand of the chance that the frame is usable."""
    tuned, marked = tuning.faults, look.HasField("text") or look.HasField("lettering")
    # A watermark lowers `usable` on every frame, so there it is a poor witness.
    doubted = usable < tuned.doubted and not marked
    close_up = min(faces.score(features["face_measures"], look, tuning), usable) > tuned.close_up
    found = plain_faults(features, look, tuning, fading=fading, close_up=close_up)
    found["blown_out"] |= Tone(*features["tone"]).white_share > tuned.white_share and usable < tuned.white_usable
    # Whiskers and glints pass for faint text, so a doubtful sighting needs a second witness.
    found["text"] |= text.score(features["text"], look, tuning) < (tuned.doubtful_text if doubted else tuned.text)
    found["unusable"] |= usable < (tuned.unusable_marked if marked else tuned.unusable)
    found["unusable"] |= features["card"][0] > (tuned.card_marked if marked else tuned.card)
    found["unusable"] |= features["line_up"][0] > tuned.line_up
    return [name for name, present in found.items() if present]


def plain_faults(features: FeatureSet, look: Look, tuning: Tuning, *, fading: bool, close_up: bool) -> dict[str, bool]:
    """Whether each fault shows without the large networks."""
    tuned, tone = tuning.faults, Tone(*features["tone"])
    darkest = min(tuned.black_share * look.highlight + tuned.black_floor, tuned.black_highlight)
    softest = min(tuned.soft_share * look.sharpness, tuned.soft) * (tuned.close_up_share if close_up else 1)
    return {
        "black": (tone.blank and tone.mean < tuned.black_mean) or tone.highlight < darkest,
        "blown_out": tone.shadow > tuned.white_shadow,
        "fade": fading,
        "blurred": features["sharpness"][1] < softest,
        "text": subtitled(features["lettering"], look, tuning),
        "unusable": tone.blank,
    }


def subtitled(chance: Array, look: Look, tuning: Tuning) -> bool:
    watermark = to_array(look.lettering) if look.HasField("lettering") else 0
    return lettering.has_subtitle(chance * (1 - watermark), tuning.faults.subtitle)


def sensitive(features: FeatureSet, tuning: Tuning) -> list[str]:
    chances = zip(SENSITIVE, features["sensitive"], strict=True)
    return [name for name, chance in chances if chance > tuning.faults.sensitive]
