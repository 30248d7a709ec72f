"""Figures as Markdown tables, ready for the docs."""

from collections.abc import Iterable, Sequence


def show(rows: Iterable[Sequence[str]]) -> None:
    """The first row is the header. Each row is printed as soon as it is measured."""
    for number, row in enumerate(rows):
        print(f"| {' | '.join(row)} |", *["|---" * len(row) + "|"] * (number == 0), sep="\n", flush=True)
    print()
