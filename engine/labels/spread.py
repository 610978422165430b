"""Spreading the lexicon's labels to a stream's own words, through word vectors (after Coche et al., 2020)."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from engine.labels.lexicon import LEAST_RADIUS, NONE, Lexicon, shipped_lexicon
from engine.labels.words import HASHTAG, WORD, caseless, split

_WORDS_AT_ONCE = 4096
_SHORTEST_WORD = 3
_FEWEST_COMMON_WORDS = 20


class Neighbour(NamedTuple):
    """A word of the stream, and the seed nearest to it."""

    word: str
    seed: str
    label: str
    similarity: float


def vocabulary(texts: Iterable[str], least: int = 2, most: int = 5000) -> list[str]:
    """The words worth spreading to, commonest first: up to `most` that are in `least` posts or more."""
    counts = Counter(
        word
        for text in texts
        for word in dict.fromkeys(caseless(unit.text) for unit in split(text) if unit.kind in (WORD, HASHTAG))
        if len(word) >= _SHORTEST_WORD and not word[0].isdigit()
    )
    return [word for word, count in counts.most_common(most) if count >= least]


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    rows = np.asarray(vectors, dtype=np.float32)
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)


def nearest_seeds(
    lexicon: Lexicon, seed_vectors: np.ndarray, words: Sequence[str], word_vectors: np.ndarray
) -> list[Neighbour]:
    """Each word's most similar seed, closest pairs first. `seed_vectors` has a row for each of `lexicon.words`.

    Everything down to `LEAST_RADIUS` is kept, so a radius can change without the model. Seeds keep their own label.
    """
    seeds = list(lexicon.words)
    if len(seeds) != len(seed_vectors) or len(words) != len(word_vectors):
        raise ValueError("Each seed and each word needs one vector.")
    if not seeds:
        return []
    seed_vectors = unit_rows(seed_vectors)
    common_direction = _common_direction(seeds, seed_vectors)

    def without_common(vectors: np.ndarray) -> np.ndarray:
        return unit_rows(vectors - np.outer(vectors @ common_direction, common_direction))

    columns = without_common(seed_vectors).T
    found = []
    for first in range(0, len(words), _WORDS_AT_ONCE):
        some = slice(first, first + _WORDS_AT_ONCE)
        similarities = without_common(word_vectors[some]) @ columns
        nearest, highest = similarities.argmax(1).tolist(), similarities.max(1).tolist()
        for word, best, similarity in zip(words[some], nearest, highest, strict=True):
            if similarity >= LEAST_RADIUS and caseless(word) not in lexicon.words:
                found.append(Neighbour(caseless(word), seeds[best], lexicon.words[seeds[best]], round(similarity, 3)))
    return sorted(found, key=lambda neighbour: (-neighbour.similarity, neighbour.word))


def _common_direction(seeds: Sequence[str], seed_vectors: np.ndarray) -> np.ndarray:
    """The direction that stop words and unknown words share. Unless it is removed, they all seem to be neighbours."""
    shipped = shipped_lexicon().words
    common = seed_vectors[[shipped.get(seed) == NONE for seed in seeds]]
    if len(common) < _FEWEST_COMMON_WORDS:
        return np.zeros(seed_vectors.shape[1], np.float32)
    return unit_rows(common.mean(axis=0, keepdims=True))[0]
