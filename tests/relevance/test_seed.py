import pytest

from engine.corpus.indexer import index_posts
from engine.errors import WatchfloorError
from engine.relevance.match import find_seed, shortfall
from engine.relevance.seed import Seed
from tests.support import posts_from


def holds(seed, text):
    return bool(find_seed(index_posts(posts_from([text])), Seed.parse(seed)).full[0])


@pytest.mark.parametrize(
    ("seed", "text"),
    [
        ("irma", "IRMA's eye is here"),
        ("irma", "stay safe #HurricaneIrma"),
        ("Irma", "#irma2017"),
        ("irma", "#prayforirmavictims"),
        ("#irma", "Irma is close"),
        ("flooding", "the floods are back"),
        ("flooding", "#yycflood"),
        ('"storm surge"', "Storm surges expected"),
        ('"storm surge"', "#StormSurge"),
        ('"no power"', "Still NO power here"),
        ("I-75", "crash on i-75 north"),
        ("911", "call 911 now"),
        ("boat, raft", "we have a raft"),
        ("#boat #raft", "we have a raft"),
        ("地震", "东京发生了地震请注意"),
        ("น้ำท่วม", "ตอนนี้น้ำท่วมหนัก"),
        ("НАВОДНЕНИЕ", "сильное наводнение"),
        ("zurich", "Hochwasser in Zürich"),
        ("태풍", "태풍이 온다"),
        ("فيضان", "وصل الفيضان"),
        ("covid-19", "#covid19"),
        ("ida", "#hurricaneida"),
        ("inundación", "Inundación en el centro"),
    ],
)
def test_matches(seed, text):
    assert holds(seed, text)


@pytest.mark.parametrize(
    ("seed", "text"),
    [
        ("irma", "waiting for confirmation"),
        ("irma", "#confirmation #firma"),
        ("irma", "@irma https://example.org/irma"),
        ("sandy", "#sandiego"),
        ("ida", "#Florida"),
        ('"storm surge"', "a surge of storm photos"),
        ('"no power"', "power is back"),
        ("911", "order 19110 shipped"),
        ("irma -football", "Irma cancelled the football"),
        ("boat raft", "we have a raft"),
    ],
)
def test_does_not_match(seed, text):
    assert not holds(seed, text)


def test_a_rare_word_is_more_of_a_match_than_a_common_one():
    corpus = index_posts(posts_from(["trapped here", *(f"people like day {n}" for n in range(20))]))
    strength = find_seed(corpus, Seed.parse("people trapped")).strength
    assert 1 > strength[0] > strength[1] > 0


@pytest.mark.parametrize("seed", ["", " , ", "-flood", "!!!", "x" * 501])
def test_a_seed_with_nothing_to_find_is_refused(seed):
    with pytest.raises(WatchfloorError, match="seed"):
        Seed.parse(seed)


def test_a_misspelt_seed_gets_suggestions(storm):
    corpus, misspelt, right = index_posts(storm), Seed.parse("odalyz"), Seed.parse("odalys")
    assert shortfall(corpus, misspelt, find_seed(corpus, misspelt)).startswith("No post holds “odalyz”. Try: odalys")
    assert shortfall(corpus, right, find_seed(corpus, right)) == ""
