import numpy as np

from engine.labels.lexicon import NONE, set_label
from engine.triage.filter_syntax import term
from tests.support import posts_from

POSTS = posts_from(
    [
        "The flood took the shed, a flood like no other",
        "RT @author0: The flood took the shed, a flood like no other",
        "Flood and fire in one day, we need water",
        "pancakes again",
    ]
)


def top(listing, label):
    return listing.top_entities([label], 5)[0]


def test_an_entity_counts_once_a_story_and_its_filter_finds_as_many(look):
    listing = look(POSTS)
    assert top(listing, "danger") == [("flood", 2), ("fire", 1)]
    for name, count in top(listing, "danger"):
        assert np.count_nonzero(listing.matching(term("danger", name))) == count
    assert top(look(filter="water"), "danger") == [("fire", 1), ("flood", 1)]


def test_the_teams_labels_count(look, workspace):
    set_label(workspace.lexicon, "pancakes", "resource")
    set_label(workspace.lexicon, "fire", NONE)
    listing = look(POSTS)
    assert top(listing, "resource") == [("pancakes", 1), ("water", 1)]
    assert top(listing, "danger") == [("flood", 2)]
    assert np.count_nonzero(listing.matching("label:resource")) == 2
    assert not listing.matching("danger:fire").any()
    assert not listing.matching("danger:shed").any()
