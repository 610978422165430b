"""Whether counts are much the same at much the same time."""

import numpy as np

from engine.clock import HOUR

_PERIOD = 12 * HOUR
_STEP = np.log(1.2)
"""Counts agree if they are in the same or neighbouring steps of this ratio."""
_NEIGHBOURING_PERIODS = (-256, 0, 256)


def cells_of(subject: np.ndarray, value: np.ndarray, time: np.ndarray) -> np.ndarray:
    """One number for each count, made of what it counts, its half day and its rough size."""
    cells: np.ndarray = subject << 40 | time.clip(0) // _PERIOD << 8 | (np.log(value) / _STEP).astype(np.int64) + 1
    return cells


def cells_around(cells: np.ndarray) -> np.ndarray:
    """The cells of all counts that would agree with one of these."""
    return np.add.outer(np.unique(cells), [period + step for period in _NEIGHBOURING_PERIODS for step in (-1, 0, 1)])
