"""Our own tables of labels, whose rows name a still, or a film and a time."""

import csv
from collections.abc import Sequence
from pathlib import Path

from heroframe.learning.examples import Example, load_examples
from heroframe.learning.labels import Label

Row = dict[str, str]


def read_table(table: Path) -> list[Row]:
    return list(csv.DictReader(table.read_text().splitlines()))


def examples_named(rows: Sequence[Row], corpus: Path) -> list[Example]:
    """Their pictures. The targets mean nothing."""
    return load_examples(
        [
            Label(
                corpus / row["file"],
                n,
                row["group"],
                row["file"],
                row["file"],
                tuple(map(float, row["time_seconds"].split())),
            )
            for n, row in enumerate(rows)
        ]
    )
