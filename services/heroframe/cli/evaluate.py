"""`heroframe evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from heroframe.cli import flags, learning

if TYPE_CHECKING:
    from heroframe.runtime.device import DeviceChoice


@click.command("evaluate")
@click.argument("subject", metavar="RUN|BUNDLE", type=flags.PATH)
@click.argument("data", type=flags.PATH, required=False)
@click.option("--truth", type=flags.PATH, metavar="FILE", help="For a run: MediaEval annotations or TREC qrels.")
@click.option(
    "-o",
    "--output",
    type=flags.PATH,
    help="A folder for the report and, for a bundle, its run; or that run's file.  [default for a bundle: evaluation]",
)
@learning.data_options
@click.option(
    "--set",
    "part",
    type=click.Choice(["devset", "testset"]),
    default="testset",
    help="Which of Interestingness10k's sets.",
)
@flags.as_json
@flags.device
def command(
    subject: Path,
    data: Path | None,
    truth: Path | None,
    output: Path | None,
    column: str,
    task: str,
    part: str,
    as_json: bool,
    device: "DeviceChoice",
) -> None:
    """Evaluate a RUN against --truth, or a BUNDLE (a folder, or `default`) on DATA."""
    if bool(data) == bool(truth):
        raise click.UsageError("give RUN --truth FILE, or BUNDLE DATA")
    if truth and not subject.is_dir():
        from heroframe.learning.run_evaluation import evaluate_run

        learning.show(evaluate_run(subject, truth), as_json, output and output / "report.html")
        return
    from heroframe.learning.cache import cached_models
    from heroframe.learning.evaluation import evaluate_bundle
    from heroframe.learning.examples import load_examples
    from heroframe.learning.labels import read_data
    from heroframe.runtime.bundle import Bundle
    from heroframe.runtime.device import choose_device

    bundle = Bundle.load() if str(subject) == "default" and not subject.exists() else Bundle.load(subject)
    chosen, examples = (
        choose_device(device),
        load_examples(read_data(data or truth or subject, column=column, task=task, part=part)),
    )
    evaluation = evaluate_bundle(examples, cached_models(bundle, chosen))
    learning.save_and_show(evaluation, output or Path("evaluation"), as_json, [data, truth], examples)
