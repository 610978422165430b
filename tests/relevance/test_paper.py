import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.corpus.indexer import index_posts
from engine.errors import WatchfloorError
from engine.relevance.metrics import auc, average_precision
from engine.relevance.paper import paper_scores, to_scale
from engine.relevance.settings import Word2VecSettings
from engine.relevance.tuning import truth_from
from engine.relevance.word2vec import train_word2vec
from engine.snapshot.word_vectors import WordVectors
from tests.support import posts_from


@pytest.mark.parametrize(
    ("formula", "score"),
    [("dp", 4 + 6), ("cstvs", 5 / 41**0.5), ("mcs", (1 + 0.6) / 3), ("scssc", (1 + 0.6) / 3**0.5)],
)
def test_formulas_by_hand(formula, score):
    """The third word is unknown: it adds nothing, and still counts towards n."""
    corpus = index_posts(posts_from(["flood boat zebra", "the"]))
    model = WordVectors(np.array([0, 1]), np.array([[2, 0], [3, 4]], np.float32), 2)
    assert paper_scores(corpus, model, model.vectors[0], formula).tolist() == pytest.approx([score, 0])


def test_the_scale_runs_from_0_to_100():
    assert to_scale(np.array([-2.0, 0, 6])).tolist() == [0, 25, 100]
    assert to_scale(np.array([3.0, 3.0])).tolist() == [0, 0]


def test_training_repeats_exactly_and_obeys_its_settings(storm):
    corpus, quick = index_posts(storm), {"epochs": 2, "dimensions": 20}
    first, again = (train_word2vec(corpus, Word2VecSettings(**quick)) for _ in range(2))
    assert np.array_equal(first.vectors, again.vectors)
    assert first.vectors.shape == ((corpus.term_counts >= 5).sum(), 20)
    for change in ({"architecture": "cbow"}, {"window": 4}, {"negative": 3}, {"random_seed": 2}, {"sample": 0}):
        assert not np.array_equal(train_word2vec(corpus, Word2VecSettings(**quick, **change)).vectors, first.vectors)


def test_too_few_posts_train_nothing():
    assert train_word2vec(index_posts(posts_from(["flood here"])), Word2VecSettings()) is None


def test_epochs_fall_as_the_corpus_grows_unless_they_are_set():
    assert Word2VecSettings().schedule(50_000) == (25, 0.025)
    assert Word2VecSettings().schedule(5_000_000) == (3, 0.05)
    assert Word2VecSettings(epochs=25).schedule(5_000_000) == (25, 0.025)
    with pytest.raises(WatchfloorError, match="negative must be 1"):
        Word2VecSettings(negative=0)


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.integers(0, 5), min_size=1), st.lists(st.integers(0, 5), min_size=1))
def test_auc_is_the_chance_that_a_relevant_post_outranks_another(relevant, others):
    wins = [(a > b) + (a == b) / 2 for a in relevant for b in others]
    truth = np.arange(len(relevant) + len(others)) < len(relevant)
    assert auc(truth, np.array(relevant + others, float)) == pytest.approx(np.mean(wins))


def test_average_precision_by_hand():
    assert average_precision(np.array([1, 0, 1, 0], bool), np.array([4.0, 3, 2, 1])) == pytest.approx((1 + 2 / 3) / 2)


def test_labels_are_understood_or_asked_about():
    assert truth_from(["on-topic", "off-topic"]).tolist() == [True, False]
    assert truth_from(["Related - but not informative", "Not related"]).tolist() == [True, False]
    assert truth_from(["High", "Low"], ["high"]).tolist() == [True, False]
    with pytest.raises(WatchfloorError, match="--positive"):
        truth_from(["High", "Low"])
