"""A file as people really save it gives the same posts as a clean one, or says why it cannot."""

import csv
import io
from datetime import datetime

import openpyxl
import pytest

from engine.errors import WatchfloorError
from engine.reading.columns import parse_columns
from engine.reading.files import read_posts

TABLE = [
    ["id", "created_at", "author", "text"],
    ["906835673524617217", "2017-09-10T11:04:07Z", "qz_tide", 'Road shut; "turn back", they said'],
    ["906836222978441218", "2017-09-10T11:06:18Z", "qz_ana", "Sin luz\nMi mamá necesita insulina"],
]
NOON = 1505044800  # 10 September 2017


def table(rows=TABLE, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


SAVED = {
    "semicolons": table(delimiter=";"),
    "tabs": table(delimiter="\t"),
    "bars": table(delimiter="|"),
    "all quoted": table(quoting=csv.QUOTE_ALL),
    "backslashes": table([TABLE[0], TABLE[1]], doublequote=False, escapechar="\\") + table(TABLE[2:]),
    "CRLF": table().replace("\n", "\r\n"),
    "CR": table().replace("\n", "\r"),
    "doubled CR": table(lineterminator="\r\r\n"),
    "no final newline": table().rstrip(),
    "UTF-8 with a mark": table().encode("utf-8-sig"),
    "UTF-16": table().encode("utf-16"),
    "UTF-16 BE": ("\ufeff" + table()).encode("utf-16-be"),
    "Windows-1252": table().encode("cp1252"),
    "separate accents": table().replace("á", "a\u0301"),
    "titles": 'sep=,\nStorm "Zelda\nContent,all posts\n\n' + table(),
    "empty rows": table([TABLE[0], [], TABLE[1], [""] * 4, TABLE[2]]),
    "names as words": table([[" ID", "Created At ", "AUTHOR", "Text"], *TABLE[1:]]),
    "reversed": table([row[::-1] for row in TABLE]),
    "joined files": table(TABLE[:2]) + table(TABLE[::2]),
    "guarded ids": table([TABLE[0], *([f'="{row[0]}"', *row[1:]] for row in TABLE[1:])]),
}


@pytest.mark.parametrize("how", SAVED)
def test_saved_another_way(how, read):
    reading = read(SAVED[how])
    assert (reading.ids, reading.texts) == ([row[0] for row in TABLE[1:]], [row[3] for row in TABLE[1:]])
    assert (reading.posts, reading.rejected) == (read(table()).posts, [])


def test_workbook_with_notes_titles_and_real_dates(tmp_path, read_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    for row in ([], ["Storm report"], [None, "Date", "Text"], [None, datetime(2017, 9, 10, 12), "Bridge is out"]):
        sheet.append(row)
    sheet.append([None, datetime(2017, 9, 10, 13)])
    book.save(tmp_path / "book.xlsx")
    reading = read_path(tmp_path / "book.xlsx")
    assert (reading.texts, reading.times, reading.bad_lines) == (["Bridge is out"], [NOON], [5])


@pytest.mark.parametrize(
    "spelling",
    [
        "2017-09-10T17:30:00+05:30",
        "2017-09-10 12:00:00 UTC",
        "Sun Sep 10 12:00:00 +0000 2017",
        "Sun, 10 Sep 2017 08:00:00 EDT",
        "Sun Sep 10 2017 15:00:00 GMT+0300 (Moscow Standard Time)",
        "10-Sep-2017 12:00PM",
        "2017/09/10 12:00",
        "9/10/17 12:00 PM",
        "10.09.2017 12:00",
        "20170910120000",
        "42988.5",
        "1505044800",
        "1505044800123",
    ],
)
def test_time_spellings(spelling, read):
    assert read(table([["date", "text"], [spelling, "hello"]])).times == [NOON]


def test_date_and_time_in_two_columns(read):
    assert read("date,time,text\n2017-09-10,12:00:00,hello\n").times == [NOON]


def test_a_later_date_settles_the_day_order(read):
    reading = read("date,text\n09/10/2017 12:00,one\n09/13/2017 12:00,two\n", columns="zone=UTC")
    assert (reading.times, reading.notes) == ([NOON, NOON + 3 * 86400], [])


def test_an_ambiguous_date_is_explained_and_can_be_stated(read):
    content = "date,text\n09/10/2017 08:00,one\n"
    assert "dates=mdy" in " ".join(read(content).notes) and "zone=" in " ".join(read(content).notes)
    stated = read(content, columns="dates=mdy,zone=America/New_York")
    assert (stated.times, stated.notes) == ([NOON], [])


def test_notes_reach_a_caller_that_only_listens_for_rejections(tmp_path):
    (tmp_path / "a.csv").write_text("date,text\nsoon,one\n")
    heard = []
    assert [post.created_at for post in read_posts([tmp_path / "a.csv"], on_rejected=heard.append)] == [None]
    assert "line 2" in heard[0].reason


def test_a_tweet_id_settles_a_time_but_another_number_does_not(read):
    reading = read("id,date,text\n906835673524617217,09/10/2017 07:04,one\n113112857116676176,2024-09-10 00:00,two\n")
    assert reading.times == [1505041447, 1725926400]


def test_unknown_columns_are_listed_and_can_be_named(read):
    content = "Nr;Meldung, roh;Wer\n1;Die Brücke ist weg;ana\n"
    with pytest.raises(WatchfloorError, match="Nr, Meldung, roh, Wer.*--columns text=NAME,id=NAME"):
        read(content, "posts.txt")
    (post,) = read(content, "posts.txt", "text=meldung, roh,author=Wer,id=Nr").posts
    assert (post.id, post.text, post.author) == ("1", "Die Brücke ist weg", "ana")


def test_json_paths_and_column_numbers_can_be_named(read):
    records = [{"report": {"words": "Bridge is out"}}]
    with pytest.raises(WatchfloorError, match=r"report\.words"):
        read(records)
    assert read(records, columns="text=report.words").texts == ["Bridge is out"]
    headerless = "ana,The bridge by the mill is out\nbo,So is the other one\n"
    with pytest.raises(WatchfloorError, match="columns are 1, 2;"):
        read(headerless)
    assert [post.author for post in read(headerless, columns="text=2,author=1").posts] == ["ana", "bo"]


def test_a_misspelt_name_is_not_ignored_in_silence(read):
    assert "no column 'wen'" in read("text,when\nhello,2017\n", columns="time=wen").notes[0]


@pytest.mark.parametrize("spelling", ["", "text", "colour=red", "text=a,dates=ymd", "zone=Mars/Olympus", "zone=../x"])
def test_bad_column_spellings(spelling):
    with pytest.raises(WatchfloorError):
        parse_columns(spelling)


@pytest.mark.parametrize("key", ["1.83E+18", "1,83342E+18", "1833420000000010000", "7", "", "#N/A"])
def test_a_ruined_id_never_merges_posts(key, read, store):
    content = table([["id", "text"], [key, "one"], [key, "two"]])
    assert len(set(read(content).ids)) == 2
    store.append("a.csv", content)
    store.append("b.csv", table([["id", "text"], [key, "three"], [key, "one"]]))
    assert store.texts == ["one", "two", "three"]


def test_a_true_id_that_ends_in_zeros_is_kept(store):
    keys = ["906835673524617000", "906835673524617217"]
    store.append("a.csv", table([["id", "text"], *([key, key] for key in keys)]))
    assert list(store.posts) == keys


def test_one_run_prints_short_ids_unless_they_clash(tmp_path, read_path):
    (tmp_path / "a.csv").write_text("id,text\n1,one\np17,same\np18,same\n")
    (tmp_path / "b.csv").write_text("id,text\n1,other\n9,one\n")
    reading = read_path(tmp_path)
    assert reading.texts == ["one", "same", "same", "other", "one"]
    assert reading.ids[:3] == ["1", "p17", "p18"] and len(reading.ids[3]) > 20


def test_one_post_in_two_formats_is_given_once(tmp_path, read_path):
    (tmp_path / "a.csv").write_text("id,url,text\n9.07E+17,https://x.com/a/status/906835673524617217,one\n")
    (tmp_path / "b.jsonl").write_text('{"id": 906835673524617217, "text": "one"}\n{"text": "two"}\n')
    (tmp_path / "c.txt").write_text("two\nthree\n")
    assert read_path(tmp_path).texts == ["one", "two", "three"]


@pytest.mark.parametrize("name", ["a.csv", "c.csv"])
def test_a_copy_whose_ids_a_spreadsheet_ruined_adds_nothing(name, tmp_path, read_path):
    (tmp_path / "b.csv").write_bytes(table().encode())
    (tmp_path / name).write_bytes(table([TABLE[0], *(["9.06836E+17", *row[1:]] for row in TABLE[1:])]).encode())
    assert read_path(tmp_path).texts == [row[3] for row in TABLE[1:]]
