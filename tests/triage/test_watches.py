from engine.triage.watches import Watch, WatchCounter
from tests.support import posts_from

CALLS = posts_from(f"Help! Flood, two people trapped and injured, need rescue at {n} Mill Lane" for n in range(4))
CHAT = CALLS[0]._replace(id="test-post-chat", text="lovely pancakes on Mill Lane")


def test_a_watch_counts_the_unread_and_what_was_there_first_is_no_news(look):
    watch_counter, listing = WatchCounter(), look([*CALLS[:2], CHAT])
    assert watch_counter.check(listing, ["mill lane"]) == [Watch("mill lane", 3, 2)]
    listing.ledger.decide(CALLS[0], "verdict", "escalate")
    assert watch_counter.check(listing, ["mill lane"]) == [Watch("mill lane", 2, 1)]
    listing.ledger.undo()
    watch_counter.check(listing, ["mill lane"])
    assert watch_counter.alarm() == {}


def test_the_bell_rings_once_for_a_new_urgent_match_and_then_rests(look):
    eager, resting = WatchCounter(bell_seconds=0), WatchCounter(bell_seconds=3600)
    heard = []
    for posts in ([CALLS[0]], [CHAT], [CALLS[1]], CALLS[2:], []):
        listing = look(posts)
        for watch_counter in (eager, resting):
            watch_counter.check(listing, ["mill", "bridge"])
        heard.append((eager.alarm(), resting.alarm()))
    assert heard == [({}, {}), ({}, {}), ({"mill": 1}, {"mill": 1}), ({"mill": 2}, {}), ({}, {})]
