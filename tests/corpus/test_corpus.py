import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.corpus.columns import joined
from engine.corpus.corpus import Corpus
from engine.corpus.indexer import Indexer, index_posts
from engine.text.words import content_words, normalise
from tests.support import posts_from

quick = settings(derandomize=True, max_examples=80, deadline=None, database=None)
WORDS = ["flood", "Floods", "the", "#Zelda", "14", "boat", "Straße", "地震", "…", "not", "roof", "https://t.co/a"]
texts = st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=12).map(" ".join), max_size=25)


@quick
@given(texts, st.integers(1, 8), st.booleans())
def test_batches_and_restarts_give_the_same_columns(texts, size, restart):
    posts = list(enumerate(posts_from(texts)))
    indexer, parts = Indexer(), [Indexer().add([])]
    for start in range(0, len(posts), size):
        parts.append(indexer.add(posts[start : start + size]))
        indexer.known = Corpus(joined(parts))
        indexer = Indexer(indexer.known) if restart else indexer
    whole = Indexer().add(posts)
    assert all(np.array_equal(column, whole[name]) for name, column in joined(parts).items())


@quick
@given(texts, st.sampled_from(["floo", "STRASSE", "t 1", "地", "#z", "absent", "roof not"]))
def test_literal_search_agrees_with_python(texts, literal):
    corpus = index_posts(posts_from(texts))
    expected = [normalise(literal) in corpus.normalised_text(text) for text in range(corpus.text_count)]
    assert corpus.containing(literal).tolist() == expected


@quick
@given(texts)
def test_sums_over_words_agree_with_python(texts):
    corpus = index_posts(posts_from(texts))
    weights = np.array([len(word) for word in corpus.vocabulary.words], np.float32)
    expected = [sum(map(len, content_words(text))) for text in texts]
    assert corpus.sum_over_words(weights)[corpus.post_text].tolist() == expected


def test_a_withdrawn_post_leaves_its_copies():
    corpus = Corpus(
        Indexer().add(enumerate(posts_from(["Bridge closed", "RT @author0: Bridge closed", "Cut li"])), [0, 2])
    )
    assert corpus.post_row.tolist() == [1]
    assert corpus.copies.tolist() == [1, 0]
