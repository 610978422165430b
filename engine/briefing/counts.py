"""How the reported figures bear on the briefing: the toll that stands rises, and those that do not sink."""

import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from engine.briefing.senses import DEATH
from engine.corpus.corpus import Corpus

# A weight is multiplied by these. The order goes by more than its square, so one half is a long way down.
SUPERSEDED, STANDING_TOLL, REPEATED_TOLL = 0.55, 1.5, 0.7


class Counts(NamedTuple):
    superseded: np.ndarray
    """The texts whose counts have all been overtaken or corrected."""
    current: np.ndarray
    """The texts that state any count that stands."""
    toll: np.ndarray
    """Those of them that state the main death toll."""
    old_tolls: Collection[int]

    def factors(self, corpus: Corpus, texts: np.ndarray) -> np.ndarray:
        """For a few texts, weightiest first. The first to state the toll rises, and the others only repeat it."""
        factors = np.where(self.are_stale(corpus, texts), SUPERSEDED, 1).astype(np.float32)
        with_toll = np.flatnonzero(np.isin(texts, self.toll))
        factors[with_toll], factors[with_toll[:1]] = REPEATED_TOLL, STANDING_TOLL
        return factors

    def are_stale(self, corpus: Corpus, texts: np.ndarray) -> np.ndarray:
        """A guess such as "there could be 70 dead" reports no count, but goes stale with the posts that do."""
        stale = np.isin(texts, self.superseded)
        if self.old_tolls:
            old = re.compile(rf"\b(?:{'|'.join(f'{toll:,}'.replace(',', ',?') for toll in self.old_tolls)})\b")
            is_judged = np.isin(texts, self.current) | stale
            for at, line in enumerate(corpus.normalised_lines(texts).decode().split("\n")[:-1]):
                stale[at] |= bool(not is_judged[at] and old.search(line) and DEATH.search(line))
        return stale
