"""Each export format gives the posts that samples/expected.json lists. All the samples are invented."""

import json
import shutil
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import pytest

from engine.errors import WatchfloorError
from engine.reading.files import read_labelled

EXPECTED = json.loads((Path(__file__).with_name("samples") / "expected.json").read_text(encoding="utf-8"))
STATUS = {
    "uri": "https://coast.example/1",
    "content": "<p>Ferry is off</p>",
    "account": {"acct": "ana"},
    "reblog": None,
}


@pytest.mark.parametrize("name", [name for name, posts in EXPECTED.items() if posts])
def test_sample_is_read_by_its_content(name, samples, read):
    posts = read((samples / name).read_bytes(), "no-extension").posts
    assert len(posts) == len(EXPECTED[name])
    for post, wanted in zip(posts, EXPECTED[name], strict=True):
        when = post.created_at and f"{datetime.fromtimestamp(post.created_at, UTC):%Y-%m-%dT%H:%M:%SZ}"
        found = post._asdict() | {"created_at": when}
        assert {key: value and found[key] for key, value in wanted.items()} == wanted


@pytest.mark.parametrize(
    "name", ["twarc1.jsonl", "twarc2_flat.jsonl", "twarc_csv.csv", "twarc1.csv", "hydrator.csv", "brandwatch.xlsx"]
)
def test_language_link_point_and_original_are_kept(name, samples, read_path):
    first, *_, repost = read_path(samples / name).posts
    assert (first.language, first.latitude, first.longitude, first.repost_of) == ("en", 27.9034, -82.4512, None)
    assert first.link.startswith("https://") and first.link.endswith(first.id)
    assert int(repost.repost_of) < int(repost.id)


@pytest.mark.parametrize("name", ["snscrape.jsonl", "4cat.csv", "talkwalker.xlsx"])
def test_points_guessed_from_a_place_are_dropped(name, samples, read_path):
    assert read_path(samples / name).posts[0].latitude is None


def test_only_web_links_are_kept(read):
    links = ["javascript:alert(1)", "file:///etc/passwd", "https://coast.example/a"]
    posts = read([{"text": f"post {n}", "url": link} for n, link in enumerate(links)]).posts
    assert [post.link for post in posts] == [None, None, links[2]]


def test_escapes_are_decoded_once_and_not_for_bluesky(read):
    bluesky = {"uri": "at://did:plc:a/app.bsky.feed.post/1", "record": {"text": "type &amp;"}}
    assert read([{"id": "906835673524617217", "text": "a &amp;lt; b"}, bluesky]).texts == ["a &lt; b", "type &amp;"]


def test_private_mastodon_posts_are_refused_and_subjects_kept(read):
    reading = read([STATUS | {"visibility": "direct"}, STATUS | {"visibility": "public", "spoiler_text": "Storm"}])
    assert reading.texts == ["Storm\n\nFerry is off"]
    assert "private" in reading.rejected[0].reason


@pytest.mark.parametrize("claimed", ["0000-01-01T00:00:00Z", "2031-01-01T00:00:00Z"])
def test_an_impossible_bluesky_time_gives_way_to_the_servers(claimed, read):
    view = {"uri": "at://a/b/c", "record": {"text": "hi", "createdAt": claimed}, "indexedAt": "2024-09-10T00:00:00Z"}
    assert read([view]).times == [1725926400]


@pytest.mark.parametrize(
    "document",
    [
        '{"message": "ok", "data": [{"text": "one"}, {"text": "two"}]}',
        '{"morning": [{"text": "one"}], "evening": [{"text": "two"}]}',
        '{"id": {"0": 1, "1": 2}, "text": {"0": "one", "1": "two"}}',
        '{\n "text": "one"\n}\n{\n "text": "two"\n}\n',
        '[{"text": "one"}]\n[{"text": "two", "lat": NaN},]\n',
    ],
)
def test_other_shapes_of_json(document, read):
    assert read(document, "posts.json").texts == ["one", "two"]


def test_plain_text_is_one_post_a_line(read):
    lines = ["Help, we are stuck", "[12:03] Water rising, send a boat", '"Boil water" notice']
    assert read("\n\n".join(lines), "calls.txt").texts == lines


def test_only_the_public_parts_of_an_archive_are_opened(samples, read_path, monkeypatch):
    opened = []
    real_open = zipfile.ZipFile.open
    monkeypatch.setattr(zipfile.ZipFile, "open", lambda z, part: opened.append(part.filename) or real_open(z, part))
    read_path(samples / "x_archive.zip")
    assert set(opened) == {"data/tweets.js", "data/note-tweet.js", "data/account.js"}


def test_an_unpacked_archive_gives_only_its_posts(samples, store):
    shutil.unpack_archive(samples / "x_archive.zip", store.folder)
    store.write("renamed.json", (store.folder / "data/direct-messages.js").read_bytes())
    store.scan()
    assert set(store.latest) == {"data/tweets.js", "renamed.json"}
    assert len(store.posts) == 3
    assert "not read" in store.latest["renamed.json"].problem


def test_labels_come_from_a_usual_or_a_named_column(samples):
    table = [samples / "crisislex_t26.csv"]
    assert {label for _, label in read_labelled(table, "")} == {"Related and informative"}
    assert {label for _, label in read_labelled(table, "information source")} == {"Eyewitness"}
    with pytest.raises(WatchfloorError, match="no label column 'verdict'"):
        list(read_labelled(table, "verdict"))
