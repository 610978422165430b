import math
import random
from dataclasses import replace

import numpy as np
import pytest

from engine.api.triage import StoryList
from tests.support import posts_from
from tui.console.reading_list import ReadingList

POSTS = posts_from(f"flood at {number} Mill Lane" for number in range(30))
ROWS = 5


@pytest.fixture
def ranked(look):
    """A real listing, in whichever order a test needs."""
    listing = look(POSTS)

    def ranked(order, taught=None):
        other = replace(listing, survey=replace(listing.survey, relevant=taught or {}))
        vars(other)["order"] = StoryList(np.array(order, np.int32))
        return other

    return ranked


def test_it_follows_until_held_but_an_empty_list_is_never_held(ranked):
    shown = ReadingList(ranked([]), ROWS)
    shown.pause(math.inf)
    shown.update(ranked([1, 2]))
    shown.update(ranked([3, 1, 2]))
    assert (shown.following, shown.current) == (True, 3)
    shown.pause(math.inf)
    shown.update(ranked([4, 3, 1, 2, 5]))
    assert (shown.order.tolist(), shown.new, shown.risen) == ([3, 1, 2], 2, 1)


def test_catching_up_marks_the_unread_that_went_in_above(ranked):
    shown = ReadingList(ranked([0, 1, 2, 3]), ROWS)
    shown.pause(math.inf)
    shown.move(1)
    shown.listing.ledger.decide(POSTS[8], "verdict", "keep")
    shown.update(ranked([9, 3, 8, 0, 2]))
    shown.catch_up()
    assert (shown.current, shown.unseen) == (2, {9, 3})
    assert [shown.visit_unseen() and shown.current for _ in range(3)] == [9, 3, False]


def test_a_verdict_reorders_only_what_is_below_the_screen(ranked):
    shown = ReadingList(ranked(range(8)), ROWS)
    shown.pause(math.inf)
    shown.update(ranked(range(8, -1, -1), taught={0: True}))
    assert shown.order.tolist() == [0, 1, 2, 3, 4, 7, 6, 5]


@pytest.mark.parametrize("seed", range(20))
def test_whatever_arrives_a_reader_keeps_their_story_and_misses_none(ranked, seed):
    chance, held = random.Random(seed), 6
    shown = ReadingList(ranked(range(held)), ROWS)
    shown.pause(math.inf)
    visited = {shown.current}
    for turn in range(80):
        story, page = shown.current, shown.on_screen
        match chance.choice(["read", "read", "arrive", "teach", "catch up"]):
            case "read":
                shown.move(1)
            case "catch up":
                shown.catch_up()
                assert shown.following or shown.current == story
                shown.pause(math.inf)
            case event:
                held = min(held + 1, len(POSTS))
                taught = {turn % len(POSTS): True} if event == "teach" else None
                shown.update(ranked(chance.sample(range(held), held), taught))
                assert (shown.current, shown.on_screen) == (story, page)
                assert len(set(shown.order.tolist())) + shown.new == held
        visited.add(shown.current)
        assert shown.current in shown.on_screen
        assert set(shown.order[: shown.cursor].tolist()) <= visited | shown.unseen
