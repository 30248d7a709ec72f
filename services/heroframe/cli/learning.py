"""What `train`, `evaluate`, `fuse` and `grade` share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from heroframe.cli import flags, terminal
from heroframe.errors import HeroframeError, Reason

if TYPE_CHECKING:
    from heroframe.learning.comparison import Comparison
    from heroframe.learning.evaluation import Evaluation
    from heroframe.learning.examples import Example

data_options = flags.together(
    click.option("--column", default="", help="The labels' column, if it is not grade, label, score or rating."),
    click.option(
        "--task", type=click.Choice(["image", "video"]), default="image", help="Which of Interestingness10k's tasks."
    ),
)


@contextmanager
def writing(path: Path, inputs: Sequence[Path | None] = ()) -> Iterator[None]:
    if path.exists() and any(given and given.exists() and path.samefile(given) for given in inputs):
        raise HeroframeError(Reason.OUTPUT_FAILED, f"{path} is an input; give another -o")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise HeroframeError(Reason.OUTPUT_FAILED, f"cannot write {path}: {error.strerror}") from error


def show(comparison: "Comparison", as_json: bool, page: Path | None, examples: Sequence["Example"] = ()) -> None:
    from heroframe.learning import comparison_report as report

    for warning in comparison.warnings:
        terminal.complain(f"warning: {warning}")
    click.echo(report.as_json(comparison) if as_json else "\n".join(map(terminal.one_line, report.as_text(comparison))))
    if page:
        with writing(page):
            report.save_page(comparison, page, {example.label.place: example.picture for example in examples})
        terminal.say(f"wrote {page}")


def save_and_show(
    evaluation: "Evaluation",
    output: Path,
    as_json: bool,
    inputs: Sequence[Path | None],
    examples: Sequence["Example"] = (),
) -> None:
    """The run, with its page and plot beside it."""
    from heroframe.learning.runs import write_run

    run = output / "run.csv" if output.is_dir() or not output.suffix else output
    with writing(run, inputs):
        write_run(run, *evaluation.run)
    terminal.say(f"wrote {run}")
    show(evaluation.comparison, as_json, run.with_name(f"{run.stem}-report.html"), examples)
