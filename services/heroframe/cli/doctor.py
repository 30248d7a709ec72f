"""`heroframe doctor`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from heroframe.cli import flags, terminal
from heroframe.errors import HeroframeError, about

if TYPE_CHECKING:
    from heroframe.runtime.device import Device, DeviceChoice


@click.command("doctor")
@click.argument("movie", required=False)
@flags.as_json
@flags.models
def command(movie: str | None, as_json: bool, device: "DeviceChoice", model: str | None) -> None:
    """Say which device, decoder and models are in use, and why; with a MOVIE, how it would be read."""
    import json

    findings = dict(_findings(movie, device, model))
    lines = [json.dumps(findings)] if as_json else [f"{name:12} {text}" for name, text in findings.items()]
    click.echo("\n".join(map(terminal.one_line, lines)))


def _findings(movie: str | None, choice: "DeviceChoice", model: str | None) -> Iterator[tuple[str, str]]:
    import platform
    from importlib.metadata import version

    import av

    from heroframe.local import load_models
    from heroframe.media.nvdec import accelerator
    from heroframe.parallel import cores
    from heroframe.runtime.checkpoints import ALWAYS_USED, CHECKPOINTS, converted_folder, is_sound
    from heroframe.runtime.text import TEXT_DEVICE

    models = load_models(choice, model)
    device = models.device
    yield "heroframe", f"{version('heroframe')}, on Python {platform.python_version()}, with {cores()} cores"
    yield "device", f"{device.name}, {device.precision}: {_why(choice)}"
    if device.name != "cuda":
        decoding = "on the CPU, as the networks are"
    elif accelerator():
        decoding = "NVDEC for the survey, where it takes the stream; the CPU for the frames delivered"
    else:
        decoding = (
            "on the CPU: NVDEC did not start, and in a container it needs NVIDIA_DRIVER_CAPABILITIES to have video"
        )
    yield "decoder", f"FFmpeg {av.ffmpeg_version_info} (PyAV {av.__version__}), {decoding}"
    for name, precision in (
        *((name, device.precision) for name in ALWAYS_USED),
        ("siglip-text", TEXT_DEVICE.precision),
    ):
        folder = converted_folder(name, precision)
        lacking = f"{'damaged, and made again' if folder.is_dir() else 'made'} on first use, or by `heroframe fetch`"
        state = f"ready in {folder}" if is_sound(folder) else lacking
        yield name, f"{CHECKPOINTS[name].repository}, {precision}, {state}"
    yield "bundle", f"{models.bundle.version}, with {len(models.bundle.manifest.systems)} systems"
    if movie:
        yield "movie", _about(movie, device)


def _why(choice: "DeviceChoice") -> str:
    from heroframe.runtime.device import choose_device

    if choice != "auto":
        return "as asked for"
    try:
        choose_device("cuda")
    except HeroframeError as error:
        return error.message
    return "a test graph ran on the GPU"


def _about(movie: str, device: "Device") -> str:
    from heroframe.finding import open_source
    from heroframe.media.source import shown
    from heroframe.options import pick_options
    from heroframe.stages.plan import plan
    from heroframe.stages.prime import nvdec_agrees

    with about(shown(movie)), open_source(movie) as source:
        planned = plan(source, pick_options(None))
        decoder = "NVDEC" if device.name == "cuda" and nvdec_agrees(source, planned.track) else "the CPU"
    facts = planned.track.movie
    gap = facts.duration_seconds / len(planned.track.keyframes)
    enough = gap <= planned.budget.gap_seconds
    pace = "its keyframes are enough" if enough else "frames between its keyframes must be decoded"
    shape = f"{facts.width}×{facts.height}{', HDR' * facts.hdr}"
    return f"{facts.codec} in {facts.container}, {shape}, surveyed on {decoder}; {pace}"
