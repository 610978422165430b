"""The words of a corpus as people wrote them, and the terms (stems) that they count as."""

from collections.abc import Callable

import numpy as np

from engine.corpus.columns import Columns, unpack_strings
from engine.text.stop_words import is_telling
from engine.text.words import stem, worth_listing


class Vocabulary:
    def __init__(self, columns: Columns, earlier: "Vocabulary | None" = None) -> None:
        """`earlier`, the vocabulary of the same corpus before it grew, saves decoding it again."""
        self.word_term = columns["word_term"]
        self._bytes: tuple[int, int] = len(columns["words"]), len(columns["terms"])
        words_read, terms_read = earlier._bytes if earlier else (0, 0)
        new_words = unpack_strings(columns["words"][words_read:])
        self.words: list[str] = (earlier.words if earlier else []) + new_words
        self.terms: list[str] = (earlier.terms if earlier else []) + unpack_strings(columns["terms"][terms_read:])
        # A word's number never changes, so older and newer vocabularies share one dict, and each ignores words added
        # later.
        self._numbers: dict[str, int] = earlier._numbers if earlier else {}
        self._numbers.update(zip(new_words, range(len(self.words) - len(new_words), len(self.words)), strict=True))
        self._derived: dict[str, np.ndarray] = dict(earlier._derived) if earlier else {}

    def number(self, word: str) -> int | None:
        number = self._numbers.get(word)
        return number if number is not None and number < len(self.words) else None

    def term_of(self, word: str) -> int | None:
        """The term of a word that need not itself occur."""
        if (number := self.number(word)) is not None:
            return int(self.word_term[number])
        try:
            return self.terms.index(stem(word))
        except ValueError:
            return None

    def words_of(self, terms: list[int] | np.ndarray) -> np.ndarray:
        return np.flatnonzero(np.isin(self.word_term, terms))

    def per_word(self, name: str, compute: Callable[[list[str]], np.ndarray]) -> np.ndarray:
        """A value for each word, kept under `name` so that only new words are ever computed."""
        known = self._derived.get(name)
        if known is None or len(known) < len(self.words):
            fresh = compute(self.words[0 if known is None else len(known) :])
            known = self._derived[name] = fresh if known is None else np.concatenate([known, fresh])
        return known

    @property
    def hashtags(self) -> np.ndarray:
        return np.flatnonzero(self.per_word("hashtag", lambda words: np.array([w[0] == "#" for w in words], bool)))

    @property
    def listable(self) -> np.ndarray:
        """Which words are worth showing in a list of words."""
        return self.per_word("listable", lambda words: np.array([worth_listing(word) for word in words], bool))

    @property
    def telling(self) -> np.ndarray:
        """The listable words, less pieces of links and times, and the stop words of other languages."""
        return self.per_word("telling", lambda words: np.array([is_telling(word) for word in words], bool))
