"""One movie's rounds. Its whole state follows from the votes, taken in order."""

from collections import defaultdict

import numpy as np

from heroframe.arrays import Array
from heroframe.learning.annotation.square import Pair, pairs_for
from heroframe.learning.annotation.statistics import strengths


class Tournament:
    def __init__(self, count: int, rounds: int, voters: int) -> None:
        self.count, self.rounds, self._voters = count, rounds, voters
        self.round = 0
        self._random = np.random.default_rng(0)
        # By round and pair: each voter's winner.
        self.ballots: defaultdict[tuple[int, Pair], dict[str, int]] = defaultdict(dict)
        self._lay_out(self._random.permutation(count))

    def wanted(self) -> list[Pair]:
        """The pairs of this round that still lack a voter."""
        lacking = (pair for pair in self.pairs if len(self.ballots.get((self.round, pair), ())) < self._voters)
        return list(lacking) if self.round < self.rounds else []

    def add(self, voter: str, round_number: int, winner: int, loser: int) -> None:
        self.ballots[round_number, (min(winner, loser), max(winner, loser))][voter] = winner
        while self.round < self.rounds and not self.wanted():
            self.round += 1
            self._lay_out(np.argsort(-self.strengths(), kind="stable"))

    def strengths(self) -> Array:
        wins = [(won, sum(pair) - won) for (_, pair), ballot in self.ballots.items() for won in ballot.values()]
        return strengths(self.count, wins)

    def _lay_out(self, ranked: Array) -> None:
        pairs = pairs_for(ranked.tolist())
        self.pairs = [pairs[index] for index in self._random.permutation(len(pairs))]
