"""Judges one run against its ground truth."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from heroframe.errors import invalid
from heroframe.learning.comparison import Comparison, compare
from heroframe.learning.runs import Entry, Key, as_truth, read_run, read_truth
from heroframe.learning.textfiles import Problems


def evaluate_run(run_file: Path, truth_file: Path) -> Comparison:
    """As trec_eval does: an unlabelled item is not relevant, and a movie counts only if both files have it."""
    run, labels, notes = read_run(run_file), read_truth(truth_file), (Problems(), Problems())
    movies = {movie for movie, _ in run} & {movie for movie, _ in labels}
    if not movies:
        raise invalid(f"{run_file} and {truth_file} have no movie in common")
    note_missing(labels, run, notes[0], f"is not in {run_file}")
    note_missing(run, labels, notes[1], f"is not in {truth_file}")
    unlabelled = {key: replace(entry, value=0) for key, entry in run.items()}
    entries = {key: entry for key, entry in (unlabelled | labels).items() if key[0] in movies}
    scores = np.array([run[key].value if key in run else np.nan for key in entries])
    warnings = [line for problems in notes for line in problems.summary()]
    return compare(
        as_truth(list(entries.values())),
        [(np.arange(len(scores)), {run_file.name: scores})],
        run_file.name,
        "The whole run",
        warnings,
    )


def note_missing(wanted: dict[Key, Entry], given: dict[Key, Entry], problems: Problems, what: str) -> None:
    for key, entry in wanted.items():
        if key not in given:
            problems.add(entry.place, f"{entry.movie} {entry.item} {what}")
