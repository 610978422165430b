"""Keeping one account, however much it posts, from filling a list or outweighing everyone else."""

import numpy as np

FREE_ROWS = 3
ROWS_BETWEEN = 25
"""After its first FREE_ROWS, an account gets at most one row in this many while others wait."""


def earlier_by_same(authors: np.ndarray) -> np.ndarray:
    """For each position, how many earlier ones have the same author. Unknown authors (0) all count as different."""
    known = np.flatnonzero(authors)
    # One plain sort of author and position packed together is several times quicker than a stable argsort.
    packed = np.sort(authors[known].astype(np.uint64) << np.uint64(32) | known.astype(np.uint64))
    sorted_authors, positions = packed >> np.uint64(32), packed.astype(np.uint32)
    steps = np.arange(len(known), dtype=np.int32)
    starts = np.maximum.accumulate(np.where(np.diff(sorted_authors, prepend=np.uint64(0)) > 0, steps, 0))
    earlier = np.zeros(len(authors), np.int32)
    earlier[positions] = steps - starts
    return earlier


def spaced_out(ordered: np.ndarray, authors: np.ndarray) -> np.ndarray:
    """`ordered`, with the rows past each account's allowance moved down.

    `authors` gives each row's account. Nothing is left out.
    """
    allowed_from = (earlier_by_same(authors) - FREE_ROWS + 1) * ROWS_BETWEEN
    # Rows move up as others move down, so each is placed by the rows that stay where they are.
    surplus = np.zeros(len(ordered), bool)
    crowded = np.flatnonzero(allowed_from > 0)
    for _ in range(4):
        staying_above = np.cumsum(~surplus, dtype=np.int32)[crowded]
        late = crowded[staying_above < allowed_from[crowded]]
        if len(late) == np.count_nonzero(surplus):
            break
        surplus[late] = True
    moved = np.flatnonzero(surplus)
    moved = moved[np.argsort(allowed_from[moved], kind="stable")]
    staying = ordered[~surplus]
    return np.insert(staying, allowed_from[moved].clip(max=len(staying)), ordered[moved])


def within_share(authors: np.ndarray, most: int) -> np.ndarray:
    """Which positions are among their author's first `most`."""
    return earlier_by_same(authors) < most
