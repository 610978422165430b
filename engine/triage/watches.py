"""Standing watches: saved filters that count their unread stories and notice new urgent ones."""

from dataclasses import dataclass

import numpy as np

from engine.corpus.columns import padded
from engine.errors import WatchfloorError
from engine.triage.listing import Listing


@dataclass(frozen=True)
class Watch:
    query: str
    unread: int
    urgent: int
    """How many of the unread are urgent."""
    new_urgent: int = 0
    """How many of those have come since the last check."""
    problem: str = ""
    """Why its filter is not understood, if it is not."""


class WatchCounter:
    def __init__(self) -> None:
        self._epoch = ""
        self._counted: dict[str, np.ndarray] = {}

    def check(self, listing: Listing, queries: list[str]) -> list[Watch]:
        """Count each watch. Stories that match when a watch is first checked do not count as new."""
        counted = self._counted if listing.snapshot.epoch == self._epoch or not self._epoch else {}
        self._epoch, self._counted = listing.snapshot.epoch, {}
        all_urgent = listing.matching("is:urgent") if queries else np.zeros(0, bool)
        watches = []
        for query in queries:
            try:
                unread = listing.matching(query) & listing.matching("is:unread")
            except WatchfloorError as error:  # an earlier version of Watchfloor may have saved it
                watches.append(Watch(query, 0, 0, problem=str(error)))
                continue
            urgent = unread & all_urgent
            before = padded(counted.get(query, urgent), len(urgent))
            self._counted[query] = urgent | before
            watches.append(Watch(query, int(unread.sum()), int(urgent.sum()), int((urgent & ~before).sum())))
        return watches
