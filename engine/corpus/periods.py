"""When a stream really ran, whatever a few misdated posts say."""

import time
from datetime import UTC, datetime

import numpy as np

from engine.clock import DAY, HOUR

_EARLIEST = int(datetime(2006, 1, 1, tzinfo=UTC).timestamp())  # before any of the networks
_LATEST = int(datetime(2100, 1, 1, tzinfo=UTC).timestamp())
# A few posts this far from all others are misdated, or no part of the event.
_LONE_AFTER_DAYS = 7
_ENOUGH_TO_STAND_ALONE = 50


def stretches(times: np.ndarray) -> list[tuple[int, int]]:
    """The first and last time of each period with posts in it, leaving out undated and stray ones."""
    dated = times[(times >= _EARLIEST) & (times < _LATEST)]
    ahead = dated > time.time() + HOUR
    if ahead.sum() < len(dated) / 20:  # if more are, it is this machine's clock that is wrong
        dated = dated[~ahead]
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
