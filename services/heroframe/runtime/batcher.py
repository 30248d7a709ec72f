"""Joins the calls of many threads into batches, without ever making one wait for company."""

import threading
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


class Batcher(Generic[Key, Item, Outcome]):
    """Calls pile up while a batch runs; whoever gets the device next runs all of them that share a key."""

    def __init__(self, run: Callable[[Key, Sequence[Item]], Sequence[Outcome]], most: int = 64) -> None:
        self._run = run
        self._most = most
        self._waiting: list[tuple[Key, Item, Future[Outcome]]] = []
        self._busy = False
        self._changed = threading.Condition()

    def __call__(self, key: Key, item: Item) -> Outcome:
        mine: Future[Outcome] = Future()
        with self._changed:
            self._waiting.append((key, item, mine))
        while batch := self._next_batch(mine):
            try:
                outcomes = self._run(batch[0][0], [item for _, item, _ in batch])
                for (*_, future), outcome in zip(batch, outcomes, strict=True):
                    future.set_result(outcome)
            except Exception as error:  # Each caller raises it.
                for *_, future in batch:
                    future.set_exception(error)
            finally:
                with self._changed:
                    self._busy = False
                    self._changed.notify_all()
        return mine.result()

    def _next_batch(self, mine: Future[Outcome]) -> list[tuple[Key, Item, Future[Outcome]]]:
        """The oldest call with its like, or nothing once `mine` has been answered."""
        with self._changed:
            self._changed.wait_for(lambda: mine.done() or not self._busy)
            if mine.done():
                return []
            batch = [call for call in self._waiting if call[0] == self._waiting[0][0]][: self._most]
            taken = {future for *_, future in batch}
            self._waiting = [call for call in self._waiting if call[2] not in taken]
            self._busy = True
            return batch
