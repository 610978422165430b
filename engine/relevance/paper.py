"""The four formulas of Biggers et al. (2023), and their 0-100 scale."""

import numpy as np

from engine.corpus.corpus import Corpus
from engine.relevance.match import Match
from engine.snapshot.word_vectors import WordVectors


def seed_vector(corpus: Corpus, model: WordVectors, match: Match) -> np.ndarray | None:
    """The mean vector of the seed's words, or failing those of its hashtags. None if all are too rare."""
    rows = model.rows_of(match.terms)
    if not len(rows):
        rows = model.rows_of(corpus.vocabulary.word_term[match.words])
    return model.vectors[rows].mean(0) if len(rows) else None


def paper_scores(corpus: Corpus, model: WordVectors, seed: np.ndarray, formula: str) -> np.ndarray:
    """Each text's score. An unknown word adds nothing, but still counts towards a text's length."""
    vocabulary = corpus.vocabulary
    products = model.vectors @ seed
    if formula in ("mcs", "scssc"):
        products = products / model.norms / np.linalg.norm(seed)
    sums = corpus.sum_over_words(model.by_term(products, len(vocabulary.terms))[vocabulary.word_term])
    if formula == "dp":
        return sums
    if formula == "cstvs":
        return sums / (_sum_lengths(corpus, model) * np.linalg.norm(seed)).clip(1e-9)
    words = corpus.lengths.clip(1)
    return sums / (words if formula == "mcs" else np.sqrt(words))


def _sum_lengths(corpus: Corpus, model: WordVectors) -> np.ndarray:
    slices = np.array_split(np.arange(corpus.text_count), corpus.text_count // 20_000 + 1)
    sums = (corpus.term_matrix(texts)[:, model.terms] @ model.vectors for texts in slices)
    return np.concatenate([np.linalg.norm(some, axis=1) for some in sums])


def to_scale(scores: np.ndarray) -> np.ndarray:
    """Min-max scaled to 0-100."""
    if not len(scores) or (low := scores.min()) == (high := scores.max()):
        return np.zeros(len(scores), np.float32)
    return ((scores - low) / (high - low) * 100).astype(np.float32)
