import pytest

from engine.labels.card import Card, card


def test_six_questions_are_answered_in_the_posts_words(label):
    text = "Police: 3 people injured at 9 Fenwick Ave tonight because of a dispute. Suspect has a knife. Call police"
    assert card(text, label(text)) == Card(
        where=("9 Fenwick Ave",),
        when=("tonight",),
        who=("Police", "3 people", "Suspect"),
        what=("injured",),
        why=("because of a dispute",),
        weapon=("knife",),
    )


def test_what_the_post_does_not_say_is_empty():
    assert card("Lovely view from up here", []) == Card()


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("Bridge shut DUE TO 4.5 ft of run-off, use the ferry", ("DUE TO 4.5 ft of run-off",)),
        ("No school due to heavy #rain #yyc #abflood https://example.org", ("due to heavy #rain",)),
        ("Ruta cerrada debido a un derrumbe.", ("debido a un derrumbe",)),
        ("大雨のため、運休です", ("大雨のため",)),
        ("The storm is due to arrive at noon", ()),
        ("Cancelled because…", ()),
    ],
)
def test_why_is_the_phrase_that_states_a_cause(text, why):
    assert card(text, []).why == why
