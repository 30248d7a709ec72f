"""`heroframe fetch`."""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from heroframe.runtime.device import Precision


@click.command("fetch")
@click.option(
    "--precision",
    "precisions",
    type=click.Choice(["int8", "fp16"]),
    multiple=True,
    default=["int8"],
    help="int8 is the CPU's, fp16 the GPU's.",
)
@click.option("--classes", is_flag=True, help="Also the ImageNet network, which only the descriptor `classes` uses.")
def command(precisions: tuple["Precision", ...], classes: bool) -> None:
    """Download and convert the networks now, for a machine that will be offline."""
    from heroframe.runtime.checkpoints import ALWAYS_USED, prepare
    from heroframe.runtime.text import TEXT_DEVICE

    for name in (*ALWAYS_USED, *["imagenet"] * classes):
        for precision in precisions:
            click.echo(prepare(name, precision))
    click.echo(prepare("siglip-text", TEXT_DEVICE.precision))
