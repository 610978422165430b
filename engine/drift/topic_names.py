"""Choosing the text that best says what each topic is about."""

import numpy as np
from scipy.sparse import csr_array

from engine.corpus.corpus import Corpus

_CENTRAL_WORDS = 10
_WORDS_WEIGHED = 40
# A shorter text counts as this long, so that two bare words do not beat a sentence.
_SHORTEST = 12
_TEXTS_PER_SLICE = 50_000


def telling_texts(corpus: Corpus, topics: list[list[str]], worth: np.ndarray) -> list[int | None]:
    """For each topic, the text with most of its central words for its length, weighed by each text's `worth`."""
    vocabulary = corpus.vocabulary
    entries = [
        (term, topic, rank)
        for topic, words in enumerate(topics)
        for rank, word in enumerate(words[:_WORDS_WEIGHED])
        if (term := vocabulary.term_of(word)) is not None
    ]
    terms, owners, ranks = np.array(entries, int).reshape(-1, 3).T
    shape = len(vocabulary.terms), len(topics)
    weights = csr_array(((ranks + 3.0) ** -0.5, (terms, owners)), shape=shape)
    members = csr_array((np.ones(len(terms)), (terms, owners)), shape=shape)
    hashtags = np.zeros(len(vocabulary.words), np.float32)
    hashtags[vocabulary.hashtags] = 1
    # A string of hashtags holds many of a topic's words and says nothing.
    prose = 1 - 0.9 * corpus.sum_over_words(hashtags) / np.maximum(1, corpus.lengths)
    worth = worth * prose / np.sqrt(np.maximum(corpus.lengths, _SHORTEST))

    best, chosen = np.zeros(len(topics)), np.full(len(topics), -1)
    for first in range(0, corpus.text_count if topics else 0, _TEXTS_PER_SLICE):
        texts = np.arange(first, min(first + _TEXTS_PER_SLICE, corpus.text_count))
        holds = corpus.term_matrix(texts)
        holds.sum_duplicates()
        holds.data[:] = 1
        scores = (holds @ weights).multiply(holds @ members >= 2).multiply(worth[texts, None]).tocsc()
        top = scores.max(axis=0).toarray().ravel()
        chosen = np.where(top > best, first + scores.argmax(axis=0).ravel(), chosen)
        best = np.maximum(best, top)
    return [text if text >= 0 else None for text in chosen.tolist()]


def defining_words(corpus: Corpus, topic: list[str], text: int | None) -> list[str]:
    """A topic's posts hold any two of these: its central words, and those of its words that its telling text has."""
    vocabulary = corpus.vocabulary
    held = set() if text is None else set(vocabulary.word_term[corpus.tokens_of(np.array([text]))[0]].tolist())
    others = topic[_CENTRAL_WORDS:_WORDS_WEIGHED]
    return topic[:_CENTRAL_WORDS] + [word for word in others if vocabulary.term_of(word) in held]
