"""Small heads over the encoder's vectors: a post's kind, its urgency, and whether it is about a disaster at all.

`python -m training DATA_FOLDER urgency` rebuilds their weights, and `training.datasets` credits the data.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from engine.urgency.features import manner_matrix, plain_word, word_matrix

WEIGHTS = Path(__file__).with_name("heads.npz")


class Heads:
    """The arithmetic of the heads, over weights that are shipped or still being trained."""

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self.columns = {word: column for column, word in enumerate(weights["words"].tobytes().decode().split("\n"))}
        self.weights = {name: array.astype(np.float32) for name, array in weights.items() if name != "words"}

    def evidence(self, texts: Sequence[str], vectors: NDArray[np.float32]) -> dict[str, np.ndarray]:
        """The matrices that urgency is a weighted sum of. "kind" is posts x KINDS, each row summing to one."""
        weights = self.weights
        words = word_matrix(texts, self.columns)
        hidden = np.maximum(vectors @ weights["hidden"] + weights["hidden_bias"], 0)
        odds = hidden @ weights["kind_of_hidden"] + words @ weights["kind_of_word"] + weights["kind_bias"]
        chances = np.exp(odds - odds.max(axis=1, keepdims=True))
        chances /= chances.sum(axis=1, keepdims=True)
        return {"vector": vectors, "hidden": hidden, "kind": chances, "manner": manner_matrix(texts), "word": words}

    def odds_and_kinds(
        self, texts: Sequence[str], vectors: NDArray[np.float32]
    ) -> tuple[NDArray[np.float32], NDArray[np.uint8]]:
        """Each post's urgency as log-odds, and its index in KINDS."""
        evidence = self.evidence(texts, vectors)
        terms = (matrix @ self.weights[f"urgency_of_{name}"] for name, matrix in evidence.items())
        return sum(terms, self.weights["urgency_bias"]), evidence["kind"].argmax(axis=1).astype(np.uint8)


def judge(texts: Sequence[str], vectors: np.ndarray) -> tuple[NDArray[np.float32], NDArray[np.uint8]]:
    """Each post's urgency from 0 to 1, and its index in KINDS. Urgency orders posts; it is not a probability."""
    odds, kinds = _shipped().odds_and_kinds(texts, np.asarray(vectors, np.float32))
    return _squash(odds), kinds


def word_urgency(words: Sequence[str]) -> NDArray[np.float32]:
    """A weight for each word, in any letter case, with or without '#'; zero for unknown words.

    `word_bias()` plus the weights of a post's words estimates the log-odds of `judge`'s urgency.
    """
    heads = _shipped()
    weights = np.append(heads.weights["stand_in_of_word"], np.float32(0))
    return weights[[heads.columns.get(plain_word(word), -1) for word in words]]


def word_bias() -> float:
    return float(_shipped().weights["stand_in_bias"])


def disaster_likeness(vectors: np.ndarray) -> NDArray[np.float32]:
    """The log-odds that each post is about a disaster, of whatever sort."""
    weights = _shipped().weights
    return np.asarray(vectors, np.float32) @ weights["disaster_of_vector"] + weights["disaster_bias"]


@cache
def _shipped() -> Heads:
    with np.load(WEIGHTS) as weights:
        return Heads(weights)


def _squash(odds: NDArray[np.float32]) -> NDArray[np.float32]:
    """The sigmoid, in a form that cannot overflow."""
    return np.exp(-np.logaddexp(0, -odds))
