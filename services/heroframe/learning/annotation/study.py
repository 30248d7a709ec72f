"""A study's folder: what is compared, every vote, and the labels that follow from them."""

import csv
import io
import json
import os
import random
import secrets
import time
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, NonNegativeInt, ValidationError

from heroframe.errors import invalid
from heroframe.learning.annotation.square import Pair
from heroframe.learning.annotation.statistics import agreement, labels_of
from heroframe.learning.annotation.tournament import Tournament

PLAN, VOTES, LABELS, AGREEMENT = "study.json", "votes.jsonl", "labels.csv", "agreement.json"
# One question in this many repeats another voter's, to measure agreement.
_SECOND_OPINION_EVERY = 5


class Item(BaseModel):
    # Within the study's folder.
    media: str
    # A frame's time, or a clip's start and end.
    times: list[float]


class Entry(BaseModel):
    # From the study's folder.
    file: str
    items: Annotated[list[Item], Field(min_length=2)]


class Plan(BaseModel):
    format_version: Literal[1] = 1
    shots: bool
    rounds: int
    voters: int
    # Part of the page's URL, so that only those who are given it can see the frames or vote.
    secret: str = Field(default_factory=lambda: secrets.token_urlsafe(12))
    movies: list[Entry] = []


class Vote(BaseModel):
    voter: Annotated[str, Field(pattern=r"^[\w-]{1,64}$")]
    movie: NonNegativeInt
    round: NonNegativeInt
    winner: NonNegativeInt
    loser: NonNegativeInt

    @property
    def question(self) -> tuple[int, Pair]:
        return self.round, (min(self.winner, self.loser), max(self.winner, self.loser))


Question = tuple[int, int, Pair]


class Study:
    def __init__(self, folder: Path, fresh: Plan) -> None:
        """`fresh` applies only if the folder holds no study yet."""
        self.folder, self.cast = folder, Counter[str]()
        self._asked: dict[Question, float] = {}
        self._rows: dict[int, list[list[object]]] = {}
        try:
            self.plan = Plan.model_validate_json((folder / PLAN).read_bytes()) if (folder / PLAN).exists() else fresh
        except ValidationError as error:
            raise invalid(
                f"{folder / PLAN} is not a study that this release can read: {error.errors()[0]['msg']}"
            ) from error
        self.tournaments = [self._tournament(entry) for entry in self.plan.movies]
        saved = (folder / VOTES).read_bytes() if (folder / VOTES).exists() else b""
        # A last line without its end was cut off by a crash, and never acknowledged.
        self._whole_bytes = saved.rfind(b"\n") + 1
        for number, line in enumerate(saved[: self._whole_bytes].splitlines(), 1):
            try:
                if line.strip() and self._is_new(vote := Vote.model_validate_json(line)):
                    self._count(vote)
            except ValueError as error:
                raise invalid(f"{folder / VOTES}:{number}: this is not a vote of this study") from error

    def add_movie(self, entry: Entry) -> None:
        self.plan.movies.append(entry)
        self.tournaments.append(self._tournament(entry))
        self._replace(PLAN, self.plan.model_dump_json(indent=1))

    def question_for(self, voter: str) -> Question | None:
        """None if this voter has nothing to do for now."""
        waiting = [
            (movie, tournament.round, pair)
            for movie, tournament in enumerate(self.tournaments)
            for pair in tournament.wanted()
            if voter not in tournament.ballots.get((tournament.round, pair), ())
        ]
        # Every movie gets a round before any gets its next; within one, the pair that nobody is looking at.
        chosen = min(waiting, key=lambda q: (q[1], q[0], self._asked.get(q, 0)), default=None)
        if chosen and self.cast[voter] % _SECOND_OPINION_EVERY == _SECOND_OPINION_EVERY - 1:
            movie, ballots = chosen[0], self.tournaments[chosen[0]].ballots
            once = [
                (movie, *question) for question, ballot in ballots.items() if len(ballot) == 1 and voter not in ballot
            ]
            chosen = random.Random(self.cast.total()).choice(once or [chosen])
        if chosen:
            self._asked[chosen] = time.monotonic()
        return chosen

    def record(self, vote: Vote) -> None:
        """Once this returns, the vote is on disk. Saying it twice does no harm."""
        if not self._is_new(vote):
            return
        with (self.folder / VOTES).open("ab") as file:
            file.truncate(self._whole_bytes)
            written = file.write(vote.model_dump_json().encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())
        self._whole_bytes += written
        self._count(vote)
        self.write_results()

    def progress(self) -> float:
        done = sum(t.round + (1 - len(t.wanted()) / len(t.pairs)) * (t.round < t.rounds) for t in self.tournaments)
        return done / (self.plan.rounds * len(self.tournaments))

    def write_results(self) -> dict[str, Any]:
        """Labels for each movie that has had a whole round. Gives what `agreement.json` holds."""
        for movie, tournament in enumerate(self.tournaments):
            if tournament.round and movie not in self._rows:
                entry = self.plan.movies[movie]
                self._rows[movie] = [
                    [entry.file, *(f"{time:.6f}" for time in item.times), f"{score:.4f}", int(interesting)]
                    for item, score, interesting in zip(entry.items, *labels_of(tournament.strengths()), strict=True)
                ]
        if self._rows:
            times = ["start_seconds", "end_seconds"] if self.plan.shots else ["time_seconds"]
            self._replace(
                LABELS,
                _as_csv(
                    [
                        ["file", *times, "score", "interesting"],
                        *(r for _, rows in sorted(self._rows.items()) for r in rows),
                    ]
                ),
            )
        ballots = (list(ballot.values()) for t in self.tournaments for ballot in t.ballots.values())
        summary = {
            "votes": self.cast.total(),
            "voters": len(self.cast),
            "labelled_movies": len(self._rows),
            "agreement": agreement(ballots),
        }
        self._replace(AGREEMENT, json.dumps(summary, indent=1))
        return summary

    def _tournament(self, entry: Entry) -> Tournament:
        return Tournament(len(entry.items), self.plan.rounds, self.plan.voters)

    def _is_new(self, vote: Vote) -> bool:
        if vote.movie >= len(self.tournaments) or vote.winner == vote.loser:
            raise ValueError("there is no such pair")
        tournament = self.tournaments[vote.movie]
        if max(vote.winner, vote.loser) >= tournament.count or vote.round >= tournament.rounds:
            raise ValueError("there is no such pair")
        return vote.voter not in tournament.ballots.get(vote.question, ())

    def _count(self, vote: Vote) -> None:
        self.tournaments[vote.movie].add(vote.voter, vote.round, vote.winner, vote.loser)
        self.cast[vote.voter] += 1
        self._rows.pop(vote.movie, None)

    def _replace(self, name: str, text: str) -> None:
        draft = self.folder / f".{name}"
        draft.write_text(text, encoding="utf-8")
        draft.replace(self.folder / name)


def _as_csv(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()
