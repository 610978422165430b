import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.stem.porter import PorterStemmer
from nltk.tokenize.casual import reduce_lengthening

from engine.text.words import body_bounds, body_of, content_words, split_words, stem

quick = settings(derandomize=True, max_examples=300, deadline=None, database=None)


def test_cleaning_follows_the_paper():
    text = "RT @noaa: FLOODING on 5 roads &amp; the pier!!! .@county #HurricaneZelda a#b https://t.co/x1"
    assert [stem(word) for word in content_words(text)] == ["rt", "flood", "road", "pier", "#hurricanezelda", "b"]


def test_lengthened_words_share_a_stem():
    assert stem("heeeeeeelp") == stem("HEEEELP") == "heeelp"


def test_words_that_other_stop_lists_drop_are_kept():
    assert content_words("they found the fire, so call us") == ["found", "fire", "call", "us"]


@pytest.mark.parametrize(
    ("text", "words"),
    [("东京地震", ["东京", "京地", "地震"]), ("बाढ़ आई", ["बाढ़", "आई"]), ("ＦＬＯＯＤ", ["flood"]), ("🙏 ...", [])],
)
def test_other_scripts(text, words):
    assert split_words(text) == words


def test_a_repost_shares_its_originals_body():
    assert (
        body_of("RT @a: RT @b_2: The north bridge is closed https://t.co/1 https://t.co/2")
        == "The north bridge is closed"
    )


@quick
@given(
    st.text("abcdefghijklmnopqrstuvwxyz", min_size=1), st.sampled_from(["", "ies", "ing", "ational", "ful", "ooooo"])
)
def test_the_short_cuts_give_nltks_stem(start, ending):
    assert stem(start + ending) == PorterStemmer().stem(reduce_lengthening(start + ending))


@quick
@given(st.lists(st.sampled_from(["RT @a: ", "http://x ", "#", "&#10;", "\n", "İ"]) | st.text(max_size=6)).map("".join))
def test_any_text_gives_one_line_words_and_a_body_within_it(text):
    start, end = body_bounds(text)
    assert 0 <= start <= end <= len(text)
    assert all(word and "\n" not in stem(word) for word in split_words(text))
