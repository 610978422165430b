from engine.triage.watches import Lookout, Watch
from tests.support import posts_from

CALLS = posts_from(f"Help! Flood, two people trapped and injured, need rescue at {n} Mill Lane" for n in range(4))
CHAT = CALLS[0]._replace(id="test-post-chat", text="lovely pancakes on Mill Lane")


def test_a_watch_counts_the_unread_and_what_was_there_first_is_no_news(look):
    lookout, listing = Lookout(), look([*CALLS[:2], CHAT])
    assert lookout.check(listing, ["mill lane"]) == [Watch("mill lane", 3, 2)]
    listing.ledger.decide(CALLS[0], "verdict", "escalate")
    assert lookout.check(listing, ["mill lane"]) == [Watch("mill lane", 2, 1)]
    listing.ledger.undo()
    lookout.check(listing, ["mill lane"])
    assert lookout.alarm() == {}


def test_the_bell_rings_once_for_a_new_urgent_match_and_then_rests(look):
    eager, resting = Lookout(bell_seconds=0), Lookout(bell_seconds=3600)
    heard = []
    for posts in ([CALLS[0]], [CHAT], [CALLS[1]], CALLS[2:], []):
        listing = look(posts)
        for lookout in (eager, resting):
            lookout.check(listing, ["mill", "bridge"])
        heard.append((eager.alarm(), resting.alarm()))
    assert heard == [({}, {}), ({}, {}), ({"mill": 1}, {"mill": 1}), ({"mill": 2}, {}), ({}, {})]
