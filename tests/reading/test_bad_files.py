"""A bad row costs that row alone, and a bad file says what is wrong with it."""

import gzip
import io
import json
import os
import zipfile

import openpyxl
import pytest

from engine.errors import WatchfloorError
from engine.reading import limits


def zipped(**members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize(
    "row", ['2,"secret never closed,bo', '2,"secret"s,b"o', "2,secret,bo,extra", "secret", "2,,bo", '2,"secret']
)
@pytest.mark.parametrize("last", ["3,three,cy", '3,"three",cy'])
def test_bad_csv_row(row, last, read):
    reading = read(f'id,text,author\n1,"one\nmore",ana\n{row}\n{last}\n')
    assert (reading.texts, reading.bad_lines) == (["one\nmore", "three"], [4])
    assert "secret" not in reading.rejected[0].reason


def test_unquoted_table_keeps_its_quotation_marks(read):
    texts = ['"Starts only', '"Both ends"', 'Ends only"', '"Boil" it', "carriage\rreturn"]
    rows = "".join(f"90683567352461721{n}\t{text}\tx\n" for n, text in enumerate(texts))
    assert read(f"tweet_id\ttweet_text\tlabel\n{rows}").texts == [text.replace("\r", "\n") for text in texts]


@pytest.mark.parametrize(
    "line", ['{"text": "secret', "secret", '{"text": null}', '{"text": {"a": 1}}', "17", '{"a":' * 5000]
)
@pytest.mark.parametrize("place", [0, 1])
def test_bad_json_line(line, place, read):
    lines = ['{"text": "one"}', '{"text": "two\u2028\\ud83d"}']
    lines.insert(place, line)
    reading = read("\n".join(lines) + "\n", "posts.jsonl")
    assert (reading.texts, reading.bad_lines) == (["one", "two"], [place + 1])
    assert "secret" not in reading.rejected[0].reason


def test_a_record_glued_to_a_broken_one_is_still_read(read):
    reading = read('{"text": "one"}\n{"text": "tw{"text": "three"}\n{"text": "four"}{"text": "five"}\n', "posts.jsonl")
    assert (reading.texts, reading.bad_lines) == (["one", "three", "four", "five"], [2])


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("wrapped", [False, True])
def test_bad_record_in_a_json_document(indent, wrapped, read):
    records = [{"text": "one"}, {"text": "BAD"}, {"text": "three"}]
    document = json.dumps({"posts": records} if wrapped else records, indent=indent).replace('"BAD"', "oops")
    reading = read(document, "posts.json")
    assert (reading.texts, len(reading.rejected)) == (["one", "three"], 1)


def test_a_stray_byte_garbles_one_line_only(read):
    reading = read("text\nmamá 🙏\n".encode() + b"caf\xe9\n" + "niño\n".encode())
    assert reading.texts == ["mamá 🙏", "café", "niño"]
    assert "Windows-1252" in reading.notes[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"id,text\n", "holds no posts"),
        (b"906865620855177217\n906866170309001218\n", "ids but no text"),
        (b"tweet_id,label\n906865620855177217,on\n906866170309001218,off\n", "ids but no text"),
        (b'{"id": "906865620855177217"}\n', "ids but no text"),
        (b"\x89PNG\r\n\x1a\n" + bytes(99), "picture"),
        (bytes(range(256)), "not text"),
        (b"<!DOCTYPE html><p>Sign in</p>", "web page"),
        (zipped(a="text\none\n")[:-10], "unfinished or damaged"),
        (zipped(**{"Index/Document.iwa": "x"}), "Numbers"),
        (zipped(**{"xl/workbook.xml": "x"}), "damaged workbook"),
        (zipped(a=zipped(b=zipped(c=zipped(d="one\n")))), "limit of 3 zips"),
        (b"\x1f\x8b" + b"junk" * 9, "gzip is damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_with_no_posts_says_why(content, cause, read):
    with pytest.raises(WatchfloorError, match=cause):
        read(content, "file")


def test_a_missing_file_and_a_pipe_are_named(tmp_path, read_path):
    with pytest.raises(WatchfloorError, match="gone.csv cannot be read"):
        read_path(tmp_path / "gone.csv")
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(WatchfloorError, match="is a pipe"):
        read_path(tmp_path / "pipe")


def test_a_bad_file_in_a_folder_or_a_zip_costs_only_itself(tmp_path, read_path):
    (tmp_path / "a.png").write_bytes(b"\x89PNG")
    (tmp_path / "b.zip").write_bytes(zipped(picture=b"\x89PNG", posts=gzip.compress(b"Bridge is out\n")))
    reading = read_path(tmp_path)
    assert reading.texts == ["Bridge is out"]
    assert [r.file for r in reading.rejected] == [f"{tmp_path}/a.png", f"{tmp_path}/b.zip/picture"]


def test_a_cut_gzip_keeps_its_complete_lines(read):
    reading = read(gzip.compress(b"one\n") + gzip.compress(b"two\nthree and more\n", 0)[:-15], "posts.gz")
    assert reading.texts == ["one", "two"]
    assert "ends early" in reading.rejected[-1].reason


def test_a_line_over_the_limit_is_skipped(read, monkeypatch):
    monkeypatch.setattr(limits, "LINE_BYTES", limits.MB)
    reading = read(f'{{"text": "one"}}\n{{"text": "{"x" * 5 * limits.MB}"}}\n{{"text": "two"}}\nbad\n', "posts.jsonl")
    assert (reading.texts, reading.bad_lines) == (["one", "two"], [2, 4])
    assert "limit of 1 MB" in reading.rejected[0].reason


def test_a_json_wrapper_over_the_limit_is_streamed(read, monkeypatch):
    monkeypatch.setattr(limits, "LINE_BYTES", limits.MB)
    texts = [f"{n} {'x' * 2000}" for n in range(2000)]
    reading = read(json.dumps({"found": [{"text": text, "lat": float("nan")} for text in texts]}), "posts.json")
    assert (reading.texts, reading.rejected) == (texts, [])


def test_a_post_over_the_limit_is_cut(read):
    reading = read(f"id,text\n1,{'x' * 200_000}\n")
    assert len(reading.texts[0]) == limits.POST_CHARACTERS
    assert "30,000" in reading.notes[0]


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped(a=content)])
def test_expansion_is_limited(pack, read, monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION", limits.MB)
    with pytest.raises(WatchfloorError, match="limit of 200 times"):
        read(pack(b"one\n" + b"\n" * 4 * limits.MB), "packed")


def test_file_size_is_limited(read, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", limits.MB)
    with pytest.raises(WatchfloorError, match="limit of 1 MB"):
        read(b"one\n" * limits.MB)


def test_a_far_flung_cell_is_refused_before_room_is_made_for_it(tmp_path, read_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "text", "stray"
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(WatchfloorError, match="cells"):
        read_path(tmp_path / "book.xlsx")


def test_a_quotation_never_closed_costs_one_row_however_many_follow(read):
    reading = read('author,text\nana,"never closed\n' + "".join(f"bo,post {n}\n" for n in range(3000)))
    assert (len(reading.posts), reading.bad_lines) == (3000, [2])


def test_a_position_that_cannot_be_read_is_noted(read):
    reading = read('text,lat,lon\none,27.9,(82.4)\ntwo,"27,9",\u221282.4\n')
    assert [post.longitude for post in reading.posts] == [None, -82.4]
    assert "line 2" in reading.notes[0]


@pytest.mark.parametrize(
    "save",
    [
        lambda records: json.dumps(records),
        lambda records: "window.YTD.tweets.part0 = " + json.dumps([{"tweet": record} for record in records], indent=1),
        lambda records: json.dumps({"morning": records[:900], "evening": records[900:]}, indent=1),
        lambda records: "\n".join(json.dumps(record, indent=1) for record in records),
    ],
    ids=["list", "archive", "two lists", "series"],
)
def test_a_large_document_is_streamed_and_a_cut_one_keeps_its_whole_records(save, read, monkeypatch):
    monkeypatch.setattr(limits, "LINE_BYTES", limits.MB)
    texts = [f"{n} {'é' * 500}" for n in range(2000)]
    document = save([{"text": text} for text in texts])
    assert read(document, "posts.json").texts == texts
    cut = read(document[:-100], "posts.json")
    assert (cut.texts, [rejected.reason for rejected in cut.rejected]) == (texts[:-1], ["the record is unfinished"])


@pytest.mark.parametrize("wrap", [list, lambda posts: {"data": posts}, lambda posts: dict(enumerate(posts))])
@pytest.mark.parametrize("indent", [None, 1])
def test_a_large_json_document_loses_only_its_broken_record(read, monkeypatch, wrap, indent):
    monkeypatch.setattr(limits, "LINE_BYTES", limits.MB)
    posts = [{"text": f"{n} {'x' * 2000}", "likes": 2**64 - 1, "note": "\ude00"} for n in range(2000)]
    reading = read(json.dumps(wrap(posts), indent=indent).replace('"700 x', '"700 "x'), "posts.json")
    assert reading.texts == [post["text"] for n, post in enumerate(posts) if n != 700]
    assert [row.reason for row in reading.rejected] == ["not valid JSON"]
