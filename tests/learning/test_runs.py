import json

import numpy as np
import pytest

from heroframe import HeroframeError
from heroframe.learning.evaluation import fuse_runs
from heroframe.learning.reliability import reliability
from heroframe.learning.run_evaluation import evaluate_run
from heroframe.learning.runs import read_run
from heroframe.learning.splits import splits_for
from tests.clips import run

# Twelve items in falling order, of which the 1st, 3rd and 12th are relevant.
RUN = "".join(f"video_0,{n}.jpg,0,0.{99 - n}\n" for n in range(12))
TRUTH = "".join(f"video_0 0 {n}.jpg {int(n in (0, 2, 11))}\n" for n in range(12))


def evaluated(tmp_path, run_text=RUN, truth_text=TRUTH):
    for name, text in (("run", run_text), ("truth", truth_text)):
        (tmp_path / name).write_bytes(text.encode())
    return evaluate_run(tmp_path / "run", tmp_path / "truth")


@pytest.mark.parametrize(
    "text",
    [
        RUN,
        "\ufeffMy run\r\n\r\nMovie;Item;Decision;Score\r\n"
        + RUN.replace(",", ";").replace(";0;0.", ";0;0,").replace("\n", "\r\n;;;\r\n"),
        RUN.upper().replace(",", "\t"),
        "".join(f"video_0  0 {n}.jpg 1 {-n} mine\n" for n in range(12)),
        "Score,Notes,Image name,Video\n" + "".join(f"0.{99 - n},,{n}.jpg,video_0\n" for n in range(12)),
        "movie,item,score,decision\n" + "".join(f"video_0,{n}.jpg,0.{99 - n},{n}\n" for n in range(12)),
        "a,b,c,d\n" + RUN,
        "movie,item,2016,score\n" + RUN,
        "".join(f"video_0;{n}.jpg;0;{12 - n},{250 if n else 5}\n" for n in range(12)),
    ],
    ids=[
        "clean",
        "spreadsheet",
        "tabs",
        "trec",
        "reordered",
        "swapped",
        "unknown names",
        "numeric name",
        "three decimals",
    ],
)
def test_map_at_ten_divides_by_all_positives(tmp_path, text):
    row = evaluated(tmp_path, text)["run"]
    assert (row["map"], row["map_at_10"]) == pytest.approx(((1 + 2 / 3 + 3 / 12) / 3, (1 + 2 / 3) / 3))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("video_0,3.jpg,0,0.5", "run:13: 3.jpg repeats .*run:4"),
        ("video_0,x.jpg,0,NaN", "run:13: 'NaN' is not a number"),
        ("video_0,x.jpg", "run:13: there are 2"),
    ],
)
def test_a_bad_row_is_named_by_file_and_line(tmp_path, line, cause):
    with pytest.raises(HeroframeError, match=cause):
        evaluated(tmp_path, RUN + line)


@pytest.mark.parametrize(
    ("cells", "value"),
    [
        ("1,250;0,5", 1.25),
        ("1,250;0.5", 1250),
        ("1.250;3", 1.25),
        ("1.250;0,5", 1250),
        ("1.200,5;7", 1200.5),
        ("-.5e1;7", -5),
    ],
)
def test_a_column_settles_what_its_marks_mean(tmp_path, cells, value):
    (tmp_path / "run").write_text("".join(f"m;{n};0;{cell}\n" for n, cell in enumerate(cells.split(";"))))
    assert read_run(tmp_path / "run")["m", "0"].value == value


def test_a_bad_first_row_is_no_title(tmp_path):
    with pytest.raises(HeroframeError, match="run:1: 'n/a' is not a number"):
        evaluated(tmp_path, "video_0,x.jpg,yes,n/a\n" + RUN)


def test_a_comma_that_nothing_settles_is_refused(tmp_path):
    with pytest.raises(HeroframeError, match=r"run:2: '1,250' may mean 1250 or 1\.25;"):
        evaluated(tmp_path, 'm,a,0,900\nm,b,0,"1,250"\n')


def test_a_header_is_never_overruled_by_the_usual_order(tmp_path):
    truth = "item,rank,movie,label\n" + "".join(f"{n}.jpg,{n},video_0,{int(n == 1)}\n" for n in range(12))
    assert evaluated(tmp_path, truth_text=truth)["run"]["map"] == 0.5
    with pytest.raises(HeroframeError, match="truth:1: the header has no column named label"):
        evaluated(tmp_path, truth_text=truth.replace("label", "liked"))


def test_gaps_are_warned_of_and_counted_as_trec_eval_does(tmp_path):
    comparison = evaluated(
        tmp_path, RUN.replace("0,0.jpg", "0,stray.jpg") + "video_1,a.jpg,0,1", TRUTH + "video_1 0 a.jpg 0"
    )
    assert comparison["run"]["map"] == pytest.approx((1 / 3 + 2 / 12) / 3 / 2)
    assert [warning.removeprefix(f"{tmp_path}/").partition(": ")[0] for warning in comparison.warnings] == [
        "truth:1",
        "run:1",
        "truth:13",
    ]


@pytest.fixture
def systems(tmp_path):
    """Three noisy runs on eight movies, of which the last has no labels."""
    random = np.random.default_rng(0)
    relevant = random.random((8, 40)) < 0.25
    (tmp_path / "truth").write_text(
        "".join(f"m{m},i{i},{int(r)},0.5,1\n" for (m, i), r in np.ndenumerate(relevant[:7]))
    )
    for scale, name in ((1, "a"), (100, "b"), (0.01, "c")):
        scores = scale * (relevant + random.normal(size=relevant.shape))
        (tmp_path / name).write_text("".join(f"m{m},i{i},0,{score}\n" for (m, i), score in np.ndenumerate(scores)))
    return [tmp_path / name for name in "abc"]


def test_fuse_beats_the_best_single_system_and_writes_a_run(tmp_path, systems):
    done = run(
        "fuse",
        *systems,
        "--truth",
        "truth",
        "--fuser",
        "mlp",
        "--fuser",
        "lf-mean",
        "-o",
        "fused.trec",
        "--json",
        cwd=tmp_path,
    )
    answer = json.loads(done.stdout)
    figures = {row["name"]: row["map"] for row in answer["systems"]}
    assert answer["map"] > figures["best single"] > figures["random"]
    assert len(read_run(tmp_path / "fused.trec")) == 320
    assert json.loads(run("evaluate", "fused.trec", "--truth", "truth", "--json", cwd=tmp_path).stdout)[
        "map"
    ] == pytest.approx(answer["map"])
    assert (tmp_path / "fused-report.png").exists()


def test_a_run_that_lacks_an_item_cannot_be_fused(tmp_path, systems):
    systems[1].write_text(systems[1].read_text().partition("\n")[2])
    with pytest.raises(HeroframeError, match=r"truth:1: m0 i0 is not in .*b"):
        fuse_runs(systems, tmp_path / "truth", ["lf-mean"], "movie")


def test_the_papers_protocols_flatter_chance(tmp_path, systems):
    chance = [
        fuse_runs(systems, tmp_path / "truth", ["lf-mean"], protocol).comparison["random"]["map_at_10"]
        for protocol in ("movie", "rskf75")
    ]
    assert chance[1] > 2 * chance[0]


def test_splits():
    groups, relevant = np.arange(80) // 10, np.arange(80) % 5 == 0
    assert not any(set(groups[seen]) & set(groups[unseen]) for seen, unseen in splits_for("movie", groups, relevant))
    assert [
        (len(splits := splits_for(name, groups, relevant)), len(splits[0][0])) for name in ("rskf50", "rskf75")
    ] == [(100, 40), (100, 60)]


def test_a_steady_ranking_is_reliable_and_noise_is_not():
    noise = np.random.default_rng(0).random((10, 30))
    assert reliability(noise + np.arange(10)[:, None])[0]["kendall_tau"] == pytest.approx(1)
    assert reliability(noise)[0]["kendall_tau"] < 0.5


@pytest.mark.parametrize("name", ["me16in_cnn_fc7_1.txt", "me16in_cnn_fc7_1.txt.trec", "results_nn_image.trec"])
def test_real_runs_are_read_whole(corpus, name):
    assert len(read_run(corpus / "runs" / name)) == len((corpus / "runs" / name).read_text().strip().splitlines())
