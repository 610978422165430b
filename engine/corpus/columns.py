"""Named arrays, and the few operations on them that everything shares."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

Columns = Mapping[str, np.ndarray]


def pack_strings(strings: Iterable[str]) -> np.ndarray:
    """One-line strings as a column of bytes."""
    return np.frombuffer("".join(f"{string}\n" for string in strings).encode(), np.uint8)


def unpack_strings(packed: np.ndarray) -> list[str]:
    return packed.tobytes().decode().split("\n")[:-1]


def runs(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The positions in each run, one run after another."""
    before = np.cumsum(lengths) - lengths
    return np.arange(lengths.sum()) + np.repeat(starts - before, lengths)


def mask_of(positions: np.ndarray | list[int], size: int) -> np.ndarray:
    mask = np.zeros(size, bool)
    mask[positions] = True
    return mask


def padded(values: np.ndarray, size: int) -> np.ndarray:
    """`values` at length `size`, with zeros for what arrived after they were computed."""
    if len(values) >= size:
        return values[:size]
    return np.concatenate([values, np.zeros((size - len(values), *values.shape[1:]), values.dtype)])


def spread_sample(values: np.ndarray, most: int) -> np.ndarray:
    """At most `most` values, evenly spaced, so that the same input gives the same sample."""
    return values if len(values) <= most else values[np.linspace(0, len(values) - 1, most).astype(int)]


def best_first(scores: np.ndarray, most: int) -> np.ndarray:
    """Positions of the `most` highest scores, the earlier of equals first."""
    if most >= len(scores):
        return np.argsort(-scores, kind="stable")
    if most <= 0:
        return np.zeros(0, int)
    reaching = np.flatnonzero(scores >= np.partition(scores, -most)[-most])
    return reaching[np.argsort(-scores[reaching], kind="stable")[:most]]


def joined(parts: Sequence[Columns]) -> Columns:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def sorted_by(keys: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """`numbers` by their rising 32-bit `keys`, and the lower of equals first.

    One plain sort of key and number packed together is much quicker than a stable argsort.
    """
    packed = keys.astype(np.int64) << 32 | numbers
    packed.sort()
    return packed.astype(np.int32)


def falling(scores: np.ndarray) -> np.ndarray:
    """Keys for `sorted_by` that put the highest first. The bits of a float that is not negative sort as it does."""
    return -scores.astype(np.float32, copy=False).view(np.int32)
