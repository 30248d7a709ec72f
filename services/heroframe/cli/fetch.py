"""`heroframe fetch`."""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from heroframe.runtime.device import Precision


@click.command("fetch")
@click.option(
    "--precision", type=click.Choice(["int8", "fp16"]), default="int8", help="int8 is the CPU's, fp16 the GPU's."
)
def command(precision: "Precision") -> None:
    """Download and convert the networks now, for a machine that will be offline."""
    from heroframe.runtime.backbones import prepare

    for name in ("dino", "siglip"):
        click.echo(prepare(name, precision))
