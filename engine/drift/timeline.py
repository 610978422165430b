"""Cutting a corpus into buckets of time."""

from datetime import UTC, datetime, tzinfo

import numpy as np

from engine.clock import DAY, HOUR, MINUTE
from engine.corpus.periods import stretches
from engine.errors import WatchfloorError

BUCKETS = (15 * MINUTE, 30 * MINUTE, HOUR, 2 * HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY)


class Timeline:
    def __init__(self, times: np.ndarray, bucket: int = HOUR, zone: tzinfo = UTC) -> None:
        if not BUCKETS[0] <= bucket <= BUCKETS[-1]:
            raise WatchfloorError("The bucket must be from 15m to 1d.")
        self.bucket = bucket
        periods = stretches(times)
        offset = datetime.fromtimestamp(periods[0][0], zone).utcoffset() if periods else None
        shift = int(offset.total_seconds()) if offset else 0
        self.starts: list[int] = [
            start for first, last in periods for start in range(first - (first + shift) % bucket, last + 1, bucket)
        ]
        """Every bucket, the empty ones too."""
        self._by_time = np.argsort(times, kind="stable").astype(np.int32)
        self._times = times[self._by_time]

    def posts(self, start: int, end: int) -> np.ndarray:
        return self._by_time[slice(*np.searchsorted(self._times, (start, end)))]

    def volumes(self, chosen: np.ndarray | None = None) -> np.ndarray:
        """Posts in each bucket, of those in the mask `chosen` if given."""
        starts = np.array(self.starts, np.int64)
        times = self._times if chosen is None else self._times[chosen[self._by_time]]
        return np.searchsorted(times, starts + self.bucket) - np.searchsorted(times, starts)
