"""The end of plan: what can be settled only with the models at hand."""

import numpy as np

from heroframe.arrays import to_tensor
from heroframe.errors import HeroframeError
from heroframe.media.nvdec import accelerator
from heroframe.media.reader import open_reader
from heroframe.media.source import Source
from heroframe.models import Models
from heroframe.stages.ticker import find_ticker
from heroframe.v1.stages_pb2 import Plan, Track


def prime(source: Source, plan: Plan, models: Models) -> Plan:
    if sentences := [*plan.prompts, *plan.avoids]:
        plan.sentences.CopyFrom(to_tensor(models.bundle.probe("sentences", models.embed(sentences))))
    plan.ticker.CopyFrom(find_ticker(source, plan, models.bundle))
    plan.nvdec = models.device.name == "cuda" and nvdec_agrees(source, plan.track)
    return plan


def nvdec_agrees(source: Source, track: Track) -> bool:
    """Whether the GPU takes this stream, and gives the CPU's picture for a frame from its middle."""
    if not accelerator():
        return False
    time = track.keyframes[len(track.keyframes) // 2]
    try:
        with open_reader(source, track) as cpu, open_reader(source, track, nvdec=True) as gpu:
            expected, given = cpu.shown_at(time).picture(), gpu.shown_at(time).picture()
            return gpu.accelerated and given.shape == expected.shape and np.abs(given - expected.astype(int)).mean() < 1
    except HeroframeError:
        return False
