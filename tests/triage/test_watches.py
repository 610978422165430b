from engine.triage.watches import Watch, WatchCounter
from tests.support import posts_from
from tui.console.bell import Bell

CALLS = posts_from(f"Help! Flood, two people trapped and injured, need rescue at {n} Mill Lane" for n in range(4))
CHAT = CALLS[0]._replace(id="test-post-chat", text="lovely pancakes on Mill Lane")


def test_a_watch_counts_the_unread_and_what_was_there_first_is_no_news(look):
    watch_counter, listing = WatchCounter(), look([*CALLS[:2], CHAT])
    assert watch_counter.check(listing, ["mill lane"]) == [Watch("mill lane", 3, 2)]
    listing.ledger.decide(CALLS[0], "verdict", "escalate")
    assert watch_counter.check(listing, ["mill lane"]) == [Watch("mill lane", 2, 1)]
    listing.ledger.undo()
    assert watch_counter.check(listing, ["mill lane"]) == [Watch("mill lane", 3, 2, new_urgent=0)]


def test_the_bell_rings_once_for_a_new_urgent_match_and_then_rests(look):
    watch_counter, eager, resting = WatchCounter(), Bell(rest_seconds=0), Bell(rest_seconds=3600)
    heard = []
    for posts in ([CALLS[0]], [CHAT], [CALLS[1]], CALLS[2:], []):
        watches = watch_counter.check(look(posts), ["mill", "bridge"])
        for bell in (eager, resting):
            bell.add(watches)
        heard.append((eager.due(), resting.due()))
    assert heard == [({}, {}), ({}, {}), ({"mill": 1}, {"mill": 1}), ({"mill": 2}, {}), ({}, {})]
