"""Standing watches: saved filters that count their unread stories and raise the alarm for urgent ones."""

import time
from dataclasses import dataclass

import numpy as np

from engine.corpus.columns import padded
from engine.errors import WatchfloorError
from engine.triage.triage import Listing

BELL_SECONDS = 30


@dataclass(frozen=True)
class Watch:
    query: str
    unread: int
    urgent: int
    """How many of the unread are urgent."""
    problem: str = ""
    """Why its filter is not understood, if it is not."""


class WatchCounter:
    def __init__(self, bell_seconds: float = BELL_SECONDS) -> None:
        self._bell_seconds = bell_seconds
        self._epoch = ""
        self._heard: dict[str, np.ndarray] = {}
        self._pending: dict[str, int] = {}
        self._rang_at = -float("inf")

    def check(self, listing: Listing, queries: list[str]) -> list[Watch]:
        """Count each watch. What matches when a watch is first checked is no news."""
        heard = self._heard if listing.snapshot.epoch == self._epoch or not self._epoch else {}
        self._epoch, self._heard = listing.snapshot.epoch, {}
        urgent = listing.matching("is:urgent") if queries else np.zeros(0, bool)
        watches = []
        for query in queries:
            try:
                unread = listing.matching(query) & listing.matching("is:unread")
            except WatchfloorError as error:  # an earlier version accepted it
                watches.append(Watch(query, 0, 0, str(error)))
                continue
            pressing = unread & urgent
            before = padded(heard.get(query, pressing), len(pressing))
            if news := int((pressing & ~before).sum()):
                self._pending[query] = self._pending.get(query, 0) + news
            self._heard[query] = pressing | before
            watches.append(Watch(query, int(unread.sum()), int(pressing.sum())))
        return watches

    def alarm(self) -> dict[str, int]:
        """New urgent matches by watch, if the bell may ring now. Until it may, they add up."""
        if not self._pending or time.monotonic() - self._rang_at < self._bell_seconds:
            return {}
        news, self._pending, self._rang_at = self._pending, {}, time.monotonic()
        return news
