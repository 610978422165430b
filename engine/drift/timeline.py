"""Cutting a corpus into buckets of time."""

from datetime import UTC, datetime, tzinfo

import numpy as np

from engine.clock import DAY, HOUR, MINUTE
from engine.errors import WatchfloorError

BUCKETS = (15 * MINUTE, 30 * MINUTE, HOUR, 2 * HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY)

_EARLIEST = int(datetime(2006, 1, 1, tzinfo=UTC).timestamp())  # before any of the networks
_LATEST = int(datetime(2100, 1, 1, tzinfo=UTC).timestamp())
# A few posts this far from all others are misdated, or no part of the event.
_LONE_AFTER_DAYS = 7
_ENOUGH_TO_STAND_ALONE = 50


def stretches(times: np.ndarray) -> list[tuple[int, int]]:
    """The first and last time of each period with posts in it, leaving out undated and stray ones."""
    dated = times[(times >= _EARLIEST) & (times < _LATEST)]
    if not len(dated):
        return []
    days = dated // DAY
    volume = np.bincount(days)
    active = np.flatnonzero(volume)
    periods = np.split(active, np.flatnonzero(np.diff(active) > _LONE_AFTER_DAYS) + 1)
    sizes = [volume[period].sum() for period in periods]
    enough = min(max(sizes), _ENOUGH_TO_STAND_ALONE, max(5, len(dated) // 20))
    return [
        (int(dated[days == period[0]].min()), int(dated[days == period[-1]].max()))
        for period, size in zip(periods, sizes, strict=True)
        if size >= enough
    ]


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
        self._by_time = np.argsort(times, kind="stable")
        self._times = times[self._by_time]

    def posts(self, start: int, end: int) -> np.ndarray:
        return self._by_time[slice(*np.searchsorted(self._times, (start, end)))]

    def volumes(self, chosen: np.ndarray | None = None) -> np.ndarray:
        """Posts in each bucket, of those in the mask `chosen` if given."""
        starts = np.array(self.starts, np.int64)
        times = self._times if chosen is None else self._times[chosen[self._by_time]]
        return np.searchsorted(times, starts + self.bucket) - np.searchsorted(times, starts)
