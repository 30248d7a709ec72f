"""`heroframe train`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from heroframe.cli import flags, learning, terminal
from heroframe.errors import HeroframeError, Reason

if TYPE_CHECKING:
    from heroframe.runtime.bundle import Bundle
    from heroframe.runtime.device import DeviceChoice


@click.command("train")
@click.argument("data", type=flags.PATH)
@click.option("-o", "--output", type=flags.PATH, metavar="BUNDLE", required=True, help="The bundle's folder.")
@click.option(
    "--recipe",
    "recipe_name",
    metavar="FILE",
    help="A file, or default, interestingness, interestingness-video or graded-relevance.  [default: default]",
)
@click.option("--from", "origin", metavar="BUNDLE", help="Adapt this bundle, or `default`: for a few dozen labels up.")
@learning.data_options
@flags.as_json
@flags.device
def command(
    data: Path,
    output: Path,
    recipe_name: str | None,
    origin: str | None,
    column: str,
    task: str,
    as_json: bool,
    device: "DeviceChoice",
) -> None:
    """Train a bundle on DATA: a labels.csv, its folder, or Interestingness10k's."""
    import json

    from heroframe.learning.adapt import adapt, features_to_adapt
    from heroframe.learning.comparison import compare
    from heroframe.learning.examples import load_examples
    from heroframe.learning.fusing import PROTOCOLS, fusion_trials, label_of
    from heroframe.learning.labels import read_data, truth_of
    from heroframe.learning.recipe import read_recipe
    from heroframe.learning.train import check_lesson, features_needed, prepare, train
    from heroframe.runtime.bundle import MANIFEST, Bundle
    from heroframe.runtime.device import choose_device

    if output.exists() and not (output / MANIFEST).exists() and (output.is_file() or any(output.iterdir())):
        raise HeroframeError(Reason.OUTPUT_FAILED, f"{output} exists and is not a bundle; give another -o")
    if origin and recipe_name:
        raise click.UsageError("--from adapts a bundle as it is, so it takes no --recipe")
    recipe, labels = read_recipe(recipe_name or "default"), read_data(data, column=column, task=task)
    base = Bundle.load(Path(origin)) if origin and origin != "default" else Bundle.load()
    examples, name, credit = (
        load_examples(labels),
        output.resolve().name,
        f"{len(labels)} labels from {data.resolve().name}",
    )
    if origin:
        bundle, spearman = adapt(
            base, prepare(examples, features_to_adapt(base), base, choose_device(device))[0], name, credit
        )
        _save(bundle, output)
        before, after = spearman or (None, None)
        if as_json:
            click.echo(
                json.dumps({"model_version": bundle.version, "spearman_before": before, "spearman_after": after})
            )
        elif spearman:
            click.echo(f"Spearman with the labels of held-out movies: {before:.2f} before, {after:.2f} after")
        return
    table, base = prepare(
        check_lesson(examples, recipe, base), features_needed(recipe, base), base, choose_device(device)
    )
    bundle, scores = train(table, recipe, base, name, [credit])
    _save(bundle, output)
    truth = truth_of(labels)
    try:
        trials = fusion_trials(scores[: len(labels)], list(recipe.systems), truth, [recipe.fuser])
    except (HeroframeError, ValueError):
        terminal.complain("warning: there are too few groups to test the fuser on ones that it has not seen")
        return
    learning.show(
        compare(truth, trials, label_of(recipe.fuser), PROTOCOLS["movie"]), as_json, output / "report.html", examples
    )


def _save(bundle: "Bundle", output: Path) -> None:
    with learning.writing(output):
        bundle.save(output)
    terminal.say(f"wrote {output} ({bundle.version})")
