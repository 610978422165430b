import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.corpus.indexer import index_posts
from engine.post import Post
from tests.support import posts_from

CALL = "Family of four stuck in the attic with the water still rising at 14 Elm St please send a boat"
NEWS = "County says the evacuation order now covers every block east of the canal including both trailer parks"


def same_story(first, second, author="ana", **fields):
    """`first` is Ana's, and `second` is by `author`."""
    one, other = posts_from([first, second])
    stories = index_posts([one._replace(author="ana"), other._replace(author=author, **fields)]).post_story
    return stories[0] == stories[1]


@pytest.mark.parametrize(
    ("first", "copy", "author"),
    [
        (CALL, f"RT @ana: {CALL}", "ben"),
        (CALL, f"RT @ben: RT @Ana: {CALL}", "cy"),
        (f"{CALL} https://t.co/abc", f"RT @ana: {CALL} https://t.co/abc", "ben"),
        (f"{CALL} https://t.co/abc", f"RT @ana: {CALL[:70]}…", "ben"),
        (CALL, f"{CALL.upper()}!!!", "ana"),
        (CALL, f"Please RT: {CALL}", "ana"),
        (CALL, CALL.replace("boat", "#boat"), "ana"),
        (NEWS, f"BREAKING: {NEWS}", "ben"),
        (NEWS, f"{NEWS} via @county", "ben"),
        (f"{NEWS} https://t.co/one", f"{NEWS} https://t.co/two", "ben"),
        (NEWS, f"RT @county: {NEWS[:80]}…", "ben"),
        (f"{NEWS} by 6 pm", f"RT @county: {NEWS[:80]}…", "ben"),
        (f"{NEWS} #Zelda #storm", NEWS, "ben"),
    ],
)
def test_reposts_and_relayed_headlines_fold(first, copy, author):
    assert same_story(first, copy, author)


@pytest.mark.parametrize(
    "words",
    [
        CALL,
        "We are trapped on the roof",
        "House collapsed in flood, uncle under the rubble, police not answering",
        "Called 911 twice, police said wait, water at chest level now",
        "Maji yamefika darini na watoto wako juu ya nyumba",
        "水が二階まで来ています",
    ],
)
def test_the_same_words_from_someone_or_somewhere_else_are_another_story(words):
    assert same_story(words, words)
    assert not same_story(words, words, "ben")
    assert not same_story(words, f"RT @ben: {words}", "cy")
    assert not same_story(words, words, latitude=52.6, longitude=-1.25)
    assert not same_story(words, words, details="address: 12 Quill Lane")
    assert not same_story(words, words, quote_of="1768200393323597829")
    nameless = index_posts(post._replace(author=None) for post in posts_from([words, words]))
    assert nameless.story_count == 2


@pytest.mark.parametrize(
    "words", ["Rescue required for two, boat required immediately", "Woda zalewa dom, dwoje dzieci nie może wyjść"]
)
def test_words_that_are_not_plainly_news_fold_across_authors_only_by_one_link(words):
    assert not same_story(f"{words} https://t.co/one", f"{words} https://t.co/two", "ben")
    assert same_story(f"{words} https://t.co/one", f"{words} https://t.co/one", "ben")
    assert same_story(f"{words} https://t.co/one", f"RT @ana: {words} https://t.co/one", "ben")


def test_asking_an_account_to_pass_a_plea_on_is_no_repost_of_it():
    assert not same_story(*["RT @police we are trapped on the roof with two kids"] * 2, "ben")


def test_two_calls_that_a_hotline_logs_alike_are_two_stories():
    assert index_posts(Post(f"d{n:024x}", "Need rescue", n, "hotline") for n in range(2)).story_count == 2


def test_a_repost_joins_an_original_with_no_author_unless_anyone_might_have_written_it():
    def stories(words):
        return index_posts(post._replace(author=None) for post in posts_from([words, f"RT @ana: {words}"])).story_count

    assert (stories(CALL), stories("Flood at the mill"), stories("We are trapped on the roof")) == (1, 1, 2)


@pytest.mark.parametrize(
    ("first", "other"),
    [
        (CALL, CALL.replace("14", "41")),
        (CALL, CALL.replace("14", "1.4")),
        (CALL, CALL.replace("four", "five")),
        (CALL, CALL.replace("Elm", "Oak")),
        (CALL, CALL.replace("still", "not")),
        (CALL, CALL.replace("at 14 Elm St", "@14Elm")),
        (CALL, f"{CALL[:60]}…"),
        (CALL, f"RT @relay: {CALL[: CALL.index('14')]}41…"),
        (f"{NEWS} #ElmStreet", NEWS),
        (f"{NEWS} #Katy", f"{NEWS} #Humble"),
        (NEWS, f"{NEWS} #fake"),
        (f"{NEWS[:80]}…", NEWS),
        ("The shelter can take pets tonight", "The shelter can't take pets tonight"),
        ("It is 5 degrees in the shelter", "It is -5 degrees in the shelter"),
        ("https://example.org/photo-1", "https://example.org/photo-2"),
        ("🆘", "😂"),
        ("Twelve kids trapped @StMarysSchool", "Twelve kids trapped @LincolnElementary"),
        (f"{CALL} @Apt12", f"{CALL} @Apt47"),
        (f"{NEWS} ✅", f"{NEWS} 🆘"),
        ("Everyone at the Orlo school is safe?", "Everyone at the Orlo school is safe!"),
        (f"{CALL} https://t.co/one", f"{CALL} https://t.co/two"),
        (f"{NEWS} in Tampa", f"{NEWS} in Naples..."),
        (f"{NEWS} in Tampa", f"RT @county: {NEWS} in Napl…"),
        ("SOS https://t.co/one", "SOS https://t.co/two"),
        (f"{CALL} https://maps.example.org/?q=29.76,-95.36", f"{CALL} https://maps.example.org/?q=30.10,-94.10"),
        (f"{NEWS} @ElmStreet", f"{NEWS} @OakAvenue"),
        ("桥梁已经关闭请绕行", "桥梁没有关闭请绕行"),
    ],
)
def test_a_difference_that_may_matter_never_folds(first, other):
    assert not same_story(first, other)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.integers(0, len(NEWS.split())), st.sampled_from(["not", "no", "never", "7", "12B", "Oak Ave", "#no"]))
def test_adding_a_number_address_or_negation_anywhere_starts_a_story(position, added):
    words = NEWS.split()
    changed = " ".join([*words[:position], added, *words[position:]])
    assert not same_story(NEWS, changed)
    assert not same_story(changed, NEWS)
