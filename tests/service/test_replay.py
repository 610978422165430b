import threading
from pathlib import Path

import pytest

from engine.clock import DAY, HOUR, parse_moment, zone_named
from engine.errors import WatchfloorError
from engine.post import Post
from engine.reading.files import read_posts
from engine.replay import replay
from tests.support import START, posts_from

SAMPLES = Path(__file__).parents[1] / "reading" / "samples"


def replayed(posts, drop):
    replay(posts, drop, 1, head_start=1e12)
    return sorted(read_posts([drop]))


def test_awkward_text_comes_back_exactly(drop):
    texts = ["a &amp; b &lt;3 & <b>", "two\n\nlines", '"quoted" \\n', "=1+1", "12345", "救命 🙏", "null"]
    posts = posts_from(texts) + [Post(str(906912345678901234 + n), text, START) for n, text in enumerate(texts)]
    assert replayed(posts, drop) == sorted(posts)


def test_posts_of_every_format_come_back_exactly(drop):
    posts = list({post.id: post for post in read_posts([SAMPLES])}.values())
    assert len(posts) > 20
    assert [post.shown() for post in replayed(posts, drop)] == [post.shown() for post in sorted(posts)]


def test_only_what_is_due_is_delivered(drop):
    posts, stop = posts_from("abcd", every=HOUR), threading.Event()
    stop.set()
    assert replay(posts[::-1], drop, 1e-6, stop=stop, head_start=1.5 * HOUR) == 1
    assert list(read_posts([drop])) == posts[:2]


@pytest.mark.parametrize("speed", [0, -1, float("nan"), float("inf")])
def test_an_impossible_speed_is_refused(drop, speed):
    with pytest.raises(WatchfloorError, match="speed"):
        replay([], drop, speed)


@pytest.mark.parametrize(
    ("typed", "zone", "moment"),
    [
        ("2h", "UTC", START - 2 * HOUR),
        ("30 days", "UTC", START - 30 * DAY),
        ("23:00", "UTC", START - HOUR),
        ("19:00", "America/New_York", START - HOUR),
        ("2025-09-14", "Asia/Manila", START - 8 * HOUR),
        ("2025-09-14T00:00:00Z", "Asia/Manila", START),
    ],
)
def test_moments_are_read_as_people_type_them(typed, zone, moment):
    assert parse_moment(typed, START, zone_named(zone)) == moment
