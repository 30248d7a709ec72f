"""The films that picks are judged on: as they are, and dressed as a broadcaster's copy would be."""

import random
import tempfile
from pathlib import Path

from benchmarks.masters import CORPUS, made
from heroframe.media.probe import probe
from heroframe.media.source import FileSource

# Those that Hecate's picks exist for, each with its work.
WORKS = {
    "bunny.mp4": "bunny",
    "sintel-trailer.mp4": "sintel",
    "steel-battle.webm": "steel",
    "steel-opening.mp4": "steel",
    "steel-teaser.mp4": "steel",
}
# Nothing was trained or tuned on these.
UNSEEN = ("agent-327.mp4", "cosmos-excerpt.mp4")
_LINES = (
    "I told you not to come back here.",
    "Wait.",
    "Nous n'avons plus le temps,\\Nil faut partir ce soir.",
    "Где ты был всё это время?",
    "もう戻れないんだ",
    "لن أتركك وحدك أبدا",
    "우리는 끝까지 간다",
    "तुम यहाँ क्या कर रहे हो?",
)
_CARDS = ("A NORTHLIGHT PICTURE", "THIS WINTER", "RATED 12\\NMild peril", "COMING SOON")
_SCRIPT = """[Script Info]
PlayResX: 640
PlayResY: 400
[V4+ Styles]
Format: Name, Fontname, Fontsize, PrimaryColour, Outline, Alignment, MarginV, Bold
Style: line,Noto Sans,26,&HFFFFFF,1.5,2,52,0
Style: card,Noto Serif,46,&H80D0F0,0,5,0,1
Style: logo,DejaVu Sans,24,&H40FFFFFF,0,9,48,1
[Events]
Format: Start, End, Style, Text
"""
_SUBTITLED_SHARE, _CARD_EVERY_SECONDS = 0.35, 20


def plain(name: str) -> Path:
    return CORPUS / "films" / name


def dressed(name: str) -> Path:
    """With a mild grade, bars, a corner logo, subtitles in six scripts for a third of the time, and cards.

    libass draws them, so they look unlike the lettering that the model learnt from.
    """
    seconds, dice = round(probe(FileSource(plain(name))).movie.duration_seconds), random.Random(name)
    events = [(0, seconds + 1, "logo", "◆ KTV 4  \\h")]
    for start in range(0, seconds, 2):
        if start % _CARD_EVERY_SECONDS == 8:
            events.append((start, start + 2, "card", dice.choice(_CARDS)))
        elif dice.random() < _SUBTITLED_SHARE:
            events.append((start, start + 2, "line", dice.choice(_LINES)))
    with tempfile.NamedTemporaryFile("w", suffix=".ass", encoding="utf-8") as script:
        script.write(_SCRIPT)
        for start, end, style, text in events:
            script.write(f"Dialogue: 0:{start // 60}:{start % 60}.00,0:{end // 60}:{end % 60}.00,{style},{text}\n")
        script.flush()
        filters = (
            "lutyuv=y=16+(val-16)*0.9:u=128+(val-128)*0.9:v=128+(val-128)*0.9",
            f"drawbox=c=0x18202c:t=fill:enable=eq(mod(floor(t/2)\\,{_CARD_EVERY_SECONDS // 2})\\,4)",
            "pad=iw:2*round(ih*0.625):0:-1",
            f"ass={script.name}",
        )
        return made(
            f"dressed-mild-{Path(name).stem}.mp4",
            plain(name),
            f"-vf {','.join(filters)} -preset veryfast -crf 20 -g 96",
        )
