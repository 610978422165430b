import json
import re
from collections import Counter
from datetime import datetime

import pytest

from engine.text.words import body_of, content_words
from sample_data import SEED, STORM, generate

FILES = sorted(STORM.glob("*.jsonl"))
HOURS = [[json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()] for file in FILES]
POSTS = [post for hour in HOURS for post in hour]
TEXTS = [post["text"] for post in POSTS]


def matching(pattern, posts=POSTS):
    return [post for post in posts if re.search(pattern, post["text"], re.IGNORECASE)]


def test_the_committed_files_are_the_generators_output(tmp_path):
    generate.write(tmp_path)
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {
        file.name: file.read_bytes() for file in STORM.iterdir()
    }


def test_a_small_day_of_hourly_files_in_order():
    assert len(FILES) == 24
    assert 3300 <= len(POSTS) <= 3800
    assert sum(file.stat().st_size for file in FILES) < 1_000_000
    assert [post["id"] for post in POSTS] == [f"urn:invented:odalys:{n + 1:06}" for n in range(len(POSTS))]
    for hour, posts in enumerate(HOURS):
        times = [datetime.strptime(post["created_at"], "%Y-%m-%dT%H:%M:%SZ") for post in posts]
        assert times == sorted(times)
        assert {time.hour for time in times} == {hour}


def test_a_few_posts_have_a_position():
    fields = Counter(tuple(post) for post in POSTS)
    plain = ("id", "text", "created_at", "author")
    assert set(fields) == {plain, (*plain, "latitude", "longitude")}
    assert 0.9 < fields[plain] / len(POSTS) < 0.99


def test_contact_details_reach_nobody():
    text = "\n".join(TEXTS)
    assert {number[:6] for number in re.findall(r"\d{3}-\d{4}", text)} == {"555-01"}
    assert set(re.findall(r"(?:://|\w@)([\w.]+)", text.lower())) == {"example.org", "example.com"}


def test_volume_peaks_at_landfall():
    assert max(HOURS, key=len) is HOURS[11]
    assert len(HOURS[11]) > 3 * len(HOURS[0])


@pytest.mark.parametrize(
    ("hour", "word"),
    [(0, "forecast"), (5, "evacuation"), (6, "traffic"), (11, "landfall"), (13, "surge"), (16, "chlorine")],
)
def test_the_words_beside_the_seed_move_with_the_story(hour, word):
    texts = [post["text"] for post in matching(SEED, HOURS[hour]) if not post["text"].startswith("RT @")]
    beside = Counter(word for text in texts for word in content_words(text) if SEED not in word.lower())
    assert word in dict(beside.most_common(5))


def test_the_leak_is_a_surprise_that_passes():
    counts = [len(matching("chlorine", hour)) for hour in HOURS]
    assert sum(counts[:16]) == sum(counts[20:]) == 0
    assert min(counts[16:19]) > 20


def test_about_a_third_is_chatter():
    crowd = generate.Crowd()
    chatter = list(crowd.thread(crowd.phrases["chatter"]))
    assert not any(SEED in draft.text.lower() for draft in chatter)
    assert 0.3 < sum(1 + draft.reposts for draft in chatter) / len(POSTS) < 0.4


def test_reposts_follow_their_originals_and_a_few_go_viral():
    earlier = {}
    for post in POSTS:
        if repost := re.fullmatch(r"RT @(\w+): (.+?)…?", post["text"]):
            assert any(text.startswith(repost[2]) for text in earlier[repost[1]])
        earlier.setdefault(post["author"], []).append(post["text"])
    copies = Counter(body_of(text) for text in TEXTS)
    assert 3 <= sum(count >= 30 for count in copies.values()) <= 12


def test_originals_are_all_different_and_filled_in():
    originals = [text for text in TEXTS if not text.startswith("RT @")]
    assert len(set(originals)) == len(originals)
    assert not matching(r"[{}|]")


def test_near_copies_differ_in_a_number_or_a_negation():
    assert matching("at 14 Cordgrass")[0]["text"].replace("14", "41") in TEXTS
    assert TEXTS.index("The Lake Imber dam has failed") < TEXTS.index("The Lake Imber dam has not failed")


def test_calls_for_help_do_not_name_the_storm():
    calls = matching("trapped in the attic|stuck on the roof|atrapados|send a boat")
    assert len(calls) > 20
    assert not matching(f"{SEED}|hurricane|storm", calls)


def test_people_write_in_many_ways():
    marks = ["[URGENT]", "[/update]", "#Odalys", "#HurricaneOdalys", "🙏", "…", "song is fire", "huracán", "siklòn"]
    assert [mark for mark in marks if not any(mark in text for text in TEXTS)] == []
    assert sum(map(str.isupper, TEXTS)) > 10
    assert sum(map(str.islower, TEXTS)) > 100
