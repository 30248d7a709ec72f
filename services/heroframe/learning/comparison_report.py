"""A comparison for people: a table, and a page with a plot and the worst mistakes."""

import base64
import io
import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader

from heroframe.arrays import Picture
from heroframe.artwork.encoding import encode
from heroframe.learning.comparison import BEST_SINGLE, RANDOM, Comparison

_TITLES = {"map": "mAP", "map_at_10": "mAP@10", "ndcg": "NDCG", "spearman": "Spearman"}


def as_json(comparison: Comparison) -> str:
    """The subject's measures are also at the top level."""
    headline = {kind: value for kind, value in comparison[comparison.subject].items() if kind in _TITLES}
    return json.dumps(headline | asdict(comparison))


def tables(comparison: Comparison) -> list[list[list[str]]]:
    """Each is a header and rows."""
    kinds = [kind for kind in _TITLES if kind in comparison.systems[0]]
    tested = any("p" in row for row in comparison.systems)
    main = [["System", *(_TITLES[kind] for kind in kinds), f"{_TITLES[comparison.measure]}, 95%", *["p"] * tested]]
    for row in comparison.systems:
        chance = f"{row['p']:.2g}" if "p" in row else ""
        main.append(
            [
                row["name"],
                *(f"{row[kind]:.4f}" for kind in kinds),
                f"{row['low']:.3f} to {row['high']:.3f}",
                *[chance] * tested,
            ]
        )
    steady = [[f"{value:.3g}" for value in row.values()] for row in comparison.reliability]
    return [main, *[[["Movies", "Relative sensitivity", "Kendall's τ", "Weighted τ"], *steady]] * bool(steady)]


def as_text(comparison: Comparison) -> list[str]:
    lines = [f"{comparison.protocol}; {comparison.movies} movie{'s' * (comparison.movies != 1)}"]
    for table in tables(comparison):
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines += [
            "",
            *("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in table),
        ]
    for title, mistakes in _mistakes(comparison).items():
        lines += ["", title, *(f"  {_caption(mistake)}" for mistake in mistakes[:3])]
    return lines


def save_page(comparison: Comparison, path: Path, pictures: Mapping[str, Picture]) -> None:
    """Writes the page, and its plot as a PNG beside it. `pictures` are by their labels' places."""
    plot = _plot(comparison)
    path.with_suffix(".png").write_bytes(plot)

    def shown(mistake: dict[str, Any]) -> tuple[str, str]:
        picture = pictures.get(mistake["place"])
        small = b"" if picture is None else encode(picture, "jpeg", 85)
        return _caption(mistake), base64.b64encode(small).decode()

    template = Environment(loader=PackageLoader(__package__, "."), autoescape=True, trim_blocks=True).get_template(
        "comparison.html.j2"
    )
    mistakes = {title: [shown(mistake) for mistake in found] for title, found in _mistakes(comparison).items()}
    page = template.render(
        comparison=comparison, tables=tables(comparison), plot=base64.b64encode(plot).decode(), mistakes=mistakes
    )
    path.write_text(page, encoding="utf-8")


def _mistakes(comparison: Comparison) -> dict[str, list[dict[str, Any]]]:
    return {
        f"Worst false positives of {comparison.subject}": comparison.false_positives,
        f"Worst false negatives of {comparison.subject}": comparison.false_negatives,
    }


def _caption(mistake: dict[str, Any]) -> str:
    return "{movie} {item}: label {label:g}, ranked {rank} of {of}".format(**mistake)


def _plot(comparison: Comparison) -> bytes:
    from matplotlib.figure import Figure

    rows = comparison.systems[::-1]
    figure = Figure(figsize=(8, 1 + 0.24 * len(rows)), layout="constrained")
    axes = figure.subplots()
    colours = [
        {RANDOM: "grey", BEST_SINGLE: "grey", comparison.subject: "darkorange"}.get(row["name"], "steelblue")
        for row in rows
    ]
    axes.hlines(range(len(rows)), [row["low"] for row in rows], [row["high"] for row in rows], colours)
    axes.scatter([row[comparison.measure] for row in rows], range(len(rows)), color=colours)
    axes.set_yticks(range(len(rows)), [row["name"][:48] for row in rows], parse_math=False)
    axes.set_xlabel(f"{_TITLES[comparison.measure]}, with its 95% interval")
    axes.grid(axis="x", alpha=0.3)
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=100)
    return file.getvalue()
