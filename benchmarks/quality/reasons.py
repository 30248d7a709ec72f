"""Whether what is said of a pick is true, by a blind grader's account."""

from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks.quality.films import plain
from benchmarks.quality.grading import Question
from benchmarks.quality.runs import picks_of
from benchmarks.tables import share
from heroframe.artwork.framing import sides_of
from heroframe.features.landmarks import square_around
from heroframe.runtime.bundle import Bundle

_FACTS = Question("pick-facts", "facts-rubric.md", "keys")
_FACE = Question("pick-faces", "faces-rubric.md", "label")
_PICKS = 30


def reasons_table(groups: dict[str, Sequence[str]]) -> Iterator[list[str]]:
    """The grader is not told which reasons a pick carries."""
    picks = {
        title: [pick for film in films for pick in picks_of(plain(film), film, _PICKS)]
        for title, films in groups.items()
    }
    facts = _FACTS.answers({pick.name: pick.picture for some in picks.values() for pick in some})
    yield ["Reason", *(f"True, of {len(some)} picks from {title}" for title, some in picks.items())]
    for system in (system for system in reversed(Bundle.load().manifest.systems) if system.praise):
        carrying = ([pick for pick in some if system.praise in pick.frame.reasons] for some in picks.values())
        yield [system.praise, *(share([system.name in facts[pick.name].split() for pick in some]) for some in carrying)]


def claimed_faces_table() -> Iterator[list[str]]:
    """On people who sign to the camera, and people who are seen from behind."""
    crops = {
        f"{pick.name}#{number}": square_around(sides_of(face) * np.tile(pick.picture.shape[1::-1], 2), 1.4).cut_from(
            pick.picture, 186
        )
        for film in ("signing.mp4", "backs.mp4")
        for pick in picks_of(plain(film), film)
        for number, face in enumerate(pick.frame.faces)
    }
    labels = _FACE.answers(crops)
    yield ["Film", "Picks", "Faces that they name", "With closed eyes", "That are no face"]
    for film in ("signing.mp4", "backs.mp4"):
        seen = [labels[name] for name in crops if f"/{film}@" in name]
        counts = (
            len(picks_of(plain(film), film)),
            len(seen),
            seen.count("closed"),
            seen.count("back") + seen.count("none"),
        )
        yield [film, *map(str, counts)]
