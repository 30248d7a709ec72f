import threading

import numpy as np
import pytest

from benchmarks.movies import PHOTOS, shot
from benchmarks.platform import until
from heroframe.arrays import unit
from heroframe.parallel import in_parallel
from heroframe.runtime.backbones import Backbone
from heroframe.runtime.batcher import Batcher
from heroframe.runtime.device import Device


def test_calls_that_pile_up_share_a_batch_and_each_gets_its_own_answer():
    batches, first = [], threading.Event()

    def run(key, items):
        if not first.is_set():
            first.set()
            until(lambda: len(batcher._waiting) + len(items) == 20)
        batches.append((key, items))
        return [-item for item in items]

    batcher = Batcher(run, most=6)
    assert list(in_parallel(lambda n: batcher(n % 2, n), range(20), workers=20)) == [-n for n in range(20)]
    assert all(item % 2 == key for key, items in batches for item in items)
    assert max(len(items) for _, items in batches) == 6


def test_a_failure_reaches_the_caller_and_the_batcher_carries_on():
    batcher = Batcher(lambda key, items: [1 / item for item in items])
    with pytest.raises(ZeroDivisionError):
        batcher("", 0)
    assert batcher("", 4) == 0.25


def test_in_fp16_a_picture_does_not_depend_on_its_batch():
    network = Backbone("dino", Device("cpu", "fp16"))
    pictures = [next(shot(name, 1, (112, 84))) for name in PHOTOS]
    alone, together = (unit(np.array(list(in_parallel(lambda p: network(p, (6, 8))[0], pictures, n)))) for n in (1, 7))
    assert (alone * together).sum(axis=1).min() > 0.9999
