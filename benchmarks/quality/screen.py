"""How closely the screen follows its teacher on pictures that neither has seen, and how steady the teacher is."""

from collections.abc import Iterator

import numpy as np

from benchmarks.recall.hidden import frames_of, pictures_of, stills_of
from heroframe.learning.cache import cached_models
from heroframe.learning.metrics import spearman
from heroframe.local import score_picture
from heroframe.parallel import in_parallel
from heroframe.runtime.bundle import Bundle
from heroframe.systems.interest import INTEREST_FEATURES, interest


def agreement_table() -> Iterator[list[str]]:
    models = cached_models(Bundle.load())
    yield ["Pictures", "Number", "Spearman with the fused score", "Its best 5% that are in the screen's best 20%"]
    for title, sources in (
        ("TVSum", stills_of("tvsum")),
        ("OASIS", stills_of("oasis")),
        ("Agent 327, a frame a second", frames_of("agent-327.mp4", 1)),
        ("Cosmos Laundromat, two a second", frames_of("cosmos-excerpt.mp4", 0.5)),
    ):
        pictures = pictures_of(sources)
        fused = np.array(list(in_parallel(lambda picture: score_picture(picture, models)[0], pictures)))
        screened = interest(models.bundle, models.describe(pictures, INTEREST_FEATURES))
        kept = screened[fused >= np.quantile(fused, 0.95)] >= np.quantile(screened, 0.8)
        yield [title, str(len(pictures)), f"{spearman(screened, fused):.2f}", f"{kept.sum()} of {len(kept)}"]


def rounding_table() -> Iterator[list[str]]:
    """A change to a few pixels upsets the int8 rounding, as another processor's arithmetic does."""
    models, pictures = cached_models(Bundle.load()), pictures_of(stills_of("tvsum")[::3])

    def difference(picture: np.ndarray) -> float:
        touched = picture.copy()
        touched[40:44, 40:44] ^= 3
        return abs(score_picture(touched, models)[0] - score_picture(picture, models)[0])

    differences = list(in_parallel(difference, pictures))
    yield ["Pictures", "Median change of the fused score", "Largest"]
    yield [str(len(pictures)), f"{np.median(differences):.3f}", f"{max(differences):.3f}"]
