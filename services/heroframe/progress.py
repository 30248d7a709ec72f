"""How far along a movie is, by stage."""

from collections.abc import Callable
from itertools import pairwise

# Told the current stage, and the share of the whole job that is done.
Progress = Callable[[str, float], None]
STAGES = ("plan", "survey", "shortlist", "extract", "score", "fuse", "render")
_SHARES = dict(zip(STAGES, pairwise((0, 0.02, 0.5, 0.51, 0.8, 0.81, 0.82, 1)), strict=True))


def share_done(stage: str, done: int, total: int) -> float:
    start, end = _SHARES[stage]
    return start + (end - start) * done / total


def unwatched(stage: str, share: float) -> None:
    """The `Progress` of a caller who does not ask."""
