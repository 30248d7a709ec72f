from itertools import chain

import cv2
import numpy as np
import pytest

import heroframe
from benchmarks.movies import card, photo, write_movie
from heroframe.errors import Reason
from heroframe.learning.title_art import title_art
from heroframe.options import sentences_of
from heroframe.runtime.bundle import Bundle
from heroframe.runtime.graph import Graph
from heroframe.runtime.text import embed_text
from tests.clips import SIZE, photos, picked, reason_of
from tests.faces import CLOSE_UP, spoiled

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


@pytest.mark.parametrize("prompt", ["a dog on a beach", "The End"])
def test_a_prompt_that_no_usable_frame_shows_changes_nothing_and_says_so(movie, prompt):
    """Only the credits show the second."""
    plain, prompted = picked(movie)[0], picked(movie, prompt=prompt)[0]
    assert prompted.frames == plain.frames
    assert [warning for warning in prompted.warnings if warning not in plain.warnings] == [
        "nothing matched the prompt, so the frames are ranked as they are without it"
    ]


def test_only_the_frame_that_shows_a_prompt_claims_it(movie):
    result, _ = picked(movie, prompt="A cat. A dog on a beach.")
    assert [int(f.time_seconds / 1.5) for f in result.frames if "matches the prompt" in f.reasons] == [CAT]
    assert not any("prompt" in warning for warning in result.warnings)


def test_nothing_is_said_of_a_face_where_there_is_none_or_of_eyes_that_are_shut(tmp_path):
    things = (cv2.resize(photo(name), (512, 288)) for name in ("coffee", "motorcycle", "rocket"))
    pictures = [CLOSE_UP, *things, spoiled("shut_eyes")]
    movie = write_movie(tmp_path / "a.mp4", (picture for picture in pictures for _ in range(12)))
    frames = sorted(heroframe.shots(movie, output=tmp_path).frames, key=lambda frame: frame.time_seconds)
    assert ["eyes open and towards us" in frame.reasons for frame in frames] == [True, False, False, False, False]
    assert not any("face" in reason for frame in frames[1:4] for reason in frame.reasons)


@pytest.mark.parametrize("seed", range(3))
def test_title_art_is_never_picked_even_by_its_own_words(tmp_path, seed):
    scene, random = next(photos("rocket")), np.random.default_rng(seed)
    pictures = [*photos("coffee"), *[title_art(scene, scene, random)[0]] * 24, *photos("chelsea")]
    result, _ = picked(write_movie(tmp_path / "a.mp4", pictures), prompt="a film's title logo")
    assert sorted(int(frame.time_seconds) for frame in result.frames) == [0, 2]


def test_a_card_that_spells_the_prompt_does_not_hide_the_shot_that_shows_it(tmp_path):
    pictures = chain(card("A CUP OF COFFEE", 24, SIZE), photos("astronaut", "coffee", "chelsea"))
    first = picked(write_movie(tmp_path / "a.mp4", pictures), prompt="a cup of coffee")[0].frames[0]
    assert (int(first.time_seconds), first.reasons[0]) == (2, "matches the prompt")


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
