"""`heroframe grade`."""

import csv
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from heroframe.cli import flags, learning, terminal

if TYPE_CHECKING:
    from heroframe.runtime.device import DeviceChoice


@click.command("grade")
@click.argument("data", type=flags.PATH)
@learning.data_options
@click.option("--concepts", is_flag=True, help="The labels are concepts' names, and not yes or no.")
@click.option("--grades", type=click.IntRange(2, 10), default=4, help="How many, counting the irrelevant one.")
@click.option(
    "--thresholds", type=click.Choice(["equal", "variance", "thirds"]), default="equal", help="How they are cut."
)
@click.option(
    "--feature",
    "features",
    metavar="NAME",
    multiple=True,
    help="A descriptor to judge by.  [default: the paper's four]",
)
@flags.device
def command(
    data: Path,
    column: str,
    task: str,
    concepts: bool,
    grades: int,
    thresholds: str,
    features: tuple[str, ...],
    device: "DeviceChoice",
) -> None:
    """Grade the positives in DATA by how relevant they look, as CSV. The most doubtful come first."""
    import numpy as np

    from heroframe.learning.examples import load_examples
    from heroframe.learning.grading import FEATURES, fit_concepts
    from heroframe.learning.labels import read_data, truth_of
    from heroframe.learning.train import prepare
    from heroframe.runtime.bundle import Bundle
    from heroframe.runtime.device import choose_device

    labels = read_data(data, column=column, task=task, concepts=concepts)
    names = np.array([label.concept for label in labels])
    shown = (
        {str(name): names == name for name in np.unique(names)}
        if concepts
        else {column or "label": truth_of(labels).relevant}
    )
    table, _ = prepare(load_examples(labels), set(features or FEATURES), Bundle.load(), choose_device(device))
    models = fit_concepts(table, features or FEATURES, shown, grades=grades, thresholds=thresholds)
    rows = [
        (float(models[name].inner.membership[row]), labels[row], name, int(models[name].inner.given[row]))
        for name, relevant in shown.items()
        for row in np.flatnonzero(relevant)
    ]
    output = csv.writer(sys.stdout, lineterminator="\n")
    output.writerow(["file", "group", "concept", "grade", "membership"])
    for membership, label, name, grade in sorted(rows, key=lambda row: row[0]):
        output.writerow([*map(terminal.as_cell, (label.item, label.group, name)), grade, f"{membership:.4f}"])
