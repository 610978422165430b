"""Cutting a corpus into buckets of time."""

from datetime import UTC, datetime, timedelta, timezone, tzinfo

import numpy as np

from engine.clock import DAY, HOUR, MINUTE
from engine.corpus.times import PostTimes
from engine.errors import WatchfloorError

BUCKETS = (15 * MINUTE, 30 * MINUTE, HOUR, 2 * HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY)


class Timeline:
    def __init__(self, post_times: PostTimes, bucket: int = HOUR, zone: tzinfo = UTC) -> None:
        if not BUCKETS[0] <= bucket <= BUCKETS[-1]:
            raise WatchfloorError("The bucket must be from 15m to 1d.")
        periods, times = post_times.periods, post_times.believed
        # Long buckets follow the local clock, so that a day starts at midnight all year. Short ones keep one offset,
        # so that the hour which a clock change repeats is two buckets.
        first_offset = datetime.fromtimestamp(periods[0][0], zone).utcoffset() if periods else None
        self.bucket, self._zone = bucket, zone if bucket > HOUR else timezone(first_offset or timedelta())
        self.starts: list[int] = []
        """Every bucket, the empty ones too."""
        for first, last in periods:
            start = self.shifted(first, 0)
            while start <= last:
                self.starts.append(start)
                start = self.shifted(start, 1)
        self._by_time = np.argsort(times, kind="stable").astype(np.int32)
        self._times = times[self._by_time]

    def shifted(self, moment: int, buckets: int) -> int:
        """The start of the bucket this many after the one that holds a moment."""
        local = int(datetime.fromtimestamp(moment, self._zone).replace(tzinfo=UTC).timestamp())
        start = datetime.fromtimestamp((local // self.bucket + buckets) * self.bucket, UTC)
        return int(start.replace(tzinfo=self._zone).timestamp())

    def posts_in(self, start: int) -> np.ndarray:
        """The posts of the bucket that starts here."""
        return self.posts(start, self.shifted(start, 1))

    def posts(self, start: int, end: int) -> np.ndarray:
        return self._by_time[slice(*np.searchsorted(self._times, (start, end)))]

    def volumes(self, chosen: np.ndarray | None = None) -> np.ndarray:
        """Posts in each bucket, of those in the mask `chosen` if given."""
        times = self._times if chosen is None else self._times[chosen[self._by_time]]
        ends = [self.shifted(start, 1) for start in self.starts]
        return np.searchsorted(times, ends) - np.searchsorted(times, self.starts)
