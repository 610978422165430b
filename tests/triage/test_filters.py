from contextlib import suppress

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from engine.errors import WatchfloorError
from engine.triage.filters import Term, parse_filter, term
from tests.support import posts_from

POSTS = posts_from(
    [
        "The flood has reached Elm St",
        "Flooding closed the bridge, we need water",
        "lovely pancakes for breakfast",
        "Send a boat to the bridge on elm road",
    ],
    every=3600,
)
quick = settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
NAMES = ["", "", "is:", "type:", "since:", "until:", "seed:", "topic:", "urgency:", "from:", "by:", "place:", "label:"]
VALUES = ["flood", "unread", "help", "2h", "02:00", "0001-01-01", "70", "9" * 400, '"', '""', '"elm st"', "place", "-"]
typed = st.lists(
    st.tuples(st.sampled_from(["", "!"]), st.sampled_from(NAMES), st.sampled_from(VALUES) | st.text(max_size=5)),
    max_size=4,
).map(lambda terms: " ".join(map("".join, terms)))


@pytest.mark.parametrize(
    ("terms", "stories"),
    [
        ("ELM st", [0]),
        ("bridge !boat", [1]),
        ("is:seeded", [0, 1]),
        ("is:unseeded elm", [3]),
        ("since:1h", [2, 3]),
        ("since:01:00 until:03:00", [1, 2]),
        ("since:02:00 until:05:00", [2, 3]),
        ("from:@author2", [2]),
        ('seed:"boats, pancake"', [2, 3]),
        ('topic:"bridge boat water"', [1, 3]),
        ("resource:water", [1]),
        ("is:keep", [0]),
        ("is:unread", [1, 2, 3]),
        ("by:ANA", [0]),
        ("state:false", [2]),
        ("type:help", []),
    ],
)
def test_a_filter_lists_the_stories_that_meet_every_term(look, terms, stories):
    listing = look(POSTS)
    listing.ledger.decide([POSTS[0].id], "verdict", "keep")
    listing.ledger.decide([POSTS[2].id], "state", "false")
    assert np.flatnonzero(listing.matching(terms)).tolist() == stories


@pytest.mark.parametrize("terms", ["is:odd", "type:x", "urgency:high", "since:soon", "seed:-"])
def test_a_bad_term_is_refused(terms):
    with pytest.raises(WatchfloorError):
        parse_filter(terms)


def test_an_unknown_name_is_plain_text():
    assert parse_filter("update: http://a.example") == [Term(False, "", "update: http://a.example")]


@quick
@given(st.text(min_size=1))
def test_any_value_survives_being_written_as_a_term(value):
    assert parse_filter(f"!{term('place', value)} x") == [Term(True, "place", value), Term(False, "", "x")]


def test_whatever_is_typed_is_applied_or_refused_and_a_further_term_only_narrows(look):
    listing = look(POSTS)

    @quick
    @given(typed)
    def check(terms):
        with suppress(WatchfloorError):
            whole = listing.matching(terms)
            seeded, others = listing.matching(f"is:seeded {terms}"), listing.matching(f"!is:seeded {terms}")
            assert np.array_equal(seeded | others, whole)
            assert not (seeded & others).any()

    check()
