"""Which encoded texts say the same thing, and how likely each is to state a fact."""

from dataclasses import dataclass

import numpy as np

ALONE = -1
"""In place of a leader: this text never shares a row, even with another story that has the same words."""
GROUPING_VERSION = 3
"""Raise it with any change to the fact head or to the rules of grouping, so that stored tables are made again."""


@dataclass(frozen=True)
class Developments:
    """A row for each row of the encodings, in the same order, as far as grouping has got."""

    texts: np.ndarray
    leaders: np.ndarray
    """The first text of each one's development, or ALONE."""
    facts: np.ndarray
    claim_keys: np.ndarray
