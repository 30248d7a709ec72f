"""Whether a prompt is said to match when, and only when, a film shows it."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2

from benchmarks.masters import CORPUS, cache_path
from benchmarks.movies import write_movie
from benchmarks.quality.films import UNSEEN
from benchmarks.quality.grading import LABELS, Question
from benchmarks.quality.runs import name_of, still
from benchmarks.tables import share
from heroframe.arrays import Picture, to_array, to_tensor
from heroframe.learning.shipped.tables import Row, read_table
from heroframe.local import load_models
from heroframe.media.reader import open_reader
from heroframe.media.source import FileSource
from heroframe.options import pick_options
from heroframe.parallel import in_parallel
from heroframe.stages.extract import extract
from heroframe.stages.fuse import fuse
from heroframe.stages.plan import plan
from heroframe.stages.prime import prime
from heroframe.stages.score import score
from heroframe.stages.shortlist import shortlist
from heroframe.stages.survey import survey
from heroframe.v1.stages_pb2 import Candidates, Plan, Shortlist, Shot, ShotGroup, Survey

_MATCH = Question("pick-matches", "matches-rubric.md", "match")


class _Outcome(NamedTuple):
    row: Row
    # The top ten's frames that claim a match, by name.
    claims: dict[str, Picture]


def prompts_table() -> Iterator[list[str]]:
    rows = read_table(LABELS / "prompts-test.csv")
    movies = dict.fromkeys(row["movie"] for row in rows)
    outcomes = [one for movie in movies for one in _outcomes(movie, [row for row in rows if row["movie"] == movie])]
    pictures = {name: picture for one in outcomes for name, picture in one.claims.items()}
    true = _MATCH.answers(pictures, captions={name: name.partition("#")[2] for name in pictures})
    yield ["Prompts for", "Lacking, yet claimed", "Shown, and found", "Picks that claim a match and have one"]
    for title, marks in (
        ("Agent 327 and Cosmos", UNSEEN),
        ("Signing and backs", ("signing", "backs")),
        ("TVSum", ("tvsum",)),
        ("All", ("",)),
    ):
        some = [one for one in outcomes if any(mark in one.row["movie"] for mark in marks)]
        claimed = ([bool(one.claims) for one in some if one.row["label"] == label] for label in ("lacking", "shown"))
        yield [title, *map(share, claimed), share([true[name] == "yes" for one in some for name in one.claims])]


def _movie(name: str) -> Path:
    """A folder of a video's frames becomes a film that holds each for a second."""
    if (path := CORPUS / name).is_file():
        return path
    if not (film := cache_path(f"stills-{path.name}.mp4")).exists():
        write_movie(
            film, (cv2.resize(still(file), (512, 288)) for file in sorted(path.iterdir()) for _ in range(6)), rate=6
        )
    return film


def _outcomes(name: str, rows: Sequence[Row]) -> Iterator[_Outcome]:
    """Each prompt goes through the stages by itself, but one survey serves them all, and no shot is extracted twice."""
    source, models = FileSource(movie := _movie(name)), load_models("cpu")
    every = plan(source, pick_options(10))
    every.prompts.extend(row["prompt"] for row in rows)
    every = prime(source, every, models)
    surveys = list(in_parallel(lambda index: survey(source, every, index, models), range(len(every.chunks))))

    @cache
    def extracted(shot: bytes) -> Candidates:
        alone = Shortlist(look=shots.look, groups=[ShotGroup(shots=[Shot.FromString(shot)])])
        return extract(source, every, alone, 0, models)

    for number, row in enumerate(rows):
        planned, surveyed = _narrowed(every, surveys, number)
        shots = shortlist(planned, surveyed, models.bundle.tuning)
        groups = in_parallel(extracted, [shot.SerializeToString() for group in shots.groups for shot in group.shots])
        picks = fuse(planned, score(shots, list(groups), models), models).choices[:10]
        times = sorted({pick.frame.time_seconds for pick in picks if "matches the prompt" in pick.frame.reasons})
        with open_reader(source, every.track) as reader:
            yield _Outcome(row, {f"{name_of(movie, t)}#{row['prompt']}": reader.shown_at(t).picture() for t in times})


def _narrowed(every: Plan, surveys: Sequence[Survey], number: int) -> tuple[Plan, list[Survey]]:
    """As they would be with only one of the prompts."""
    planned, copies = (
        Plan.FromString(every.SerializeToString()),
        [Survey.FromString(s.SerializeToString()) for s in surveys],
    )
    planned.prompts[:] = [every.prompts[number]]
    for tensor in (planned.sentences, *(s.features.values["closeness"] for one in copies for s in one.samples)):
        tensor.CopyFrom(to_tensor(to_array(tensor)[number : number + 1]))
    return planned, copies
