"""When the watches may ring the terminal's bell."""

import time
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine.api.triage import Watch


class Bell:
    """It rings at most once in `rest_seconds`, so that a burst of urgent posts is one interruption."""

    def __init__(self, rest_seconds: float = 30) -> None:
        self._rest_seconds = rest_seconds
        self._pending: Counter[str] = Counter()
        self._rang_at = -float("inf")

    def add(self, watches: "Iterable[Watch]") -> None:
        self._pending += Counter({watch.query: watch.new_urgent for watch in watches})

    def due(self) -> dict[str, int]:
        """New urgent matches by watch, if the bell may ring now. Until it may, they add up."""
        if not self._pending or time.monotonic() - self._rang_at < self._rest_seconds:
            return {}
        news, self._pending, self._rang_at = self._pending, Counter(), time.monotonic()
        return news
