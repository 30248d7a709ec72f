"""How much drawn line-up is ruled out, and how many usable pictures are taken for it."""

from collections.abc import Iterator

from benchmarks.leaders import DESIGNS, leader
from benchmarks.masters import CORPUS
from benchmarks.quality.grading import LABELS
from benchmarks.tables import share
from heroframe.arrays import Picture
from heroframe.fusion.faults import FEATURES, faults
from heroframe.learning.cache import cached_models
from heroframe.learning.examples import load_examples
from heroframe.learning.labels import read_labels
from heroframe.models import features_used
from heroframe.parallel import in_parallel
from heroframe.runtime.bundle import Bundle
from heroframe.v1.stages_pb2 import Look

# The sentences were chosen with lower seeds in view.
_SEEDS = range(100, 140)


def line_up_table() -> Iterator[list[str]]:
    models = cached_models(Bundle.load())
    tuning, names = models.bundle.tuning, sorted({*features_used(models.bundle), *FEATURES})

    def has_fault(picture: Picture) -> bool:
        (features,) = models.describe([picture], names)
        return bool(faults(features, Look(), models.score([features], Look())[0]["usable"], tuning, fading=False))

    def is_line_up(picture: Picture) -> bool:
        return models.describe([picture], ["line_up"])[0]["line_up"][0] > tuning.faults.line_up

    yield ["Pictures", "Ruled out"]
    for design in DESIGNS:
        yield [design, share(list(in_parallel(has_fault, [leader(design, seed) for seed in _SEEDS])))]
    usable = [one.picture for one in load_examples(read_labels(LABELS / "grades.csv", CORPUS)) if one.target]
    yield ["usable, as line-up", share(list(in_parallel(is_line_up, usable)))]
