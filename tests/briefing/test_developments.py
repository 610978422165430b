"""Grouping with the real encoder. Every post is invented."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import engine
from engine.briefing.claims import claim_of
from tests.support import START, posts_from

SAME = [
    ("The Kelby bridge has collapsed, police say", "Police say that the Kelby bridge collapsed"),
    ("12 people killed by the flood in Tarnwick", "Flood kills twelve people in Tarnwick"),
    ("The flood destroyed 40 houses in Orlane", "La inundación destruyó 40 casas en Orlane"),
]
DIFFERENT = [
    ("14 people killed by the flood in Velmont", "41 people killed by the flood in Velmont"),
    ("17 people killed by the flood in Ashby", "17 people injured by the flood in Ashby"),
    ("The flood has closed the school in Harwick", "The flood has closed the school in Millbrook"),
    ("flood water over the road at quillan", "flood water over the road at dorrity"),
    ("The dam at Lisk has failed in the flood", "The dam at Lisk has not failed in the flood"),
    ("Highway 9 is open after the flood", "Highway 9 is closed after the flood"),
    ("Flood: northbound lanes of Route 5 are shut", "Flood: southbound lanes of Route 5 are shut"),
    (
        "We are trapped on the roof in Senna, please send a boat",
        "Please send a boat, we are trapped on a roof in Senna",
    ),
    ("Family stuck in flood water in Brackley", "A family is stuck in the flood water in Brackley"),
    ("33 dead and 50 injured in the Corvane flood", "50 dead and 33 injured in the Corvane flood"),
    ("Flood evacuees are moved from Avelin to Sarrow", "Flood evacuees are moved from Sarrow to Avelin"),
    ("Mandatory flood evacuation ordered in Dunmarsh", "Voluntary flood evacuation ordered in Dunmarsh"),
    ("Flood evacuation ordered for Zone A in Tessaly", "Flood evacuation ordered for Zone B in Tessaly"),
    ("The levee in Gannet has broken in the flood", "The levee in Gannet could break in the flood"),
    ("23 killed in Pellam flood", "23 killed in Pellam flood, dam bursts"),
    ("Bus with 30 passengers sinking in Kathlow", "Bus carrying 30 passengers is sinking in Kathlow"),
    ("the flood water is coming into the house", "flood water is coming in to the house now"),
]


@pytest.fixture(scope="module")
def rows():
    posts = posts_from(text for pair in SAME + DIFFERENT for text in pair)
    return {row.post.text: row for row in engine.Analysis(posts).brief("flood", top=0)}


@pytest.mark.parametrize("pair", SAME)
def test_the_same_thing_in_other_words_is_one_row(rows, pair):
    (row,) = (rows[text] for text in pair if text in rows)
    assert (row.posts, row.authors, row.last_seen - row.first_seen) == (2, 2, 60)


@pytest.mark.parametrize("pair", DIFFERENT)
def test_another_number_place_or_sense_and_any_call_keep_their_own_rows(rows, pair):
    assert [rows[text].posts for text in pair] == [1, 1]


def test_a_position_or_a_gap_of_days_keeps_rewordings_apart():
    first, second = posts_from(SAME[0])
    for changed in (second._replace(latitude=1.0, longitude=2.0), second._replace(created_at=START + 3 * 86400)):
        assert len(engine.Analysis([first, changed]).brief("bridge", top=0)) == 2


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(1, 99_999), st.integers(1, 99_999), st.booleans(), st.booleans())
def test_claims_agree_only_if_number_and_negation_do(ours, theirs, we_deny, they_deny):
    one, other = (
        claim_of(f"{number:,} homes are {'not ' * denies}flooded in Kelby", [], False)
        for number, denies in ((ours, we_deny), (theirs, they_deny))
    )
    assert one.agrees_with(one)
    assert one.agrees_with(other) == ((ours, we_deny) == (theirs, they_deny))
