"""What both the lexicon and the tagger must get right."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.labels.card import card
from engine.labels.spans import LABELS

CALL = "Red Cross says 12 people were trapped at 14 Elm St two hours ago"
CALL_LABELS = {
    "Red Cross": "organization",
    "12 people": "people",
    "trapped": "fact",
    "14 Elm St": "place",
    "two hours ago": "time",
}


def quoted(text, spans):
    return {text[span.start : span.end]: span.label for span in spans}


@pytest.mark.parametrize("case", [str, str.lower, str.upper])
def test_phrases_are_whole_in_any_letter_case(label, case):
    text = case(CALL)
    assert quoted(text, label(text)) == {case(phrase): name for phrase, name in CALL_LABELS.items()}


@pytest.mark.parametrize("text", ["This song is fire", "this song is fire 🔥", "THIS SONG IS FIRE"])
def test_praise_is_no_danger(label, text):
    assert label(text) == []


@pytest.mark.parametrize("text", ["The school is on fire", "There is fire on the second floor"])
def test_a_real_fire_is_a_danger(label, text):
    assert quoted(text, label(text))["fire"] == "danger"


def test_a_hashtag_is_one_word_without_its_sign(label):
    text = "The river keeps rising in #Calgary #yycflood #prayforboston"
    assert quoted(text, label(text)) == {"Calgary": "place", "yycflood": "danger"}


def test_a_storms_name_is_no_place(label):
    text = "Hurricane Zelda will reach Tampa tonight"
    assert quoted(text, label(text)) == {"Hurricane Zelda": "danger", "Tampa": "place", "tonight": "time"}


def test_links_and_mentions_are_never_labelled(label):
    text = "RT @police: 🌊🌊 flood https://example.org/fire/Tampa @RedCross www.example.org/flood"
    assert quoted(text, label(text)) == {"flood": "danger"}


def test_a_weapon_is_found(label):
    text = "Police are chasing a man who is carrying a rifle"
    assert quoted(text, label(text))["rifle"] == "weapon"


@pytest.mark.parametrize(
    ("text", "danger"),
    [
        ("Fuerte terremoto en Lima, hay heridos", "terremoto"),
        ("今天四川发生地震，多人受伤", "地震"),
        ("असम में बाढ़ से कई लोग घायल", "बाढ़"),
        ("حريق كبير في القاهرة", "حريق"),
    ],
)
def test_other_languages_and_scripts(label, text, danger):
    assert quoted(text, label(text))[danger] == "danger"


PIECES = [
    *CALL.split(),
    "due to",
    "#yycflood",
    "@fire",
    "https://example.org/flood",
    "地震",
    "İß",
    "\n",
    ".",
    "🔥",
    "#",
]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=14).map(" ".join))
def test_any_text_gets_ordered_spans_and_a_card_of_quotes(label, text):
    spans = label(text)
    assert all(0 <= span.start < span.end <= len(text) and span.label in LABELS for span in spans)
    assert all(first.end <= second.start for first, second in pairwise(spans))
    assert not any("@fire" in quote or "example.org" in quote for quote in quoted(text, spans))
    assert all(quote and quote in text for answer in vars(card(text, spans)).values() for quote in answer)
