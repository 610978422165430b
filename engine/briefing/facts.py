"""How likely a post is to state a specific fact, as against sympathy, chatter or a headline that says nothing.

`python -m training DATA_FOLDER facts` rebuilds the weights.
"""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from itertools import compress
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from engine.corpus.corpus import Corpus
from engine.text.words import content_words
from engine.urgency.heads import plain_word, writing_style

WEIGHTS = Path(__file__).with_name("facts.npz")


class FactHead:
    """One hidden layer over the encoder's vector and the writing style, plus a weight for each word."""

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self.columns = {word: column for column, word in enumerate(weights["words"].tobytes().decode().split("\n"))}
        """Words that came up in several unrelated events. A word that is not here is likely to be a name."""
        self.weights = {name: array.astype(np.float32) for name, array in weights.items() if name != "words"}

    def word_matrix(self, bodies: Sequence[str]) -> csr_array:
        """texts x words, scaled for length as `Corpus.length_scale` is."""
        split = [list(map(plain_word, content_words(body))) for body in bodies]
        rows = [[self.columns[word] for word in words if word in self.columns] for words in split]
        scales = np.repeat([max(1, len(words)) ** -0.5 for words in split], list(map(len, rows))).astype(np.float32)
        columns = np.array([column for row in rows for column in row], np.int32)
        return csr_array((scales, columns, np.cumsum([0, *map(len, rows)])), shape=(len(bodies), len(self.columns)))

    def inputs(self, bodies: Sequence[str], vectors: np.ndarray) -> np.ndarray:
        return np.hstack([vectors, list(map(writing_style, bodies))]).astype(np.float32)

    def scores(self, bodies: Sequence[str], vectors: np.ndarray) -> np.ndarray:
        """From 0 to 1."""
        weights = self.weights
        hidden = np.maximum(self.inputs(bodies, vectors) @ weights["hidden"] + weights["hidden_bias"], 0)
        return expit(hidden @ weights["of_hidden"] + self.word_matrix(bodies) @ weights["of_word"] + weights["bias"])

    def estimates(self, corpus: Corpus) -> np.ndarray:
        """The score of every text from its words alone, for as long as the encoder has not read it."""
        known = np.append(self.weights["estimate_of_word"], np.float32(0))
        of_word = known[self._columns_of(corpus)]
        return expit(corpus.sum_over_words(of_word) * corpus.length_scale + self.weights["estimate_bias"])

    @cached_property
    def telling_words(self) -> frozenset[str]:
        """The tenth of the words that most often come with a fact, such as "dam" and "bridge"."""
        weights = self.weights["estimate_of_word"]
        return frozenset(compress(self.columns, weights >= np.quantile(weights, 0.9)))

    def names(self, corpus: Corpus) -> np.ndarray:
        """Which words of the corpus are particular to it, as the names of its places and its hashtags are."""
        return self._columns_of(corpus) < 0

    def _columns_of(self, corpus: Corpus) -> np.ndarray:
        return corpus.vocabulary.per_word(
            "fact column", lambda words: np.array([self.columns.get(plain_word(word), -1) for word in words], np.int32)
        )


@cache
def shipped_head() -> FactHead:
    with np.load(WEIGHTS) as weights:
        return FactHead(weights)
