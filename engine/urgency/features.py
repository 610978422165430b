"""What the heads read from a post besides its vector. Training and judging share these."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from engine.text.words import LINK, MENTION, body_of, content_words


def plain_word(word: str) -> str:
    return word.casefold().removeprefix("#")


def post_words(text: str) -> set[str]:
    return set(map(plain_word, content_words(text)))


def word_matrix(texts: Sequence[str], columns: Mapping[str, int]) -> csr_array:
    """posts x words, with a one where the post has the word."""
    rows = [sorted(columns[word] for word in post_words(text) if word in columns) for text in texts]
    found = np.array([column for row in rows for column in row], np.int32)
    starts = np.cumsum([0, *map(len, rows)])
    return csr_array((np.ones(len(found), np.float32), found, starts), shape=(len(texts), len(columns)))


def manner(text: str) -> tuple[float, ...]:
    """How a post is written, which the encoder mostly ignores: each from 0 to 1."""
    said = MENTION.sub("", LINK.sub("", body_of(text)))
    words = said.split()
    return (
        any(map(str.isdigit, said)),
        "?" in said,
        "!" in said,
        sum(map(str.isupper, said)) / max(1, sum(map(str.isalpha, said))),
        min(len(said), 140) / 140,
        min(said.count("#"), 3) / 3,
        min(sum(map(str.istitle, words[1:])), 6) / 6,
        any(word.isupper() and len(word) > 4 for word in words),
    )


def manner_matrix(texts: Sequence[str]) -> NDArray[np.float32]:
    return np.array([manner(text) for text in texts], np.float32).reshape(len(texts), len(manner("")))
