"""The trained Word2Vec vectors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.corpus.columns import padded


@dataclass(frozen=True)
class WordVectors:
    terms: np.ndarray
    """The terms that were frequent enough to learn, rising."""
    vectors: np.ndarray
    trained_on: int
    """The number of texts."""

    @cached_property
    def norms(self) -> np.ndarray:
        return np.sqrt(np.einsum("ij,ij->i", self.vectors, self.vectors)).clip(1e-9)

    def rows_of(self, terms: list[int] | np.ndarray) -> np.ndarray:
        return np.flatnonzero(np.isin(self.terms, terms))

    def by_term(self, values: np.ndarray, term_count: int) -> np.ndarray:
        """One value for each learnt term, laid out over all terms. Unknown terms count as zero."""
        laid_out = np.zeros((self.terms[-1] + 1, *values.shape[1:]), np.float32)
        laid_out[self.terms] = values
        return padded(laid_out, term_count)
