"""What a reader says about a row that gave no post."""

from typing import NamedTuple


class Rejected(NamedTuple):
    file: str
    line: int
    """The line or sheet row, counted from 1; 0 when the trouble is with the whole file."""
    reason: str
    """Never quotes post text."""
