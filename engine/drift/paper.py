"""Drift as in Biggers et al. (2023): a fresh Word2Vec model for each hour, trained on that hour alone."""

from collections.abc import Iterator

import numpy as np

from engine.corpus.columns import best_first
from engine.corpus.corpus import Corpus
from engine.drift.hours import NEIGHBOURS, Hour, Neighbour
from engine.drift.timeline import Timeline
from engine.progress import Progress, silent
from engine.relevance.match import Match
from engine.relevance.paper import seed_vector
from engine.relevance.settings import Word2VecSettings
from engine.relevance.word2vec import train_word2vec


def paper_drift(
    corpus: Corpus, match: Match, timeline: Timeline, settings: Word2VecSettings, progress: Progress = silent
) -> Iterator[Hour]:
    with_seed = match.full
    earlier = Hour(0, 0, 0)
    for done, start in enumerate(timeline.starts):
        progress("training a model for each hour", done, len(timeline.starts))
        texts = corpus.post_text[timeline.posts_in(start)]
        seed_texts = len(np.unique(texts[with_seed[texts]]))
        neighbours = paper_neighbours(corpus, match, texts, settings) if seed_texts else ()
        earlier = Hour(start, len(texts), seed_texts, neighbours).after(earlier)
        yield earlier


def paper_neighbours(
    corpus: Corpus, match: Match, texts: np.ndarray, settings: Word2VecSettings
) -> tuple[Neighbour, ...]:
    model = train_word2vec(corpus, settings, texts)
    seed = seed_vector(corpus, model, match) if model else None
    if model is None or seed is None:
        return ()
    others = ~np.isin(model.terms, match.terms)
    cosines = (model.vectors @ seed / model.norms / np.linalg.norm(seed))[others]
    best = best_first(cosines, NEIGHBOURS)
    terms = model.terms[others][best]
    return tuple(
        Neighbour(word, corpus.vocabulary.terms[term], float(cosine))
        for word, term, cosine in zip(corpus.spellings(terms), terms, cosines[best], strict=True)
    )
