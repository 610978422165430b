import random
import time
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from engine.clock import DAY, HOUR
from engine.corpus.indexer import index_posts
from engine.corpus.times import stretches
from engine.drift.neighbours import Drift
from engine.drift.timeline import Timeline
from engine.errors import WatchfloorError
from engine.post import Post
from engine.relevance.match import find_seed
from engine.relevance.seed import Seed
from tests.support import START


def drift_of(posts, earlier=None):
    corpus = index_posts(posts)
    return Drift(corpus, find_seed(corpus, Seed.parse("odalys")), Timeline(corpus.times), earlier)


def hours(drift):
    return [drift.hour(start) for start in drift.timeline.starts]


def words(hour):
    return {neighbour.word: neighbour for neighbour in hour.neighbours}


def hourly(hour, count, saying="rain"):
    return [Post(f"{hour}-{n}-{saying}", f"Odalys {saying} {hour} {n}", START + hour * HOUR + n) for n in range(count)]


def test_the_story_shows_as_people_wrote_it(storm):
    day = hours(drift_of(storm))
    assert "hurricane" in words(day[2])
    assert "landfall" in words(day[11])
    assert "chlorine" in words(day[17]) and "chlorine" not in words(day[14])


def test_an_hour_ignores_what_came_later_and_the_order_of_files(storm):
    whole = hours(drift_of(storm))
    assert hours(drift_of([post for post in storm if post.created_at < START + 12 * HOUR])) == whole[:12]
    assert hours(drift_of(random.Random(1).sample(storm, len(storm)))) == whole


def test_a_late_file_changes_a_bounded_window_and_equals_a_fresh_run():
    stream, late = [post for hour in range(60) for post in hourly(hour, 12)], hourly(10, 9, "levee")
    before = drift_of(stream)
    earlier = hours(before)
    later = hours(drift_of(stream + late, before))
    assert later == hours(drift_of(late + stream))
    reused = [all(a is b for a, b in zip(x, y, strict=True)) for x, y in _windows(before, stream + late)]
    assert all(reused[:10]) and not reused[10] and all(reused[40:])
    assert "levee" in words(later[10]) and later[:10] == earlier[:10]


def _windows(before, posts):
    after = drift_of(posts, before)
    return [(before._window(start), after._window(start)) for start in before.timeline.starts]


def test_reposts_count_once():
    viral = [Post(f"rt{n}", f"RT @user{n}: Odalys shark photo", START + n) for n in range(200)]
    assert list(words(hours(drift_of(hourly(0, 12) + viral))[0])) == ["rain"]


def test_a_new_word_surges_at_once_and_is_gone_within_the_window():
    planted = [post for hour in (5, 6, 7) for post in hourly(hour, 8, "levee")]
    day = hours(drift_of([post for hour in range(20) for post in hourly(hour, 24)] + planted))
    assert [n for n, hour in enumerate(day) if "levee" in words(hour)] == list(range(5, 14))
    assert (words(day[5])["levee"].trend, words(day[5])["levee"].surging) == ("new", True)
    assert not words(day[5])["rain"].surging
    assert words(day[12])["levee"].trend == "falling"


def risen(hour):
    return [(rise.word, rise.trend, rise.texts) for rise in hour.risen]


def test_a_word_shows_in_the_hour_that_it_enters_though_twenty_others_outweigh_it():
    usual = " ".join(f"term{n}x" for n in range(25))
    stream = [post for hour in range(6) for post in hourly(hour, 100, usual)]
    day = hours(drift_of(stream + hourly(3, 3, "stranded") + hourly(4, 12, "stranded")))
    assert "stranded" not in words(day[3])
    assert [risen(hour) for hour in day[2:]] == [[], [("stranded", "new", 3)], [("stranded", "rising", 12)], []]
    assert "stranded" not in [neighbour.word for neighbour in day[4].standing]


def test_one_headline_takes_two_places_and_harm_comes_before_it():
    news = hourly(1, 12, "minister arrives aerial survey") + hourly(1, 6, "trapped")
    day = hours(drift_of(hourly(0, 60) + hourly(1, 60) + news))
    assert [rise.word for rise in day[1].risen] == ["trapped", "aerial", "arrives"]


def test_pieces_of_links_and_foreign_stop_words_stay_out():
    noise = "t co htt http 45pm edt porque não perché très nicht naman yang nahi هذا очень"
    (hour,) = hours(drift_of(hourly(0, 12, f"{noise} fire help found die car вода")))
    assert set(words(hour)) == {"fire", "help", "found", "die", "car", "вода"}
    assert {rise.word for rise in hour.risen} <= set(words(hour))


def test_thin_hours_gaps_and_absurd_dates():
    strays = [Post(f"s{n}", "Odalys rain", at) for n, at in enumerate([None, 0, START - 900 * DAY, 10**12])]
    day = hours(drift_of(hourly(0, 30) + hourly(2, 3) + strays))
    assert [(hour.posts, hour.thin, bool(hour.neighbours)) for hour in day] == [
        (30, False, True),
        (0, True, False),
        (3, True, True),
    ]


def times_of(*times):
    return index_posts(Post(str(n), "rain", time) for n, time in enumerate(times)).times


def test_days_start_at_local_midnight():
    assert Timeline(times_of(START + HOUR), DAY, ZoneInfo("America/New_York")).starts == [START - 20 * HOUR]
    assert Timeline(times_of(None)).starts == []
    with pytest.raises(WatchfloorError, match="15m to 1d"):
        Timeline(times_of(START), 60)


def test_a_surge_in_a_quiet_hour_is_not_drowned_by_the_busy_hours_before():
    busy = " ".join(f"word{letter}" for letter in "abcfhjkopqvwxz") + " " + " ".join(f"term{n}x" for n in range(9))
    stream = [post for hour in range(4) for post in hourly(hour, 200, busy)] + hourly(4, 20) + hourly(4, 6, "levee")
    assert words(hours(drift_of(stream))[4])["levee"].surging


def test_a_post_dated_next_week_is_not_the_newest():
    now = int(time.time())
    assert stretches(np.array([*range(now - 100, now), now + 6 * DAY])) == [(now - 100, now - 1)]


@pytest.mark.parametrize("change", [1_741_500_000, 1_762_070_000])
def test_days_start_at_local_midnight_across_a_clock_change(change):
    zone, times = ZoneInfo("America/New_York"), range(change - 3 * DAY, change + 3 * DAY, HOUR)
    for bucket in (HOUR, 2 * HOUR, 6 * HOUR, DAY):
        timeline = Timeline(times_of(*times), bucket, zone)
        assert timeline.volumes().sum() == len(times)
    assert {datetime.fromtimestamp(start, zone).hour for start in timeline.starts} == {0}
    assert set(timeline.volumes()[1:-1]) - {24} in ({23}, {25})
