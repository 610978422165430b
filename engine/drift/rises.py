"""Which words people began to say in one bucket, or said much more than before."""

from collections.abc import Iterable, Iterator

import numpy as np

from engine.labels.lexicon import shipped_lexicon

_FEWEST_TEXTS = 2
_LEAST_RATIO = 2
# A word that nobody said before is taken to have been said this often, so that it does not rise without limit.
_PRIOR_MENTIONS = 0.5
_PRIOR_TEXTS = 30
# About what chance gives a word one time in ten.
_LEAST_SURPRISE = 1.0
# A duty officer must see harm, needs and rescue before names and headlines, which rise much more steeply.
_LABEL_WEIGHTS = {"fact": 8, "danger": 4, "objective": 4, "resource": 4}
_WORDS_PER_HEADLINE = 2
_SAME_TEXTS = 0.6


def surprise(now: np.ndarray, texts: int, before: np.ndarray, texts_before: float) -> np.ndarray:
    """How far each count in `texts` texts exceeds its earlier rate, as a Poisson log-likelihood ratio. 0 is no rise."""
    # In a sparse stream the prior alone would make a usual word look rare, so the plain rate is the least.
    rate = np.maximum((before + _PRIOR_MENTIONS) / (texts_before + _PRIOR_TEXTS), before / max(1, texts_before))
    expected = max(1, texts) * rate
    ratio = np.maximum(now / expected, 1)
    found = now * np.log(ratio) - (now - expected)
    return np.where((now >= _FEWEST_TEXTS) & (ratio >= _LEAST_RATIO) & (found >= _LEAST_SURPRISE), found, 0)


def importance(words: Iterable[str]) -> np.ndarray:
    labels = shipped_lexicon().words
    return np.array([_LABEL_WEIGHTS.get(labels.get(word, ""), 1) for word in words], float)


def varied(candidates: Iterable[tuple[int, set[int]]]) -> Iterator[int]:
    """Of words with their texts, those that do not mostly repeat earlier ones, so that no headline fills a list."""
    taken: list[set[int]] = []
    for word, texts in candidates:
        if sum(len(texts & other) >= _SAME_TEXTS * len(texts) for other in taken) < _WORDS_PER_HEADLINE:
            taken.append(texts)
            yield word
