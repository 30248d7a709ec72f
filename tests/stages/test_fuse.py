import numpy as np
import pytest

import heroframe
from benchmarks.movies import write_movie
from heroframe.errors import Reason
from heroframe.options import sentences_of
from heroframe.runtime.bundle import Bundle
from heroframe.runtime.graph import Graph
from heroframe.runtime.text import embed_text
from tests.clips import photos, picked, reason_of

ASTRONAUT, COFFEE, CAT, MOTORCYCLE = 2, 3, 4, 5


def shots_of(movie, count, **choices):
    return [int(frame.time_seconds / 1.5) for frame in picked(movie, count, effort="fast", **choices)[0].frames]


@pytest.mark.parametrize(
    ("prompt", "shot"),
    [
        ("a cup of coffee", COFFEE),
        ("Born to Ride. A mechanic rebuilds his red motorcycle in a garage. Will he win?", MOTORCYCLE),
    ],
)
def test_a_prompt_or_a_synopsis_brings_its_shot_first(movie, prompt, shot):
    assert shots_of(movie, 1, prompt=prompt) == [shot]


def test_what_is_avoided_sinks(movie):
    assert ASTRONAUT in shots_of(movie, 2)
    assert ASTRONAUT not in shots_of(movie, 3, avoid="an astronaut")


def test_a_long_synopsis_is_read_whole_up_to_the_limit(movie):
    text = "She runs. " * 399
    assert " ".join(sentences_of(text)) == text.strip()
    assert reason_of(heroframe.pick, movie, prompt=text * 2) is Reason.LIMIT_EXCEEDED


def test_flagged_frames_are_left_out_unless_allowed(movie, tmp_path):
    """No such picture is among the tests' own, so this bundle takes cats for nudity."""
    graph, (cat, other) = Graph(), embed_text(("a cat", "a photo"))
    weights = np.column_stack([400 * (cat - other), 0 * cat])
    chances = graph.op("Sigmoid", graph.dense(graph.input("X", ["rows", 768]), weights, np.array([-4.0, -9])))
    Bundle.load().with_probes({"sensitive": graph.model(chances, ["rows", 2]).SerializeToString()}).save(tmp_path / "m")
    result, _ = picked(movie, model=tmp_path / "m")
    assert CAT not in [int(frame.time_seconds / 1.5) for frame in result.frames]
    assert "may show nudity or gore" in result.warnings[-1]
    only = write_movie(tmp_path / "cat.mp4", photos("chelsea"))
    assert not picked(only, model=tmp_path / "m")[0].frames
    assert [list(f.flags) for f in picked(only, model=tmp_path / "m", allow="nudity")[0].frames] == [["nudity"]]


def test_a_recurring_character_scores_above_an_extra(tmp_path):
    lead = [
        list(photos("astronaut")),
        [p[:, ::-1] for p in photos("astronaut")],
        [np.roll(p, 70, 1) for p in photos("astronaut")],
    ]
    scenes = [*lead[0], *photos("coffee"), *lead[1], *photos("chelsea"), *lead[2]]
    frames = heroframe.shots(write_movie(tmp_path / "a.mp4", scenes), output=tmp_path).frames
    recurring = {int(frame.time_seconds): frame.system_scores["recurring"] for frame in frames}
    assert min(recurring[0], recurring[2], recurring[4]) > 0.85 > max(recurring[1], recurring[3])
