"""Seeded property tests. FUZZ_EXAMPLES=5000 in the environment makes them a longer search."""

import csv
import gzip
import io
import json
import os
import unicodedata
from pathlib import Path
from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import WatchfloorError
from engine.reading import shapes
from engine.reading.json_records import LIST_WRAPPERS
from engine.reading.values import clean_text, unescape
from engine.text.safety import one_line, safe_text

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=int(os.environ.get("FUZZ_EXAMPLES", 60)))

SAMPLES = sorted(set(Path(__file__).with_name("samples").glob("[!.]*")), key=str)
SPLICES = [b'"', b"\n", b"\r", b",", b"\t", b"{", b"}", b"[", b"\\", b"\0", b"\xff", b"\x1b[2J", b"null", b"9" * 30]
BIDI_CONTROLS = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}

hostile_text = st.text(st.one_of(st.characters(exclude_categories=()), st.sampled_from("\x1b\x9b\r\n\t \u202e\u2028")))
post_text = st.text('ab ,;"\t\n\\{}[é🙏\u0a0a\u0100\u7d00', min_size=1, max_size=12).map(lambda text: f"{text}x{text}")
names = sorted(
    {name for layout in (*shapes.RECORDS, shapes.USUAL) for paths in layout.fields.values() for name in paths.split()}
    | {*LIST_WRAPPERS, "includes.users", "includes.tweets", "renderedContent", "id_str", "did", "time_us"}
)
scalars = st.one_of(st.none(), st.booleans(), st.integers(), st.floats(), hostile_text, st.just("906835673524617217"))
anything = st.one_of(
    scalars, st.lists(scalars, max_size=2), st.dictionaries(st.sampled_from(names), scalars, max_size=2)
)


def is_safe(text, allowed=""):
    return all(
        c in allowed
        or unicodedata.category(c) not in ("Cc", "Cs", "Zl", "Zp")
        and unicodedata.bidirectional(c) not in BIDI_CONTROLS
        for c in text
    )


def assert_sound(read, content, name):
    """Any file at all gives safe posts or a one-line refusal."""
    try:
        reading = read(content, name)
    except WatchfloorError as refusal:
        assert is_safe(str(refusal))
        return
    assert len(set(reading.ids)) == len(reading.ids)
    assert all(map(is_safe, [*reading.notes, *(r.file + r.reason for r in reading.rejected)]))
    for post in reading.posts:
        assert post.id and post.text and is_safe(post.text, "\n")
        assert all(is_safe(field or "") for field in (post.id, post.author, post.language, post.link, post.repost_of))
        assert post.link is None or post.link.lower().startswith(("http://", "https://"))
        assert post.created_at is None or 0 < post.created_at < 2**32
        assert post.latitude is None or abs(post.latitude) <= 90


@seeded
@given(hostile_text)
def test_cleaned_text_is_safe_and_stays_the_same(text):
    for clean, allowed in ((safe_text, "\n"), (one_line, ""), (clean_text, "\n")):
        assert is_safe(clean(text), allowed)
        assert clean(clean(text)) == clean(text)
    assert [c for c in safe_text(text) if c.isalnum()] == [c for c in text if c.isalnum()]


@seeded
@given(st.sampled_from(SAMPLES), st.randoms(use_true_random=True))
def test_damaged_samples(read, path, random):
    content = bytearray(path.read_bytes())
    for _ in range(random.randint(1, 6)):
        at = random.randrange(len(content) + 1)
        content[at : at + random.choice([0, 1, 1, 1, 9, 400])] = random.choice([*SPLICES, b"", random.randbytes(1)])
    assert_sound(read, bytes(content), path.name)


@seeded
@given(st.sampled_from(shapes.RECORDS), st.data())
def test_json_fields_of_any_type(read, layout, data):
    own = " ".join([*layout.fields.values(), *layout.marks]).split()
    record = dict.fromkeys(layout.marks[0].split())
    for path in own + data.draw(st.lists(st.sampled_from(names), max_size=3)):
        *parents, last = path.split(".")
        target = record
        for key in parents:
            target[key] = target = target[key] if isinstance(target.get(key), dict) else {}
        target[last] = data.draw(anything)
    assert_sound(read, json.dumps(record) + "\n", "posts.jsonl")


@seeded
@given(st.lists(st.one_of(hostile_text, st.text("0123456789-/:.,+eETZ ", max_size=25)), min_size=6, max_size=6))
def test_cells_of_any_content(read, cells):
    record = dict(zip(["id", "date", "author", "url", "lat", "lon"], cells, strict=True), text="hello")
    assert_sound(read, json.dumps(record) + "\n", "posts.jsonl")


def save(texts, form):
    records = [{"id": str(906835673524617217 + n), "text": text, "author": "ana"} for n, text in enumerate(texts)]
    if form == "lines":
        return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    if form in ("array", "wrapped"):
        return json.dumps(records if form == "array" else {"posts": records}, ensure_ascii=False, indent=1)
    table = io.StringIO()
    writer = csv.DictWriter(table, ["id", "author", "text"], delimiter=form)
    writer.writeheader()
    writer.writerows(records)
    return table.getvalue()


@seeded
@given(
    st.lists(post_text, min_size=1, max_size=5),
    st.sampled_from([",", ";", "\t", "lines", "array", "wrapped"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.booleans(),
    st.randoms(use_true_random=True),
)
def test_a_copy_that_stalls_anywhere_ends_with_the_right_posts(new_store, texts, form, encoding, packed, random):
    content = save(texts, form).encode(encoding)
    if packed:
        middle = random.randrange(len(content))
        content = gzip.compress(content[:middle], 0) + gzip.compress(content[middle:])
    cuts = sorted(random.sample(range(len(content)), 8))
    store = new_store()
    with patch("engine.reading.text.BLOCK_CHARACTERS", random.choice([1, 30, 5000])):
        for start, end in zip([0, *cuts], [*cuts, None], strict=True):
            store.append("posts", content[start:end])
            assert "could not be read" not in (store.latest["posts"].problem or "")
            if random.random() < 0.5:
                store.restart()
    assert sorted(store.texts) == sorted(clean_text(unescape(text)) for text in texts)
    assert (store.rejected["posts"], store.latest["posts"].problem, store.unfinished) == ([], None, [])


@seeded
@given(
    st.lists(
        st.fixed_dictionaries(
            {
                "id": st.sampled_from(["906835673524617217", "906835673524617218", "906835673524617000", "7"]),
                "text": st.one_of(post_text, hostile_text, st.just("a &amp; b")),
                "created_at": st.sampled_from(["2017-09-10T12:00:00Z", "2017-09-10T13:00+02:00", "2017-09-10", None]),
                "author": st.sampled_from(["ana", "@bo", "", None]),
            }
        ),
        min_size=1,
        max_size=3,
    )
)
def test_the_bulk_short_cut_changes_nothing(read, records):
    records = [records[0] | {"id": "906835673524617219", "text": "first"}, *records]
    with patch("engine.reading.builder.plain_posts", return_value=None):
        one_by_one = read(records)
    assert vars(read(records)) == vars(one_by_one)


def test_plain_json_lines_take_the_bulk_short_cut(read):
    record = {"id": "906835673524617219", "text": "first", "created_at": "2017-09-10T11:00:00Z", "author": "pell"}
    with patch("engine.reading.builder.post_of", side_effect=AssertionError):
        assert read(json.dumps(record) + "\n", "posts.jsonl").texts == ["first"]
