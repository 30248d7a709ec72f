import csv
import json
import signal
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager

import httpx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import kendalltau

from benchmarks.quality.voters import vote
from heroframe.errors import HeroframeError
from heroframe.learning.annotation.square import pairs_for
from heroframe.learning.annotation.statistics import agreement, labels_of, strengths
from heroframe.learning.annotation.study import Entry, Item, Plan, Study, Vote
from tests.tools import browser


def new_study(folder, count=16, **plan):
    study = Study(folder, Plan(**{"shots": False, "rounds": 5, "voters": 1} | plan))
    study.add_movie(Entry(file="./film.mp4", items=[Item(media="", times=[n]) for n in range(count)]))
    return study


@given(st.integers(2, 64).flatmap(lambda count: st.permutations(range(count))))
def test_neighbours_in_rank_always_meet(ranked):
    pairs, side = pairs_for(ranked), len(ranked) ** 0.5
    assert {tuple(sorted(ranked[n : n + 2])) for n in range(len(ranked) - 1)} <= set(pairs)
    assert side % 1 or len(pairs) == len(ranked) * (side - 1)


def test_btl_finds_the_odds_of_a_win():
    first, second = strengths(2, [(0, 1)] * 300 + [(1, 0)] * 100)
    assert np.exp(first - second) == pytest.approx(3, rel=0.02)


def test_the_threshold_parts_the_few_that_stand_out():
    assert labels_of(np.array([0, 0.2, 2.1, -0.3, 2.0, 0.1]))[1].tolist() == [False, False, True, False, True, False]


def test_randolphs_kappa_leaves_the_marginals_free():
    ballots = [[1, 1], [1, 1], [1, 1], [1, 2], [4]]
    assert agreement(ballots) == {"pairs": 4, "percent_agreement": 75, "randolph_kappa": 0.5}


def test_five_rounds_recover_the_hidden_order_and_survive_a_crash(tmp_path):
    study, hidden = new_study(tmp_path, voters=2), np.random.default_rng(1).normal(size=16)
    vote(study, [hidden], 3, np.random.default_rng(0))
    labels = (tmp_path / "labels.csv").read_text()
    assert kendalltau([float(row["score"]) for row in csv.DictReader(labels.splitlines())], hidden)[0] > 0.8
    with (tmp_path / "votes.jsonl").open("a") as file:
        file.write('{"voter": "cut sh')
    again = Study(tmp_path, Plan(shots=True, rounds=1, voters=1))
    again.record(Vote(voter="late", movie=0, round=0, winner=int(hidden.argmax()), loser=int(hidden.argmin())))
    assert Study(tmp_path, again.plan).cast == study.cast + Counter(late=1)


def test_a_damaged_vote_is_named_and_left_as_it_is(tmp_path):
    plan = new_study(tmp_path).plan
    (tmp_path / "votes.jsonl").write_text("\n{}\n")
    with pytest.raises(HeroframeError, match=r"votes\.jsonl:2"):
        Study(tmp_path, plan)


@contextmanager
def annotating(folder, *arguments):
    command = [sys.executable, "-m", "heroframe", "annotate", "-o", folder, "--port", 0, *arguments]
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.send_signal(signal.SIGINT)
    assert server.returncode == 0


def vote_for_the_later(page):
    """By keyboard. It waits until the page has counted the vote."""
    page.wait_for_function("shown !== null")
    left, right = (page.get_attribute(f"#{side} :first-child", "src") for side in ("left", "right"))
    before = page.inner_text("#count")
    page.keyboard.press("ArrowLeft" if left > right else "d")
    page.wait_for_function("before => document.querySelector('#count').textContent != before", arg=before)


@pytest.mark.parametrize("shots", [False, True])
def test_two_people_vote_in_a_browser_and_get_labels(movie, tmp_path, shots):
    options = ["-n", 4, "--rounds", 2, "--voters", 2, *["--shots"] * shots]
    with browser() as chromium, annotating(tmp_path, movie, *options) as url:
        assert httpx.get(httpx.URL(url).join("/media/0-0.jpg")).status_code == 404
        assert httpx.post(
            f"{url}vote", json={"voter": "x", "movie": 0, "round": 0, "winner": 9, "loser": 0}
        ).is_client_error
        pages = [chromium.new_context().new_page() for _ in range(2)]
        for page in pages:
            page.goto(url)
        for _ in range(8):
            for page in pages:
                vote_for_the_later(page)
        for page in pages:
            page.wait_for_selector("text=All done")
    rows = list(csv.DictReader((tmp_path / "labels.csv").read_text().splitlines()))
    assert ("start_seconds" if shots else "time_seconds") in rows[0]
    assert [row["score"] for row in rows] == sorted(row["score"] for row in rows)
    assert (rows[0]["interesting"], rows[-1]["interesting"], (tmp_path / rows[0]["file"]).samefile(movie)) == (
        "0",
        "1",
        True,
    )
    summary = json.loads((tmp_path / "agreement.json").read_text())
    assert (summary["votes"], summary["agreement"]["randolph_kappa"]) == (16, 1)
    with annotating(tmp_path) as again:
        assert httpx.get(f"{again}question").json()["progress"] == 1
