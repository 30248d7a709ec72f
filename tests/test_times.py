import pytest
from hypothesis import given
from hypothesis import strategies as st

from heroframe.errors import HeroframeError
from heroframe.times import contains, parse_time, span, subtract


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("90", 90), ("1:30", 90), ("01:00:30.5", 3630.5), ("25%", 50), (" 7.5s ", 7.5), ("90:00", 5400)],
)
def test_times_are_read_in_every_form(text, seconds):
    assert parse_time(text, "start").within(200) == seconds


@pytest.mark.parametrize("text", ["", "-1", "nan", "1e9", "101%", "1:99", "soon"])
def test_a_bad_time_names_its_option(text):
    with pytest.raises(HeroframeError, match=r"^start is"):
        parse_time(text, "start")


ranges = st.tuples(st.integers(0, 30), st.integers(1, 9)).map(lambda pair: span(pair[0], sum(pair)))


@given(ranges, st.lists(ranges, max_size=4))
def test_subtracting_leaves_exactly_what_is_in_no_hole(whole, holes):
    parts = subtract(whole, holes)
    for time in range(40):
        expected = contains(whole, time) and not any(contains(hole, time) for hole in holes)
        assert sum(contains(part, time) for part in parts) == expected
