"""A guessed time never hides a post, and a corrected one updates the stored posts in place."""

import time
from datetime import UTC, datetime

import pytest

from engine.clock import DAY, HOUR, iso
from engine.drift.timeline import Timeline
from engine.service.intake import name_columns
from tests.support import CASES, posts_from, write_posts

ZONELESS = "time,text\n2024-03-14 09:00,Boat needed\n"
NINE = 1710406800


def sure_posts(folder, count, end, name="sure.jsonl"):
    texts = [f"river report {name} {n}" for n in range(count)]
    posts = posts_from(texts, start=end - 60 * (count - 1))
    write_posts(folder.drop / name, [post._replace(id="") for post in posts])
    folder.read()


def local(seconds, hours):
    return iso(seconds + hours * HOUR)[:-1]


def test_a_fresh_arrival_with_a_guessed_or_missing_time_is_in_every_recent_window(folder):
    now = int(time.time())
    sure_posts(folder, 300, now)
    folder.land("line.txt", "plea with no date\n")
    rows = f"{local(now, -5)},plea from the west\n{local(now - 3 * DAY, 0)},plea of days ago\n"
    rows += "01/02/2020 09:00Z,plea of a doubtful day\n"
    rows += f"{iso(now - HOUR)[:10]},plea with only a date\n"
    folder.land("log.csv", f"time,text\n{rows}")
    fresh = {"plea with only a date", "plea with no date", "plea from the west", "plea of a doubtful day"}
    for terms in ("since:2h plea", "!until:2h plea"):
        assert {story.post.text for story in folder.listed(terms)} == fresh
    assert len(folder.listed("since:2h river")) == 121


@pytest.mark.parametrize("end", [int(time.time()), NINE])
def test_a_guess_never_moves_the_clock(folder, end):
    sure_posts(folder, 200, end)
    folder.land("east.csv", "time,text\n" + "".join(f"{local(end - n, 8)},eastern row {n}\n" for n in range(20)))
    times = folder.look().snapshot.corpus.times
    assert times.newest == times.period[1] == end
    assert len(folder.listed("since:2h")) == 121 + 20 and Timeline(times).volumes().sum() == 220


@pytest.mark.parametrize("form", ["{},{}\n", '{{"date": "{}", "text": "{}"}}\n'])
@pytest.mark.parametrize("ending", ["\n", ""])
def test_a_day_order_that_shows_later_mends_the_earlier_rows(folder, form, ending):
    start = "date,text\n" * (form[1] == "}") + form.format("11/12/2026 09:00", "Boat needed")
    (guessed,) = folder.land("log", start)
    folder.decide(guessed, "keep")
    folder.land("log", form.format("11/13/2026 09:00", "Boat came").rstrip() + ending, "a")
    folder.land("copy", (folder.drop / "log").read_text() + "\n" * (not ending))
    for posts in (folder.posts, folder.one_shot()):
        assert sorted(iso(post.created_at)[:10] for post in posts) == ["2026-11-12", "2026-11-13"]
    assert [story.post.id for story in folder.listed("is:keep")] == [guessed.id]


@pytest.mark.parametrize("file", ["log.csv", None])
@pytest.mark.parametrize("taken_away", [False, True])
@pytest.mark.parametrize("content", [ZONELESS, "id,time,text\n1217759109120000123,2024-03-14 09:00,Boat needed\n"])
def test_naming_the_zone_mends_the_posts_and_ends_the_warning(folder, file, taken_away, content):
    (guessed,) = folder.land("log.csv", content)
    folder.decide(guessed, "dismiss")
    assert folder.workspace.posts.totals().times_guessed == 1
    if taken_away:
        (folder.drop / "log.csv").unlink()
    for zone, hours in (("Asia/Manila", -8), ("-05:00", 5)):
        name_columns(folder.workspace, f"zone={zone}", file)
        assert [(post.id, post.created_at, post.time_guess) for post in folder.read()] == [
            (guessed.id, NINE + hours * HOUR, 0)
        ]
    assert folder.workspace.posts.totals().times_guessed == 0 and len(folder.listed("is:dismiss")) == 1


def test_naming_the_time_column_and_then_the_zone_doubles_nothing(folder):
    (undated,) = folder.land("log.csv", "Message,Received\nBoat needed,2024-03-14 09:00\n")
    for spelling in ("time=Received", "zone=Asia/Manila"):
        name_columns(folder.workspace, spelling, "log.csv")
        folder.read()
    assert [(post.id, post.created_at) for post in folder.posts] == [(undated.id, NINE - 8 * HOUR)]


@pytest.mark.parametrize(("count", "end"), [(25, int(time.time())), (1, int(time.time())), (25, NINE)])
def test_a_few_fresh_posts_after_many_old_ones_are_the_present(folder, count, end):
    sure_posts(folder, 600, end - 28 * DAY, "old.jsonl")
    sure_posts(folder, count, end)
    times = folder.look().snapshot.corpus.times
    assert times.newest == end and Timeline(times).volumes().sum() == 600 + count


def test_a_zone_name_with_two_meanings_is_noted_and_can_be_overridden(folder):
    philippine = folder.land("a.csv", (CASES / "zone_abbreviations.csv").read_text())[2]
    assert "PST names more than one zone" in folder.workspace.posts.files()[0].note and philippine.time_guess
    name_columns(folder.workspace, "zone=Asia/Manila", "a.csv")
    assert {datetime.fromtimestamp(post.created_at, UTC).hour for post in folder.read()} == {1}
    assert len(folder.posts) == 3
