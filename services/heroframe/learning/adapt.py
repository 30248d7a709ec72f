"""Adapts a bundle to a house's taste. The bundle stays whole, and what the labels add is laid on top."""

from dataclasses import dataclass, replace
from itertools import count

import numpy as np
from sklearn.linear_model import RidgeCV

from heroframe.arrays import Array, logit, sigmoid
from heroframe.errors import invalid
from heroframe.features.screen import CODE
from heroframe.learning.bars import bar_for
from heroframe.learning.export import export
from heroframe.learning.learners.linear import PENALTIES, Linear
from heroframe.learning.metrics import by_query, centred, queries_of, spearman
from heroframe.learning.splits import group_folds
from heroframe.learning.table import Table
from heroframe.models import features_used
from heroframe.runtime.bundle import Bundle, Head, System
from heroframe.runtime.graph import Graph
from heroframe.systems.interest import ESTIMATED, INTEREST, INTEREST_FEATURES, interest_weights

_TASTE_FEATURES = [*ESTIMATED, "tone", "colour"]
_FEWEST_LABELS = 8
# In log-odds: how far apart one deviation of the labels sets two frames.
_GAIN = 1.0
# The bundle's own opinion counts as this many labels, and keeps at least this weight, since it knows what is unusable.
_PRIOR_LABELS, _LEAST_KEPT = 10, 0.35


def features_to_adapt(base: Bundle) -> set[str]:
    return {*features_used(base), *_TASTE_FEATURES, *INTEREST_FEATURES, "usable"}


@dataclass(frozen=True)
class _Nudge:
    """New log-odds are `kept` times the old, plus `level`, plus `taste`, which is zero for the usual row."""

    kept: float
    level: float
    taste: Linear

    @classmethod
    def learnt(cls, old: Array, rows: Array, targets: Array, movies: Array) -> "_Nudge":
        wanted, known = centred(targets, movies), centred(old, movies)
        wanted *= _GAIN / (wanted.std() or 1)
        slope = (wanted @ known) / (known @ known or 1)
        kept = float(np.clip((len(rows) * slope + _PRIOR_LABELS) / (len(rows) + _PRIOR_LABELS), _LEAST_KEPT, 1))
        taste = Linear()
        taste.weights = RidgeCV(PENALTIES, fit_intercept=False).fit(centred(rows, movies), wanted - kept * known).coef_
        taste.bias = -float(rows.mean(axis=0) @ taste.weights)
        return cls(kept, (1 - kept) * float(old.mean()), taste)

    def over(self, base: Bundle, head: Head, width: int, weights: Array, bias: float) -> bytes:
        """`head`, which reads the first `width` columns, with a line through all the columns added."""
        graph = Graph()
        entry = graph.input("X", ["rows", len(weights)])
        old = graph.last_column(
            graph.include(base.files[head.file], graph.op("Gather", entry, np.arange(width), axis=1))
        )
        scaled = graph.op("Mul", old, np.array(self.kept * (head.slope or 1)))
        line = graph.dense(entry, weights[:, None], np.array([self.kept * head.offset + self.level + bias]))
        data: bytes = graph.model(graph.op("Add", scaled, line), ["rows", 1]).SerializeToString()
        return data


def adapt(base: Bundle, table: Table, name: str, credit: str) -> tuple[Bundle, tuple[float, float] | None]:
    """The new bundle; and with several movies, the Spearman on held-out ones before and after."""
    fuser, targets, movies = base.manifest.fuser, table.targets, queries_of(table.groups)
    assert fuser
    if len(targets) < _FEWEST_LABELS or not centred(targets, movies).any():
        raise invalid(f"adapting needs at least {_FEWEST_LABELS} labels, and some that differ within a movie")
    # The adapted interest reads this screen's code, and would mean nothing beside a later release's.
    base = base.with_probes({probe: base.probe_file(probe) for probe in ("screen", "embeddings")})
    old, rows = logit(table.scores(base)[1]), table.matrix(_TASTE_FEATURES)
    nudge = _Nudge.learnt(old, rows, targets, movies)
    taken = [system.name for system in base.manifest.systems]
    new = next(word for number in count(1) if (word := f"house{number}" if number > 1 else "house") not in taken)
    tastes, new_scores = _held_out(old, rows, targets, movies)
    bar = bar_for(sigmoid(tastes), centred(targets, movies) > 0)
    system = System(new, "in the house style", Head(f"system-{new}.onnx", _TASTE_FEATURES, 1.0), bar)
    width = len(fuser.features)
    files = base.files | {
        f"system-{new}.onnx": export(nudge.taste, rows),
        # Near the middle, a system's score is a quarter of its log-odds, plus a half.
        fuser.file: nudge.over(base, fuser, width, 4 * np.eye(width + 1)[-1], -2),
        # The screen must share the taste, or frames that the house likes never reach the shortlist.
        INTEREST.file: _adapted_interest(base, nudge, table),
    }
    manifest = replace(
        base.manifest,
        name=name,
        systems=[*base.manifest.systems, system],
        probes=base.manifest.probes | {"interest": INTEREST},
        fuser=Head(fuser.file, [*fuser.features, new], 1.0),
        training_data=[*base.manifest.training_data, credit],
    )
    before, after = (
        float(np.mean([spearman(s[part], targets[part]) for part in by_query(movies)])) for s in (old, new_scores)
    )
    return Bundle(manifest, files), (before, after) if len(set(movies)) > 1 else None


def _adapted_interest(base: Bundle, nudge: _Nudge, table: Table) -> bytes:
    """The same nudge, with the screen's estimates in place of the embeddings. They are linear in its code."""
    embeddings = base.probe("embeddings", np.vstack([np.zeros(CODE), np.eye(CODE)]))
    of_embeddings, of_measures = np.split(nudge.taste.weights, [embeddings.shape[1]])
    weights = interest_weights(0, (embeddings[1:] - embeddings[0]) @ of_embeddings, of_measures)
    # Estimates lie closer together than what they estimate, so the labelled rows supply what that loses.
    rows, taste = table.matrix(INTEREST_FEATURES), nudge.taste.predict(table.matrix(_TASTE_FEATURES))
    rest = RidgeCV(PENALTIES).fit(rows[:, 1:], taste - rows @ weights)
    weights[1:] += rest.coef_
    owner = base.owner_of("interest")
    return nudge.over(owner, owner.manifest.probes["interest"], len(weights), weights, rest.intercept_)


def _held_out(old: Array, rows: Array, targets: Array, movies: Array) -> tuple[Array, Array]:
    """Each row's taste and new log-odds, learnt without its movie; or where there is only one, without the row."""
    tastes, new = np.zeros((2, len(old)))
    for seen, unseen in group_folds(movies if len(set(movies)) > 1 else np.arange(len(old))):
        nudge = _Nudge.learnt(old[seen], rows[seen], targets[seen], movies[seen])
        tastes[unseen] = nudge.taste.predict(rows[unseen])
        new[unseen] = nudge.kept * old[unseen] + tastes[unseen]
    return tastes, new
