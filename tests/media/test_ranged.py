import io

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from heroframe.media.ranged import RangedFile

DATA = np.random.default_rng(0).bytes(3 << 20)


@given(st.lists(st.tuples(st.integers(0, len(DATA) + 9), st.integers(1, 1 << 20))))
def test_it_reads_as_the_file_does(reads):
    file = io.BufferedReader(RangedFile(lambda start, length: DATA[start : start + length], len(DATA)))
    for start, length in reads:
        file.seek(start)
        assert file.read(length) == DATA[start : start + length]


def test_it_fetches_little_more_than_is_read():
    fetched = []
    file = RangedFile(lambda start, length: fetched.append(length) or bytes(length), 1 << 40)
    for start in range(0, 1 << 40, 1 << 36):
        file.seek(start)
        file.read(1000)
    assert sum(fetched) <= 16 << 17
