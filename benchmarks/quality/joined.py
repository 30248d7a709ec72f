"""Films whose transitions are known, made by ffmpeg from footage that no network has learnt from."""

import json
import random
import subprocess
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from benchmarks.masters import CORPUS, cache_path
from benchmarks.quality.films import UNSEEN, plain
from benchmarks.quality.grading import LABELS
from heroframe.learning.shipped.tables import read_table

_TAKES, _UNSEEN_RATE, _SHORTEST_TAKE = 16, 24, 3
_JOINS = {
    "cut": [""],
    "dissolve": ["fade", "fade", "fade", "dissolve", "fadeblack", "fadewhite"],
    "wipe": [
        "wipeleft",
        "wiperight",
        "wipeup",
        "wipedown",
        "circleopen",
        "circleclose",
        "radial",
        "diagtl",
        "horzopen",
        "vertclose",
        "smoothleft",
        "wipetl",
        "slideleft",
    ],
}


@dataclass(frozen=True)
class Transition:
    kind: str
    start: float
    end: float


def joined_film(seed: int) -> tuple[Path, list[Transition]]:
    """Sixteen takes. A third are fast pans across a photo, and a third have flashes."""
    movie, dice = cache_path(f"joined-{seed}.mp4"), random.Random(seed)
    if not (facts := movie.with_suffix(".json")).exists():
        rate, footage, photos = (
            dice.choice([24, 24, 25, 30, 50]),
            _shots(),
            sorted(CORPUS.glob("stills/oasis/images/*")),
        )
        inputs, filters, truth, end = list[object](), [], [], 0.0
        for number, (film, start, length) in enumerate(dice.sample(footage, _TAKES)):
            seconds, chain = min(int(length), dice.randint(3, 5)), "scale=640:360"
            if dice.random() < 1 / 3:
                inputs += ["-loop", 1, "-framerate", rate, "-t", seconds + 1, "-i", dice.choice(photos)]
                chain = f"scale=1600:-2,crop=640:360:'abs(mod(t*{dice.randint(500, 1600)},1920)-960)'"
            else:
                inputs += ["-ss", start, "-t", length, "-i", film]
            if dice.random() < 1 / 3:
                flash = f"between(t,{seconds / 2},{seconds / 2 + dice.choice([0.03, 0.07, 0.12])})"
                chain += f",eq=brightness={dice.uniform(0.4, 1):.2f}:enable='{flash}'"
            filters.append(
                f"[{number}]{chain},setsar=1,format=yuv420p,fps={rate},trim=0:{seconds},settb=AVTB[t{number}]"
            )
            kind = dice.choice(list(_JOINS))
            overlap = dice.choice([0.25, 0.5, 0.75, 1, 1.25]) * (kind != "cut") * (number > 0)
            fade = f"xfade={dice.choice(_JOINS[kind])}:{overlap}:{end - overlap}" if overlap else "concat"
            filters.append(f"[j{number - 1}][t{number}]{fade}[j{number}]" if number else "[t0]null[j0]")
            truth += [(kind, end - overlap, end)] * (number > 0)
            end += seconds - overlap
        output = ["-map", f"[j{_TAKES - 1}]", "-r", rate, "-pix_fmt", "yuv420p", "-preset", "veryfast", "-y", movie]
        command = ["ffmpeg", "-v", "error", *inputs, "-filter_complex", ";".join(filters), *output]
        subprocess.run(list(map(str, command)), check=True, stdin=subprocess.DEVNULL)
        facts.write_text(json.dumps(truth))
    return movie, [Transition(*fields) for fields in json.loads(facts.read_text())]


def _shots() -> list[tuple[Path, float, float]]:
    """Those of the unseen films that lie between two cuts and are long enough: each with its start and length."""
    rows = [row for row in read_table(LABELS / "cuts.csv") if row["file"] in UNSEEN]
    return [
        (plain(a["file"]), (int(a["last"]) + 1) / _UNSEEN_RATE, length)
        for a, b in pairwise(rows)
        if a["kind"] == b["kind"] == "cut" and a["file"] == b["file"]
        if (length := (int(b["first"]) - int(a["last"]) - 2) / _UNSEEN_RATE) >= _SHORTEST_TAKE
    ]
