"""A small set in Interestingness10k's layout, from training to the platform. In it, the astronaut is interesting."""

import csv
import json

import av
import numpy as np
import pytest
from PIL import Image

import heroframe
from benchmarks.movies import shot, write_movie
from benchmarks.platform import Platform
from tests.clips import photos, run

SIZE = (160, 90)
NAMES = ("astronaut", "coffee", "chelsea", "astronaut", "rocket", "motorcycle")
RECIPES = {
    "image": """fuser = "lf-weight"
        systems.a = {features = ["hsv", "sift"], learner = "svm-rbf"}
        systems.b = {features = ["lbp"], learner = "forest"}""",
    "video": """systems.a = {features = ["pooled:hsv"], learner = "ranksvm"}
        systems.b = {features = ["motion", "mfcc", "face_tracks"], learner = "logistic"}""",
}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    root = tmp_path_factory.mktemp("interestingness")
    for part, movies in (("devset", range(4)), ("testset", range(4, 6))):
        rows = {"image": [], "video": []}
        for movie in movies:
            folder = root / part / f"videos/video_{movie}"
            for inner in ("images", "movies"):
                (folder / inner).mkdir(parents=True)
            for number, name in enumerate(NAMES):
                frames = [np.roll(picture, 7 * movie + number, axis=1) for picture in shot(name, 4, SIZE)]
                Image.fromarray(frames[2]).save(folder / f"images/2_{number}-9.jpg")
                write_movie(folder / f"movies/{number}-9.mp4", frames)
                for task, item in (("image", f"2_{number}-9.jpg"), ("video", f"{number}-9.mp4")):
                    rows[task].append(f"video_{movie},{item},{int(name == 'astronaut')},0.5,{number + 1}\n")
        (root / part / "annotations").mkdir()
        for task, lines in rows.items():
            (root / part / f"annotations/{part}-{task}.txt").write_text("".join(lines))
    return root


@pytest.fixture(scope="module")
def bundles(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundles")
    for task, recipe in RECIPES.items():
        (folder / f"{task}.toml").write_text(recipe)
        done = run("train", data, "--task", task, "--recipe", folder / f"{task}.toml", "-o", folder / task)
        assert done.returncode == 0, done.stderr
    return folder


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    """The astronaut is its second second. It has sound."""
    folder = tmp_path_factory.mktemp("film")
    silent = write_movie(folder / "silent.mp4", photos("coffee", "astronaut", "motorcycle"))
    with av.open(silent) as source, av.open(folder / "film.mkv", "w") as file:
        video, audio = (
            file.add_stream_from_template(source.streams.video[0]),
            file.add_stream("flac", rate=16000, layout="mono"),
        )
        sound = av.AudioFrame.from_ndarray(np.int16([3000 * np.sin(np.arange(48000) / 9)]), "s16", "mono")
        sound.sample_rate, sound.pts = 16000, 0
        file.mux([*audio.encode(sound), *audio.encode()])
        for packet in (packet for packet in source.demux() if packet.size):
            packet.stream = video
            file.mux(packet)
    return folder / "film.mkv"


@pytest.mark.parametrize("task", RECIPES)
def test_a_bundle_is_evaluated_on_the_testset_and_its_run_scores_the_same(data, bundles, task, tmp_path):
    answer = json.loads(run("evaluate", bundles / task, data, "--task", task, "--json", cwd=tmp_path).stdout)
    assert {row["name"] for row in answer["systems"]} == {"a", "b", "fusion", "best single", "random"}
    truth = data / f"testset/annotations/testset-{task}.txt"
    assert (
        answer["map"]
        == json.loads(run("evaluate", "evaluation/run.csv", "--truth", truth, "--json", cwd=tmp_path).stdout)["map"]
        == 1
    )
    assert "data:image/jpeg" in (tmp_path / "evaluation/run-report.html").read_text()


def test_both_bundles_give_the_same_answer_here_and_on_the_platform(bundles, film, redis_server, tmp_path):
    with Platform(tmp_path, bundles_dir=str(bundles)) as platform, platform.client() as client:
        for bundle, choices in (("image", {"explain": True}), ("video", {}), ("video", {"task": "shots"})):
            local = heroframe.pick(film, 2, model=bundles / bundle, output=tmp_path / "local", **choices)
            assert (int(local.frames[0].time_seconds), set(local.frames[0].system_scores)) == (1, {"a", "b"})
            assert (
                client.download(client.upload(film, count=2, bundle=bundle, **choices).id, tmp_path / "served") == local
            )


def test_a_video_bundle_refuses_stills(data, bundles):
    done = run("score", data / "testset/videos/video_4/images", "--model", bundles / "video")
    assert (done.returncode, done.stderr.count("needs a movie")) == (1, 1)


def test_grade_puts_a_wrong_label_first(data, tmp_path):
    images = sorted(data.glob("*/videos/*/images/*.jpg"))
    concepts = {path: NAMES[int(path.name[2])] for path in images} | {images[1]: "astronaut"}
    (tmp_path / "labels.csv").write_text(
        "file,label\n" + "".join(f"{path},{name}\n" for path, name in concepts.items())
    )
    rows = list(csv.DictReader(run("grade", tmp_path, "--concepts").stdout.splitlines()))
    assert (len(rows), rows[0]["file"], rows[0]["grade"]) == (36, str(images[1]), "1")
