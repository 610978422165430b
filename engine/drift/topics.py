"""Topics as in Biggers et al. (2023): communities in a graph of similar words, each ordered by PageRank."""

from dataclasses import dataclass
from typing import BinaryIO

import networkx as nx
import numpy as np

from engine.corpus.columns import best_first, mask_of
from engine.corpus.corpus import Corpus
from engine.errors import WatchfloorError
from engine.relevance.settings import COS_45
from engine.snapshot.word_vectors import WordVectors

_MOST_WORDS = 1500
_MOST_EDGES_PER_WORD = 6
_FEWEST_WORDS = 3


@dataclass(frozen=True)
class Topics:
    communities: list[list[str]]
    """The most used first, each with its most central word first."""
    graph: nx.Graph
    note: str
    """How the graph departs from the threshold that was asked for, if it does."""

    def write_graphml(self, file: BinaryIO) -> None:
        nx.write_graphml(self.graph, file)


def find_topics(corpus: Corpus, model: WordVectors | None, threshold: float = COS_45) -> Topics:
    if not 0 < threshold < 1:
        raise WatchfloorError(f"The threshold is a cosine, between 0 and 1, not {threshold}.")
    vocabulary = corpus.vocabulary
    telling = mask_of(vocabulary.word_term[vocabulary.telling], len(vocabulary.terms))
    rows = np.flatnonzero(telling[model.terms]) if model else np.zeros(0, int)
    if model is None or len(rows) < 2 * _FEWEST_WORDS:
        return Topics([], nx.Graph(), "Too few words repeat to form topics yet.")
    rows = rows[best_first(corpus.term_counts[model.terms[rows]], _MOST_WORDS)]
    words = corpus.spellings(model.terms[rows], corpus.word_counts * vocabulary.telling)
    uses = dict(zip(words, corpus.term_counts[model.terms[rows]].tolist(), strict=True))
    cosines, joined, note = _edges(model.vectors[rows], threshold)

    graph = nx.Graph()
    graph.add_weighted_edges_from((words[a], words[b], float(cosines[a, b])) for a, b in np.argwhere(joined))
    pagerank = nx.pagerank(graph)
    found = nx.community.louvain_communities(graph, seed=1) if joined.any() else []
    communities = [sorted(community, key=lambda word: (-pagerank[word], word)) for community in found]
    communities.sort(key=lambda community: (-sum(map(uses.__getitem__, community)), community))
    for number, community in enumerate(communities, 1):
        for word in community:
            graph.add_node(word, label=word, topic=number, pagerank=pagerank[word], uses=uses[word])
    return Topics([community for community in communities if len(community) >= _FEWEST_WORDS], graph, note)


def _edges(vectors: np.ndarray, threshold: float) -> tuple[np.ndarray, np.ndarray, str]:
    """Cosines, which pairs are joined, and what was done to avoid one blob or an empty graph."""
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    cosines = unit @ unit.T
    np.fill_diagonal(cosines, -1)
    note = ""
    if (nearest := float(np.quantile(cosines.max(1), 0.75))) < threshold:
        note = f"Few words are as close as {threshold:.2f}, so the threshold is {max(nearest, 0):.2f}."
        threshold = max(nearest, 0)
    joined = cosines >= threshold
    if joined.sum(1).mean() > 2 * _MOST_EDGES_PER_WORD:
        note = f"At {threshold:.2f} the words form one mass, so each keeps its {_MOST_EDGES_PER_WORD} nearest."
        joined &= cosines >= np.sort(cosines)[:, [-_MOST_EDGES_PER_WORD]]
    return cosines, joined, note
