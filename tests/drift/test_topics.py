import numpy as np

from engine.corpus.indexer import index_posts
from engine.drift.topic_names import telling_texts
from engine.drift.topics import find_topics
from engine.snapshot.word_vectors import WordVectors
from tests.support import posts_from

GROUPS = [[f"{theme}{letter}x" for letter in "abcdefghijklmnopqrst"] for theme in ("wind", "help")]


def topics(noise, shared=0.0):
    """Two groups of words, each round its own axis, and all pulled along a third by `shared`."""
    vectors = np.random.default_rng(1).normal(0, noise, (40, 30))
    vectors[:20, 0] += 1
    vectors[20:, 1] += 1
    vectors[:, 2] += shared
    corpus = index_posts(posts_from([" ".join(group) for group in GROUPS]))
    return find_topics(corpus, WordVectors(np.arange(40), vectors.astype(np.float32), 2))


def unmixed(found):
    return len(found.communities) >= 2 and all(len({word[:4] for word in words}) == 1 for words in found.communities)


def test_communities_are_ordered_by_pagerank():
    found = topics(0.12)
    assert unmixed(found) and not found.note
    for words in found.communities:
        ranks = [found.graph.nodes[word]["pagerank"] for word in words]
        assert ranks == sorted(ranks, reverse=True)
    assert min(weight for *_, weight in found.graph.edges(data="weight")) > 0.707


def test_a_topic_is_named_by_the_sentence_that_holds_most_of_it():
    texts = ["boat roof", "boat sent to a roof for a rescue", "boat boat boat boat", "power lines down", "nice cat"]
    corpus = index_posts(posts_from(texts))
    found = [["boat", "roof", "rescue"], ["power", "lines", "grid"], ["cat", "grid", "pylon"]]
    assert telling_texts(corpus, found, np.ones(5)) == [1, 3, None]
    assert telling_texts(corpus, found, np.array([1, 0, 1, 1, 1]))[0] == 0
    assert telling_texts(corpus, [], np.ones(5)) == []


def test_one_blob_still_gives_topics():
    found = topics(0.05, shared=5)
    assert unmixed(found) and "one mass" in found.note


def test_no_edges_still_gives_topics():
    found = topics(0.22)
    assert found.communities and "so the threshold is" in found.note
