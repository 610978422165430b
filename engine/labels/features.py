"""The tagger's inputs besides the encoder's states: each word's spelling, shape, and lexicon and gazetteer matches."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple
from zlib import crc32

import numpy as np

from engine.labels.gazetteer import KINDS, find_places, name_key
from engine.labels.labeller import Labeller
from engine.labels.lexicon import SECTIONS, shipped_lexicon
from engine.labels.words import HASHTAG, LINK_OR_MENTION, Word, caseless

SPELLING_IDS = 1 << 15
SPELLINGS = 9
"""Each word has this many hashed ids: itself, its beginnings and endings, and its first and last CamelCase parts."""

# The five categorical features share one embedding table, in which each has its own range of rows.
_SHAPES, _KINDS, _CAPITALISATIONS = 256, 12, 4
_LEXICON_TAGS, _GAZETTEER_TAGS = 2 * len(SECTIONS) + 1, 4 * len(KINDS) + 1
_CATEGORY_STARTS = np.cumsum([0, _SHAPES, _KINDS, _CAPITALISATIONS, _LEXICON_TAGS, _GAZETTEER_TAGS])
CATEGORY_IDS = int(_CATEGORY_STARTS[-1])

_SECTION_IDS = {section: 1 + 2 * index for index, section in enumerate(SECTIONS)}
_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_a-zA-Z]+")
_DIGIT = re.compile(r"\d")


class Features(NamedTuple):
    """A row for each word."""

    spellings: np.ndarray
    categories: np.ndarray


class _WordFeatures(NamedTuple):
    folded: str
    key: str
    shape: int
    spellings: bytes


@cache
def shipped_labeller() -> Labeller:
    return Labeller(shipped_lexicon())


def features(posts: Sequence[Sequence[Word]]) -> Features:
    """The features of all these posts' words, end to end."""
    spellings: list[bytes] = []
    categories: list[list[int]] = [[], [], [], [], []]
    for words in posts:
        forms = [_word_features(word.text[0] if word.kind == LINK_OR_MENTION else word.text) for word in words]
        spellings += [form.spellings for form in forms]
        for column, values in zip(categories, _categories(words, forms), strict=True):
            column += values
    return Features(
        np.frombuffer(b"".join(spellings), np.uint16).reshape(-1, SPELLINGS),
        np.array(categories, np.intp).T + _CATEGORY_STARTS[:-1],
    )


def _categories(words: Sequence[Word], forms: list[_WordFeatures]) -> tuple[list[int], ...]:
    kinds, listed, places = [], [0] * len(words), [0] * len(words)
    labeller = shipped_labeller()
    previous_end = -1
    for index, word in enumerate(words):
        kinds.append(3 * word.kind + min(word.start - previous_end - (word.kind == HASHTAG), 2))
        previous_end = word.end
        if word.kind == HASHTAG:
            listed[index] = _SECTION_IDS[labeller.hashtag_label(forms[index].folded)]
    for first, after, label in labeller.phrases.find([form.folded for form in forms]):
        listed[first:after] = [_SECTION_IDS[label]] + [_SECTION_IDS[label] + 1] * (after - first - 1)
    for first, after, kind in find_places([form.key for form in forms]):
        alone, begins, inside, ends = range(1 + 4 * kind, 5 + 4 * kind)
        places[first:after] = [alone] if after - first == 1 else [begins, *[inside] * (after - first - 2), ends]
    return [form.shape for form in forms], kinds, [_capitalisation(words)] * len(words), listed, places


def _capitalisation(words: Sequence[Word]) -> int:
    """Whether capitals mean anything here: 0 all lower case, 1 ordinary, 2 Title Case, 3 all capitals."""
    cased = [word.text for word in words if word.kind != LINK_OR_MENTION and word.text[0].swapcase() != word.text[0]]
    capitalised = sum(text[0].isupper() for text in cased)
    if capitalised <= 0.7 * len(cased):
        return int(capitalised > 0)
    return 3 if sum(map(str.isupper, cased)) > 0.7 * len(cased) else 2


@lru_cache(maxsize=1 << 16)
def _word_features(text: str) -> _WordFeatures:
    folded = caseless(text)
    plain = _DIGIT.sub("0", folded)
    parts = _PART.findall(text) or [plain]
    ngrams = (
        f"={plain}",
        *(f"<{plain[:length]}" for length in (3, 5)),
        *(f">{plain[-length:]}" for length in (2, 3, 4, 5)),
        *(f"={part.casefold()}" for part in (parts[0], parts[-1])),
    )
    classes = ("A" if c.isupper() else "a" if c.islower() else "0" if c.isdigit() else "x" for c in text)
    shape = "".join(kind for kind, _ in groupby(classes))[:4] + str(min(len(text), 4))
    ids = np.array([_hash(gram) % SPELLING_IDS for gram in ngrams], np.uint16)
    return _WordFeatures(folded, name_key(text), _hash(shape) % _SHAPES, ids.tobytes())


def _hash(text: str) -> int:
    return crc32(text.encode(errors="replace"))
