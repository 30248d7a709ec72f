"""Figures as Markdown tables, ready for the docs."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Sequence


def show(rows: Iterable[Sequence[str]]) -> None:
    """The first row is the header. Each row is printed as soon as it is measured."""
    for number, row in enumerate(rows):
        print(f"| {' | '.join(row)} |", *["|---" * len(row) + "|"] * (number == 0), sep="\n", flush=True)
    print()


def chosen_parts(parser: ArgumentParser, known: Sequence[str]) -> Namespace:
    """The arguments, whose `parts` are those named, or all."""
    parser.add_argument("parts", nargs="*", default=known, help=f"any of {', '.join(known)}")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts).difference(known):
        parser.error(f"there is no part named {min(unknown)}")
    return arguments


def share(outcomes: Sequence[bool]) -> str:
    return f"{sum(outcomes)} of {len(outcomes)} ({sum(outcomes) / len(outcomes):.0%})" if len(outcomes) else "none"
