"""`make reproduce`: the papers' experiments on the corpus. It prints Markdown, and writes pages to out/reproduce."""

import argparse
import logging
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score

from benchmarks.masters import CORPUS
from benchmarks.tables import chosen_parts, show
from heroframe.learning.comparison import BEST_SINGLE, RANDOM, Comparison
from heroframe.learning.comparison_report import save_page, tables
from heroframe.learning.evaluation import compare_fusers
from heroframe.learning.examples import load_examples
from heroframe.learning.export import raw_scores
from heroframe.learning.fusers import FUSERS
from heroframe.learning.fusing import levelled
from heroframe.learning.grading import FEATURES, fit_concepts
from heroframe.learning.labels import read_data, truth_of
from heroframe.learning.metrics import Truth
from heroframe.learning.recipe import read_recipe
from heroframe.learning.splits import group_folds
from heroframe.learning.train import features_needed, prepare, train
from heroframe.runtime.bundle import Bundle
from heroframe.runtime.device import CPU

PAGES = Path("out/reproduce")
_FLIPPED = 0.2


def report(name: str, comparison: Comparison, pictures: dict) -> None:
    """Prints the fusers, the baselines and the three best systems. The page has them all."""
    save_page(comparison, PAGES / f"{name}.html", pictures)
    (header, *rows), *others = tables(comparison)
    singles = [row for row in rows if not row[0].startswith("fusion") and row[0] not in (RANDOM, BEST_SINGLE)]
    print(f"\n## {name}: {len(singles)} systems\n")
    for table in ([header, *(row for row in rows if row not in singles[3:])], *others):
        show(table)


def runs() -> None:
    data = np.load(CORPUS / "runs/mediaeval2019-moodtheme.npz")
    queries, items = (index.ravel().astype(str) for index in np.indices(data["relevant"].shape))
    relevant = data["relevant"].ravel()
    truth = Truth(queries, items, relevant * 1.0, relevant, [""] * len(items), queries)
    matrix = levelled(data["scores"].reshape(len(data["systems"]), -1).T.astype(float), queries)
    report("runs", compare_fusers(matrix, data["systems"].tolist(), truth, list(FUSERS), "movie")[0], {})


def stills() -> None:
    recipe = read_recipe("interestingness").model_copy(update={"fuser": "mlp", "probes": {}})
    for name, column in (("oasis", "beauty"), ("tvsum", "importance"), ("live", "quality")):
        labels = read_data(CORPUS / "stills" / name, column=column)
        examples, base = load_examples(labels), Bundle.load()
        table, base = prepare(examples, features_needed(recipe, base), base, CPU)
        scores = train(table, recipe, base, name, [])[1]
        comparison = compare_fusers(
            scores, list(recipe.systems), truth_of(labels), ["mlp", "lf-mean", "lf-weight", "paper-mlp"], "movie"
        )[0]
        report(name, comparison, {example.label.place: example.picture for example in examples})


def graded(features: tuple[str, ...]) -> None:
    """Only the labels learnt from are flipped; the test is always against the true ones."""
    labels = read_data(CORPUS / "stills/oasis", column="category", concepts=True)
    table, _ = prepare(load_examples(labels), set(features), Bundle.load(), CPU)
    concepts, true = np.unique([label.concept for label in labels], return_inverse=True)
    random, rows = np.random.default_rng(0), table.matrix(features)
    flip = random.permutation(len(true)) < _FLIPPED * len(true)
    noisy = (true + flip * random.integers(1, len(concepts), len(true))) % len(concepts)
    methods = {"binary": {"grades": 2}} | {
        f"graded, {way}": {"thresholds": way} for way in ("equal", "variance", "thirds")
    }
    lines = [
        ["Labels", "SVMs", "Accuracy", "mAP"],
        ["", "random", f"{1 / len(concepts):.3f}", f"{1 / len(concepts):.3f}"],
    ]
    for kind, given in (("clean", true), ("20% flipped", noisy)):
        for method, parameters in methods.items():
            scores = np.zeros((len(true), len(concepts)))
            for seen, unseen in group_folds(table.groups):
                shown = {str(name): given[seen] == index for index, name in enumerate(concepts)}
                models = fit_concepts(table.take(seen), features, shown, **parameters)
                scores[unseen] = np.column_stack([raw_scores(model, rows[unseen]) for model in models.values()])
            precision = average_precision_score(np.eye(len(concepts))[true], scores)
            lines.append([kind, method, f"{(scores.argmax(axis=1) == true).mean():.3f}", f"{precision:.3f}"])
    print(f"\n## graded relevance on OASIS's categories: {', '.join(features)}\n")
    show(lines)


if __name__ == "__main__":
    experiments = {
        "runs": runs,
        "stills": stills,
        "graded": lambda: [graded(f) for f in (FEATURES, ("dino", "siglip"))],
    }
    parts = chosen_parts(argparse.ArgumentParser(description=__doc__), list(experiments)).parts
    logging.captureWarnings(True)
    PAGES.mkdir(parents=True, exist_ok=True)
    for name in parts:
        experiments[name]()
