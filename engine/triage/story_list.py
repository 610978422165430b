"""An order of stories. It may hold every story, so NumPy does the work and callers take out only what they show."""

from collections.abc import Collection

import numpy as np

from engine.corpus.columns import mask_of


class StoryList:
    """It never changes. Every operation gives a new list and keeps the order."""

    def __init__(self, numbers: np.ndarray) -> None:
        self.numbers = numbers

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, positions: slice | np.ndarray) -> "StoryList":
        return StoryList(self.numbers[positions])

    def __add__(self, other: "StoryList") -> "StoryList":
        return StoryList(np.concatenate([self.numbers, other.numbers]))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, StoryList) and np.array_equal(self.numbers, other.numbers)

    def tolist(self) -> list[int]:
        return self.numbers.tolist()

    def position(self, story: int) -> int | None:
        found = np.flatnonzero(self.numbers == story)
        return int(found[0]) if len(found) else None

    def among(self, others: "StoryList | Collection[int]") -> "StoryList":
        return self[self._is_in(others)]

    def without(self, others: "StoryList | Collection[int]") -> "StoryList":
        return self[~self._is_in(others)]

    def _is_in(self, others: "StoryList | Collection[int]") -> np.ndarray:
        numbers = others.numbers if isinstance(others, StoryList) else np.fromiter(others, int)
        return mask_of(numbers, max(self.numbers.max(initial=0), numbers.max(initial=0)) + 1)[self.numbers]
