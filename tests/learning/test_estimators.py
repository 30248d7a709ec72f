"""One contract for every learner and one for every fuser: it learns, and its export agrees."""

import numpy as np
import pytest

from heroframe.features import PIXELS_SIDE
from heroframe.learning.export import export, fitted, raw_scores
from heroframe.learning.fusers import FUSERS
from heroframe.learning.learners import LEARNERS
from heroframe.learning.learners.graded import GradedSVM, thresholds_for
from heroframe.learning.metrics import spearman
from heroframe.learning.recipe import SystemRecipe
from heroframe.learning.train import make_learner
from heroframe.runtime.device import CPU


def lesson(learner="", count=240):
    """Rows that each show a hidden value through noise."""
    random = np.random.default_rng(1)
    hidden = random.random(count)
    rows = hidden[:, None] + random.normal(0, 0.15, (count, 6))
    if learner == "face-heuristic":
        rows = np.pad(np.outer(hidden, [1, 0, 0, 1, 1]), ((0, 0), (0, 25)))
    if learner == "resnet":
        rows = random.normal(128, 1 + 60 * hidden[:, None], (count, PIXELS_SIDE**2 * 3)).clip(0, 255)
    return rows.astype(np.float32), hidden, np.arange(count) % 8


def check(estimator, rows, hidden, groups, targets):
    seen = groups < 6
    model = fitted(estimator, rows[seen], targets[seen], groups[seen])
    scores = raw_scores(model, rows[~seen])
    assert spearman(scores, hidden[~seen]) > 0.5
    session = CPU.open(export(model, rows[seen]))
    one_by_one = [session.run(None, {"X": row[None]})[-1].ravel()[-1] for row in rows[~seen]]
    assert one_by_one == pytest.approx(scores, abs=2e-3)


@pytest.mark.parametrize(
    ("name", "graded"), [(name, graded) for name in LEARNERS for graded in (True, False) if graded or name != "resnet"]
)
def test_every_learner(name, graded):
    rows, hidden, groups = lesson(name, 64 if name == "resnet" else 240)
    features = {"resnet": ["pixels"], "face-heuristic": ["faces"]}.get(name, ["tone"])
    check(
        make_learner(SystemRecipe(features=features, learner=name), [2, 4], len(rows)),
        rows,
        hidden,
        groups,
        hidden if graded else 1.0 * (hidden > 0.6),
    )


@pytest.mark.parametrize("name", ["logistic", "forest"])
def test_pca_and_upsampling_go_into_the_export(name):
    rows, hidden, groups = lesson()
    check(
        make_learner(SystemRecipe(features=["tone"], learner=name, pca=2, upsample=True), [6], len(rows)),
        rows,
        hidden,
        groups,
        1.0 * (hidden > 0.7),
    )


@pytest.mark.parametrize("graded", [True, False])
@pytest.mark.parametrize("name", FUSERS)
def test_every_fuser(name, graded):
    rows, hidden, groups = lesson()
    check(FUSERS[name](), rows, hidden, groups, hidden if graded else 1.0 * (hidden > 0.6))


@pytest.mark.parametrize(("name", "expected"), [("lf-min", 1), ("lf-max", 9), ("lf-mean", 4), ("lf-median", 3)])
def test_late_fusion_is_what_its_name_says(name, expected):
    row = np.array([[9.0, 1, 4, 2]])
    assert FUSERS[name]().fit(row, None).predict(row) == pytest.approx([expected])


@pytest.mark.parametrize(
    ("method", "expected"), [("equal", [0.367, 0.633]), ("variance", [0.325, 0.675]), ("thirds", [0.3, 0.6])]
)
def test_three_ways_to_cut_the_grades(method, expected):
    assert thresholds_for(np.array([0.1, 0.2, 0.45, 0.55, 0.8, 0.9]), 3, method) == pytest.approx(expected, abs=1e-3)


def test_wrong_labels_get_the_lowest_grade():
    rows, hidden, _ = lesson()
    labels, wrong = 1.0 * (hidden > 0.5), np.argsort(hidden)[:10]
    labels[wrong] = 1
    given = GradedSVM().fit(rows - 0.5, labels).given
    assert (set(given[wrong]), set(given[labels == 0]), given.max()) == ({1}, {0}, 3)


def test_the_gated_fuser_never_rewards_a_lower_opinion_and_learns_from_known_pairs():
    """The last system is the same for every real row, so only the spoiled copies say that it matters."""
    rows, hidden, groups = lesson()
    rows[:, -1], copies = 1, np.flatnonzero(hidden > 0.6)
    spoiled = rows[copies] * [1, 1, 1, 1, 1, 0]
    originals = np.append(np.arange(len(rows)), copies)
    fuser = FUSERS["gated-mlp"]().fit(
        np.vstack([rows, spoiled]), np.append(hidden, hidden[copies] - 0.3), groups[originals], originals
    )
    assert (fuser.predict(spoiled) < fuser.predict(rows[copies]) - 0.5).all()
    assert (fuser.predict(rows - np.random.default_rng(0).random(rows.shape) ** 4) <= fuser.predict(rows)).all()
