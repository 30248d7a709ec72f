"""Strong shots among many weak ones, in films too long to give every shot to the large networks."""

from itertools import chain

import cv2
import numpy as np
import pytest
from skimage import data

import heroframe
from benchmarks.movies import PHOTOS, photo, shot, write_movie
from heroframe.media.source import FileSource
from heroframe.options import pick_options
from heroframe.stages.plan import plan
from heroframe.stages.shortlist import shortlist
from heroframe.stages.survey import survey
from tests.clips import SIZE, part_of, picked

WEAK_SHOTS, SHOT_SECONDS = 150, 2


def weak_shots():
    """Tinted views of brick, grass and gravel."""
    random = np.random.default_rng(0)
    textures = [np.dstack([texture()] * 3) for texture in (data.brick, data.grass, data.gravel)]
    return [
        (part_of(textures[n % 3], random, SIZE) * random.uniform(0.6, 1, 3)).astype(np.uint8) for n in range(WEAK_SHOTS)
    ]


def film_with(folder, hidden, style=lambda picture: picture):
    """The movie, and the numbers of the hidden shots."""
    stills, places = weak_shots(), [17 + 41 * n for n in range(len(hidden))]
    for place, picture in zip(places, hidden, strict=True):
        stills[place] = picture
    frames = chain.from_iterable([style(still)] * SHOT_SECONDS for still in stills)
    return write_movie(folder / "a.mp4", frames, rate=1, g="2", sc_threshold="0"), places


def stills(*names):
    return [next(shot(name, 1, SIZE)) for name in names]


def numbers(frames):
    return [int(frame.time_seconds / SHOT_SECONDS) for frame in frames]


def night(picture):
    return (255 * (picture / 255) ** 1.4 * (0.28, 0.34, 0.5)).astype(np.uint8)


def cartoon(picture):
    """Flat colours with ink lines."""
    flat = cv2.pyrMeanShiftFiltering(picture, 5, 30) // 40 * 40 + 20
    return np.where(cv2.Canny(cv2.medianBlur(picture, 3), 150, 300)[..., None] > 0, flat // 4, flat)


@pytest.mark.parametrize(
    ("names", "style"),
    [
        (("astronaut", "camera", "chelsea"), lambda picture: picture),
        (("coffee", "motorcycle", "rocket"), lambda picture: picture),
        (("astronaut", "camera", "chelsea"), cartoon),
        (("astronaut", "camera", "motorcycle"), night),
    ],
    ids=["people", "no faces", "cartoon", "night"],
)
def test_strong_shots_are_found_among_weak_ones(tmp_path, names, style):
    movie, places = film_with(tmp_path, stills(*names), style)
    assert sorted(numbers(picked(movie, 3, effort="balanced")[0].frames)) == places


def test_night_scenes_hold_their_own_in_a_bright_film(tmp_path):
    movie, places = film_with(tmp_path, [night(picture) for picture in stills("astronaut", "camera")])
    assert set(places) <= set(numbers(picked(movie, 5)[0].frames))


def test_a_real_cartoon_that_the_screen_never_saw_is_found(corpus, tmp_path):
    best = heroframe.pick(corpus / "films/cosmos-excerpt.mp4", 1, output=tmp_path)
    hidden = cv2.imread(tmp_path / best.folder / best.frames[0].images[0].uri, cv2.IMREAD_COLOR_RGB)
    movie, places = film_with(tmp_path, [cv2.resize(hidden, SIZE, interpolation=cv2.INTER_AREA)])
    assert numbers(picked(movie, 1)[0].frames) == places


def test_a_prompt_finds_a_shot_that_would_not_have_been_shortlisted(tmp_path, models):
    random = np.random.default_rng(1)
    strong = [part_of(photo(name), random, SIZE) for name in list(PHOTOS)[:6] * 15]
    wall = cv2.resize(np.dstack([data.brick()[:288]] * 3), SIZE, interpolation=cv2.INTER_AREA)
    frames = chain.from_iterable([still] * SHOT_SECONDS for still in [*strong[:30], wall, *strong[30:]])
    movie = write_movie(tmp_path / "a.mp4", frames, rate=1, g="2")
    assert 30 not in numbers(candidates_of(movie, models))
    assert 30 in numbers(picked(movie, 3, prompt="a brick wall")[0].frames)


def test_one_strong_subject_does_not_crowd_the_others_out(tmp_path, models):
    random = np.random.default_rng(2)
    lead = [part_of(photo("astronaut")[:300], random, SIZE, 0.75) for _ in range(60)]
    others = stills("coffee", "camera", "motorcycle", "chelsea", "rocket")
    frames = chain.from_iterable([still] * SHOT_SECONDS for still in [*lead, *others])
    found = numbers(candidates_of(write_movie(tmp_path / "a.mp4", frames, rate=1, g="2"), models))
    assert set(range(60, 65)) <= set(found)
    assert min(found) < 15 < 45 < max(number for number in found if number < 60)


def test_the_timeline_has_every_sample_and_peaks_at_the_hidden_shot(tmp_path):
    movie, (place,) = film_with(tmp_path, stills("astronaut"))
    result, _ = picked(movie, 1, skip=["100-120"])
    assert set(numbers(result.timeline)) == set(range(WEAK_SHOTS)) - set(range(50, 60))
    assert numbers([max(result.timeline, key=lambda point: point.interest)]) == [place]
    assert [(gap.start_seconds, gap.end_seconds) for gap in result.unsampled] == [(100, 120)]
    assert (tmp_path / "out/a/report.html").read_text().count("<polygon") == 2


def test_a_cut_between_two_people_in_one_setting_parts_their_shots(corpus, models):
    """It falls on a keyframe, in a gap that the survey does not decode."""
    shots = [shot for shot in candidates_of(corpus / "films/steel-teaser.mp4", models) if 0.6 < shot.time_seconds < 4]
    her, him = ({shot.number for shot in shots if (shot.time_seconds > 2) == later} for later in (False, True))
    assert her
    assert him
    assert her.isdisjoint(him)


def candidates_of(movie, models):
    planned = plan(source := FileSource(movie), pick_options(10))
    surveys = [survey(source, planned, index, models) for index in range(len(planned.chunks))]
    return [shot for group in shortlist(planned, surveys, models.bundle.tuning).groups for shot in group.shots]
