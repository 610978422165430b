"""When the operator last looked, which is where "what is new" starts."""

import time
from typing import NamedTuple

AWAY_SECONDS = 300
"""With no key for this long, the operator has been away."""


class Look(NamedTuple):
    row: int
    """The last stored post that the list had taken in. Arrival counts, since a late file has old dates."""
    at: float


class LastLook:
    """It moves on when the operator asks what is new, and to their last key when they have been away or have quit."""

    def __init__(self, saved: Look | None) -> None:
        self._mark = self.latest = saved
        """`latest` is the look at the last key, which is what the next shift starts from."""
        self._opening: Look | None = None
        self._asked: Look | None = None

    def list_shown(self, row: int) -> None:
        self._opening = self._opening or Look(row, time.time())

    def key_pressed(self, row: int) -> None:
        now = Look(row, time.time())
        if self.latest and now.at - self.latest.at > AWAY_SECONDS:
            self._mark = self.latest
        self._mark, self.latest = self._mark or now, now

    def take(self, row: int) -> Look:
        """The last look, for the key that asks what is new. The next time, it is this one."""
        away = self.latest and time.time() - self.latest.at > AWAY_SECONDS
        last = (self.latest if away else self._mark) or self._opening or Look(row, time.time())
        self._mark = self.latest = Look(row, time.time())
        # With nothing newer, the same list opens again, since it may not have been read.
        self._asked = self._asked if self._asked and last.row >= row else last
        return self._asked
