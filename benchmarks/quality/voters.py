"""Simulated voters, who have a hidden taste and make mistakes."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.stats import kendalltau

import heroframe
from benchmarks.quality.films import WORKS, plain
from heroframe.learning.adapt import adapt, features_to_adapt
from heroframe.learning.annotation.items import enter
from heroframe.learning.annotation.study import Entry, Item, Plan, Study, Vote
from heroframe.learning.cache import cached_models
from heroframe.learning.examples import load_examples
from heroframe.learning.labels import read_data
from heroframe.learning.table import Table
from heroframe.local import load_models
from heroframe.progress import unwatched
from heroframe.runtime.bundle import Bundle

# The deviation of a voter's error on each item, in deviations of the hidden taste.
NOISE = 0.4
# Measured on the pixels, with no network.
_TASTES: dict[str, Callable[[np.ndarray], float]] = {
    "Dark": lambda picture: -picture.mean() / 255,
    "Cool colours": lambda picture: (picture[..., 2].mean() - picture[..., 0].mean()) / 255,
    "Busy, wide views": lambda picture: np.abs(np.diff(picture[..., 1].astype(float))).mean() / (picture.mean() + 20),
}


def vote(study: Study, hidden: Sequence[np.ndarray], voters: int, dice: np.random.Generator) -> None:
    while study.progress() < 1:
        for voter in map(str, range(voters)):
            if asked := study.question_for(voter):
                movie, round_number, pair = asked
                seen = hidden[movie][list(pair)] / hidden[movie].std() + dice.normal(0, NOISE, 2)
                winner, loser = pair if seen[0] > seen[1] else pair[::-1]
                study.record(Vote(voter=voter, movie=movie, round=round_number, winner=winner, loser=loser))


def order_table() -> Iterator[list[str]]:
    yield ["Five rounds, mean of ten studies", "Votes", "Agreement", "Kendall's τ", "Its lowest"]
    for count, needed in ((16, 1), (16, 2), (25, 1)):
        trials = []
        for dice in map(np.random.default_rng, range(10)):
            with tempfile.TemporaryDirectory() as folder:
                study, hidden = Study(Path(folder), Plan(shots=False, rounds=5, voters=needed)), dice.normal(size=count)
                study.add_movie(Entry(file="film", items=[Item(media="", times=[n]) for n in range(count)]))
                vote(study, [hidden], 3, dice)
                summary, tau = study.write_results(), kendalltau(study.tournaments[0].strengths(), hidden)[0]
                trials.append((summary["votes"], summary["agreement"]["percent_agreement"], tau))
        votes, agreed, tau = np.mean(trials, axis=0)
        yield [
            f"{count} items, `--voters {needed}`",
            f"{votes:.0f}",
            f"{agreed:.0f}%",
            f"{tau:.2f}",
            f"{min(t[2] for t in trials):.2f}",
        ]


def _picture(path: Path) -> np.ndarray:
    return np.asarray(Image.open(path).convert("RGB").resize((256, 144)))


def adapting_table(bundles: Path) -> Iterator[list[str]]:
    """Votes on Big Buck Bunny and Sintel; picks from Tears of Steel, with the bundle that has not seen it."""
    origin, unseen = bundles / "steel", [name for name, work in WORKS.items() if work == "steel"]
    base = Bundle.load(origin)

    def top_five(bundle: Path, output: Path) -> list[np.ndarray]:
        results = (heroframe.pick(plain(name), 5, output=output, model=bundle) for name in unseen)
        return [_picture(output / result.folder / frame.images[0].uri) for result in results for frame in result.frames]

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        first, before = Study(folder, Plan(shots=False, rounds=5, voters=1)), top_five(origin, folder / "out")
        for film in (name for name in WORKS if name not in unseen):
            enter(first, plain(film), 16, load_models("cpu", origin), unwatched)
        yield ["Hidden taste", "Votes", "The top five move toward it by"]
        for title, taste in _TASTES.items():
            (folder / "votes.jsonl").unlink(missing_ok=True)
            study = Study(folder, first.plan)
            hidden = [
                np.array([taste(_picture(folder / item.media)) for item in movie.items]) for movie in study.plan.movies
            ]
            vote(study, hidden, 3, np.random.default_rng(0))
            table = Table.of(load_examples(read_data(folder)), features_to_adapt(base), cached_models(base))
            adapt(base, table, "house", "")[0].save(folder / "house")
            old, new = ([*map(taste, pictures)] for pictures in (before, top_five(folder / "house", folder / "out")))
            yield [title, str(study.cast.total()), f"{(np.mean(new) - np.mean(old)) / np.std(old):+.2f} deviations"]
