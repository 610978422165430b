"""The paper's neighbours for the hours on screen, trained one hour at a time off the screen's thread."""

import asyncio
from functools import partial
from typing import TYPE_CHECKING

from engine.api.basics import Hour, Neighbour
from tui.console.background import in_background
from tui.console.session import Session

if TYPE_CHECKING:
    from engine.api.triage import SeedDrift

# An hour that is still filling is trained again only once it has grown by this much, to spare the processor.
_GROWTH = 1.1


class PaperWords:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._basis: object = None
        self._trained: dict[int, tuple[int, tuple[Neighbour, ...]]] = {}
        """By a bucket's start: how many posts it had, and what they gave."""
        self._asked: tuple[SeedDrift, list[Hour]] | None = None
        self._wanted = asyncio.Event()

    def of(self, hour: Hour) -> tuple[Neighbour, ...] | None:
        """None until the hour has been trained."""
        return self._trained[hour.start][1] if hour.start in self._trained else None

    def ask(self, drift: "SeedDrift", hours: list[Hour]) -> None:
        """Train these hours in this order, in place of any that still wait."""
        if drift.basis != self._basis:
            self._basis, self._trained = drift.basis, {}
        self._asked = drift, hours
        self._wanted.set()

    def stop(self) -> None:
        self._asked = None

    def _is_due(self, hour: Hour) -> bool:
        known = self._trained.get(hour.start)
        return known is None or not known[0] <= hour.posts <= known[0] * _GROWTH

    async def keep_current(self) -> None:
        while await self._wanted.wait():
            self._wanted.clear()
            while self._asked and (hour := next(filter(self._is_due, self._asked[1]), None)):
                drift, trained = self._asked[0], self._trained
                try:
                    found = await in_background(partial(drift.paper_neighbours, hour.start))
                except Exception as error:
                    self._session.say(self._session.faults.explain(error))
                    found = ()
                trained[hour.start] = hour.posts, found
                self._session.on_change()
