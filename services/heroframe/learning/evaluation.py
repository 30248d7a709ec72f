"""Evaluations that also give a run: of fusers on existing runs, and of a bundle on labelled data."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from heroframe.arrays import Array
from heroframe.learning.comparison import BEST_SINGLE, Comparison, compare
from heroframe.learning.examples import Example
from heroframe.learning.export import fitted, raw_scores
from heroframe.learning.fusers import FUSERS
from heroframe.learning.fusing import PROTOCOLS, fusion_trials, label_of, levelled
from heroframe.learning.labels import truth_of
from heroframe.learning.metrics import Truth, best_first
from heroframe.learning.run_evaluation import note_missing
from heroframe.learning.runs import as_truth, read_run, read_truth
from heroframe.learning.table import Table
from heroframe.learning.textfiles import Problems
from heroframe.models import Models, features_used


@dataclass(frozen=True)
class Evaluation:
    comparison: Comparison
    # The run to write: movies, items and scores.
    run: tuple[Array, Array, Array]


def fuse_runs(run_files: Sequence[Path], truth_file: Path, fusers: Sequence[str], protocol: str) -> Evaluation:
    """Items without a label, such as a test set's, are fused too."""
    runs, labels, problems = {path: read_run(path) for path in run_files}, read_truth(truth_file), Problems()
    entries = {key: entry for run in runs.values() for key, entry in run.items()} | labels
    for path, run in runs.items():
        note_missing(entries, run, problems, f"is not in {path}")
    problems.stop_if_any()
    keys = [*labels, *(key for key in entries if key not in labels)]
    movies, items = (np.array([getattr(entries[key], part) for key in keys]) for part in ("movie", "item"))
    matrix = levelled(
        np.array([[run[key].value for run in runs.values()] for key in keys]), np.array([key[0] for key in keys])
    )
    names = [path.name if sum(other.name == path.name for other in runs) == 1 else str(path) for path in runs]
    note_missing(entries, labels, problems, "has no label, so it is fused and not judged")
    comparison, scores = compare_fusers(
        matrix, names, as_truth(list(labels.values())), fusers, protocol, problems.summary()
    )
    return Evaluation(comparison, (movies, items, scores))


def compare_fusers(
    matrix: Array,
    names: Sequence[str],
    truth: Truth,
    fusers: Sequence[str],
    protocol: str,
    warnings: Sequence[str] = (),
) -> tuple[Comparison, Array]:
    """Also the best fuser's score for each row. The matrix may have unlabelled rows after the truth's own."""
    labelled = matrix[: len(truth.values)]
    trials = fusion_trials(labelled, names, truth, fusers, protocol)
    comparison = compare(truth, trials, label_of(fusers[0]), PROTOCOLS[protocol], warnings)
    best = max(fusers, key=lambda name: comparison[label_of(name)][comparison.measure])
    total, times = np.zeros(len(labelled)), np.zeros(len(labelled))
    for rows, rankings in trials:
        total[rows], times[rows] = total[rows] + rankings[label_of(best)], times[rows] + 1
    scores, rest = total / times, matrix[len(labelled) :]
    if len(rest):
        scores = np.concatenate(
            [scores, raw_scores(fitted(FUSERS[best](), labelled, truth.targets, truth.groups), rest)]
        )
    return comparison.about(label_of(best), truth, trials[0]), scores


def evaluate_bundle(examples: Sequence[Example], models: Models) -> Evaluation:
    bundle, truth = models.bundle, truth_of([example.label for example in examples])
    table = Table.of(examples, features_used(bundle), models)
    systems, fused = table.scores(bundle)
    matrix = np.column_stack(list(systems.values()))
    rankings = systems | {BEST_SINGLE: matrix[:, best_first(matrix, truth.targets, truth.groups)[0]], "fusion": fused}
    protocol = f"{bundle.version} on every item; the best single system is chosen with hindsight"
    return Evaluation(
        compare(truth, [(np.arange(len(fused)), rankings)], "fusion", protocol), (truth.movies, truth.items, fused)
    )
