import numpy as np
import pytest

from benchmarks.movies import photo
from heroframe.arrays import unit
from heroframe.runtime.backbones import Backbone
from heroframe.runtime.device import Device

PICTURE = photo("astronaut")[32:256, 112:336]
# The first six values of the first output token, from the makers' own PyTorch code.
REFERENCE = [
    ("dino", PICTURE[:126], (9, 16), [0.368, -1.565, 3.5128, -0.5295, 0.6707, 0.2812]),
    ("siglip", PICTURE, (14, 14), [0.0142, 0.3948, -0.0552, -0.0258, -0.1522, -0.0091]),
]


@pytest.mark.parametrize(("name", "picture", "grid", "expected"), REFERENCE)
def test_every_precision_agrees_with_the_makers(name, picture, grid, expected):
    exact, half, small = (
        Backbone(name, Device("cpu", precision))(picture, grid)[0] for precision in ("fp32", "fp16", "int8")
    )
    assert exact[:6] == pytest.approx(expected, abs=1e-3)
    assert np.dot(unit(exact), unit(half)) > 0.9999
    assert np.dot(unit(exact), unit(small)) > 0.98
