import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.corpus.indexer import index_posts
from tests.support import posts_from

CALL = "Family of four stuck in the attic with the water still rising at 14 Elm St please send a boat"
NEWS = "County says the evacuation order now covers every block east of the canal including both trailer parks"


def same_story(first, second):
    stories = index_posts(posts_from([first, second])).post_story
    return stories[0] == stories[1]


@pytest.mark.parametrize(
    ("first", "copy"),
    [
        (CALL, f"RT @relay: {CALL}"),
        (CALL, f"{CALL.upper()}!!! 🙏 https://t.co/abc"),
        (CALL, f"Please RT: {CALL} via @someone"),
        (CALL, CALL.replace("boat", "#boat")),
        (NEWS, f"BREAKING: {NEWS}"),
        (NEWS, f"RT @county: {NEWS[:80]}…"),
        (f"{NEWS} by 6 pm", f"RT @county: {NEWS[:80]}…"),
        (f"{NEWS} #Zelda #storm", NEWS),
    ],
)
def test_copies_fold(first, copy):
    assert same_story(first, copy)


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
