import numpy as np

from benchmarks.movies import PHOTOS, write_movie
from heroframe.runtime.bundle import Bundle
from heroframe.systems.interest import INTEREST_FEATURES, interest
from tests.clips import photos, picked, run


def test_a_few_labels_move_the_picks_of_another_film(tmp_path, models):
    """The house likes things, not people. It voted on mirrored, tinted takes."""
    takes = [(name, tint) for name in PHOTOS for tint in ((1, 0.8, 0.8), (0.8, 0.9, 1))]
    voted = ((p[:, ::-1] * tint).astype(np.uint8) for name, tint in takes for p in photos(name, frames=6))
    write_movie(tmp_path / "voted.mp4", voted, rate=6)
    rows = (f"voted.mp4,{n + 0.5},{int(name in ('coffee', 'motorcycle'))}\n" for n, (name, _) in enumerate(takes))
    (tmp_path / "labels.csv").write_text("file,time_seconds,score\n" + "".join(rows))
    film = write_movie(tmp_path / "film.mp4", photos("astronaut", "coffee", "camera", "motorcycle", "chelsea"))
    assert int(picked(film, 1)[0].frames[0].time_seconds) in (0, 2, 4)
    for origin, output in (("default", "house"), ("house", "again")):
        done = run("train", tmp_path, "--from", origin, "-o", output, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        frames = picked(film, 2, model=tmp_path / output)[0].frames
        assert sorted(int(frame.time_seconds) for frame in frames) == [1, 3]
    described = models.describe([*photos("astronaut", "coffee", frames=1)], INTEREST_FEATURES)
    screens = (interest(bundle, described) for bundle in (models.bundle, Bundle.load(tmp_path / "house")))
    assert [screen.argmax() for screen in screens] == [0, 1], "the screen shares the taste"
    assert {"house", "house2", "appeal"} <= frames[0].system_scores.keys()
