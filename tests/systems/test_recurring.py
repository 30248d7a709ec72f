import numpy as np

from heroframe.systems import recurring
from heroframe.systems.look import LOOK_FEATURES, look_of
from tests.clips import photos


def test_a_recurring_character_scores_above_a_thing(models):
    lead, *things = photos("astronaut", "coffee", "rocket", frames=1)
    pictures = [lead, np.ascontiguousarray(lead[:, ::-1]), np.roll(lead, 70, 1), *things]
    described, tuning = models.describe(pictures, LOOK_FEATURES), models.bundle.tuning
    scores = [recurring.score(row["character"], look_of(described, tuning), tuning) for row in described]
    assert min(scores[:3]) > 0.85 > max(scores[3:])
