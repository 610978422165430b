"""The ten labels, and a labelled stretch of a post."""

from typing import NamedTuple

LABELS = ("danger", "risk", "fact", "resource", "objective", "organization", "people", "place", "time", "weapon")


class Span(NamedTuple):
    """`text[start:end]` has this label. Offsets count code points."""

    start: int
    end: int
    label: str
