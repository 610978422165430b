"""However a file arrives, every complete post is stored once and no cut one lasts."""

import gzip
import io
import json
import os
import threading
import zipfile
import zlib

import pytest

from engine.errors import WatchfloorError
from engine.reading import folders, text
from engine.service.folder_events import watch

FIRST_ID = 906835673524617217
MANY = 12_000


def lines(start, stop):
    return "".join(json.dumps({"id": str(FIRST_ID + n), "text": f"post {n}"}) + "\n" for n in range(start, stop))


def texts(start, stop):
    return [f"post {n}" for n in range(start, stop)]


def test_a_complete_file_is_read_at_once_and_then_left_unopened(new_store, monkeypatch):
    store = new_store(quiet_seconds=3600)
    store.append("north/today/a.jsonl", lines(0, 3))
    assert (store.texts, list(store.latest), store.drop.unsettled) == (texts(0, 3), ["north/today/a.jsonl"], False)
    monkeypatch.setattr(folders, "open_file", None)
    assert store.scan() == []
    store.restart()
    assert store.scan() == []


def test_an_unterminated_line_waits_for_quiet(new_store, monkeypatch):
    now = [0.0]
    monkeypatch.setattr("time.monotonic", lambda: now[0])
    store = new_store(quiet_seconds=10)
    store.append("a.txt", "one\ntw")
    now[0] = 9
    store.append("a.txt", "o")
    now[0] = 18
    assert (store.scan(), store.texts, store.drop.unsettled) == ([], ["one"], True)
    now[0] = 19
    store.scan()
    assert (store.texts, store.drop.unsettled, store.scan()) == (["one", "two"], False, [])


@pytest.mark.parametrize("start", ["one\n", f"id,text\n{FIRST_ID},one\n{FIRST_ID + 1},"])
def test_a_copy_that_stalls_mid_line_leaves_no_cut_post(start, store):
    store.append("a.txt", start + "Do not cro")
    assert store.texts == ["one", "Do not cro"]
    store.restart()
    store.append("a.txt", "ss the bridge\n")
    assert (store.texts, store.unfinished) == (["one", "Do not cross the bridge"], [])


def test_a_last_line_that_was_whole_is_confirmed(store):
    store.append("a.txt", "one\ntwo")
    store.append("a.txt", "\nthree\n")
    assert (store.texts, store.unfinished, store.held.withdrawn(0)) == (["one", "two", "three"], [], [])


def test_a_stalled_copy_that_begins_again_leaves_no_cut_post(store):
    store.append("a.txt", "one\nDo not cro")
    store.write("a.txt", "")
    store.scan()
    store.append("a.txt", "one\nDo not cross\n")
    assert store.texts == ["one", "Do not cross"]


def test_a_stalled_copy_that_is_renamed_leaves_no_cut_post(store):
    store.append("upload", "one\nDo not cro")
    store.write("upload", "ss\n", "ab").rename(store.folder / "a.txt")
    store.scan()
    assert store.texts == ["one", "Do not cross"]


def test_the_last_post_of_a_replaced_or_deleted_file_stands(store):
    store.append("a.txt", "one\ntwo")
    store.write("a.txt", "three\nfour")
    store.scan()
    (store.folder / "a.txt").unlink()
    store.append("b.txt", "five and more\n")
    assert store.texts == ["one", "two", "three", "four", "five and more"]


def test_a_copy_that_reserves_its_space_first(store):
    content = b"one\nDo not cross\n"
    store.append("a.txt", content[:9].ljust(len(content), b"\0"))
    assert store.texts == ["one"]
    os.utime(store.write("a.txt", content, "r+b"), (1, 1))
    store.scan()
    assert store.texts == ["one", "Do not cross"]


@pytest.mark.parametrize("temporary", [".a.jsonl.Ab12Cd", "a.jsonl.part", "a.jsonl.crdownload", "~$a.xlsx"])
def test_a_transfer_is_read_once_it_is_renamed(temporary, store):
    assert store.append(temporary, lines(0, 2)) == []
    (store.folder / temporary).rename(store.folder / "a.jsonl")
    store.scan()
    assert store.texts == texts(0, 2)


@pytest.mark.parametrize("pack", [str.encode, lambda content: gzip.compress(content.encode())])
def test_an_appended_file_gives_only_its_new_rows(pack, store):
    store.append("log", pack(lines(0, MANY)))
    store.restart()
    store.append("log", pack(lines(MANY, MANY + 2) + "bad\n"))
    assert (store.delivered, [rejected.line for rejected in store.rejected["log"]]) == (MANY + 2, [MANY + 3])


def test_appended_json_lines_are_not_parsed_again(store, monkeypatch):
    store.append("log", lines(0, MANY))
    parsed = []
    monkeypatch.setattr("orjson.loads", lambda line: parsed.append(line) or json.loads(line))
    store.append("log", lines(MANY, MANY + 2))
    assert (len(parsed), store.texts) == (2, texts(0, MANY + 2))


def test_a_gzip_that_is_flushed_as_it_goes(store):
    packer = zlib.compressobj(wbits=31)
    for n in range(4):
        store.append("log.gz", packer.compress(lines(n, n + 1).encode()) + packer.flush(zlib.Z_SYNC_FLUSH))
        assert (store.texts, store.delivered) == (texts(0, n + 1), n + 1)
        if n == 1:
            store.restart()
    assert store.append("log.gz", packer.flush())[-1].note is None


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_ascii_start_says_nothing_about_what_follows(encoding, store):
    store.append("a.csv", "id,text\n1,one\n")
    store.append("a.csv", "2,mamá está aquí\n".encode(encoding))
    assert store.texts == ["one", "mamá está aquí"]


@pytest.mark.parametrize("count", [1, 3, 6])
def test_a_file_that_is_truncated_or_replaced(count, store):
    store.append("a.jsonl", lines(0, 3))
    os.utime(store.write("a.jsonl", lines(3, 3 + count)), (1, 1))
    assert (store.scan()[0].batch.is_first, store.texts) == (True, texts(0, 3 + count))


def test_a_longer_copy_renamed_into_place_is_read_from_where_it_differs(store):
    store.append("a.jsonl", lines(0, 3))
    store.write(".a.tmp", lines(0, 5)).replace(store.folder / "a.jsonl")
    store.scan()
    assert (store.texts, store.delivered) == (texts(0, 5), 5)


def test_a_file_deleted_mid_read(store):
    path = store.write("a.jsonl", lines(0, MANY))
    for arrival in store.drop.arrivals():
        store.keep(arrival)
        path.unlink(missing_ok=True)
    assert (store.texts, store.scan()) == (texts(0, MANY), [])


def test_a_file_overwritten_mid_read_gives_no_spliced_post(store):
    old, new = ([f"{word} {n} {'x' * 150}" for n in range(MANY)] for word in ("old", "newer"))
    store.write("a.txt", "\n".join(old) + "\n")
    arrivals = store.drop.arrivals()
    store.keep(next(arrivals))
    store.write("a.txt", "\n".join(new) + "\n")
    for arrival in arrivals:
        store.keep(arrival)
    store.scan()
    assert set(new) <= set(store.texts) <= set(old + new)


def zipped(content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("a.jsonl", content)
    return packed.getvalue()


@pytest.mark.parametrize(
    "pack",
    [
        str,
        zipped,
        lambda content: gzip.compress(content.encode()),
        lambda content: f"[{','.join(content.splitlines())}]",
    ],
    ids=["lines", "zip", "gzip", "array"],
)
def test_being_killed_after_every_batch_loses_and_doubles_nothing(pack, store):
    store.write("a", pack(lines(0, MANY)))
    while arrival := next(store.drop.arrivals(), None):
        assert len(arrival.batch.posts) < 5_500
        store.keep(arrival)
        store.restart()
    assert (store.texts, store.delivered) == (texts(0, MANY), MANY)


def test_a_batch_that_could_not_be_stored_comes_again(store):
    store.write("a.jsonl", lines(0, 3))
    next(store.drop.arrivals())
    store.restart()
    store.scan()
    assert store.texts == texts(0, 3)


def test_a_small_file_overtakes_a_large_one(store, monkeypatch):
    monkeypatch.setattr("engine.reading.drop._READING_PER_LISTING", 0)
    store.write("large.jsonl", lines(0, 2 * MANY))
    arrivals = store.drop.arrivals()
    next(arrivals)
    store.write("urgent.txt", "Boat needed\n")
    order = [arrival.file for arrival in arrivals]
    assert "urgent.txt" in order[:2] and order[-1] == "large.jsonl"


def test_a_zip_is_read_once_it_is_whole(store):
    content = zipped(lines(0, 3))
    assert "unfinished" in store.append("a.zip", content[:100])[0].problem
    assert (store.append("a.zip", content[100:])[-1].problem, store.texts) == (None, texts(0, 3))


def test_a_share_that_vanishes_for_a_while(store):
    store.append("a.jsonl", lines(0, 2))
    away = store.folder.rename(store.folder.with_suffix(".away"))
    with pytest.raises(WatchfloorError, match="drop folder"):
        store.scan()
    store.folder.mkdir()  # An unmounted share leaves an empty folder.
    assert store.scan() == []
    away.replace(store.folder)
    store.append("a.jsonl", lines(2, 3))
    assert (store.texts, store.delivered) == (texts(0, 3), 3)


def test_a_read_error_is_reported_once_and_retried(store, monkeypatch):
    def fail(*arguments):
        raise OSError(5, "Input/output error")

    store.append("a.jsonl", lines(0, 2))
    with monkeypatch.context() as patch:
        patch.setattr(text._Bytes, "readinto", fail)
        assert "Input/output error" in store.append("a.jsonl", lines(2, 3))[0].problem
        assert store.scan() == []
    assert (store.scan()[0].problem, store.texts, store.delivered) == (None, texts(0, 3), 3)


def test_pipes_and_links_that_lead_outside_are_not_read(store, tmp_path):
    (tmp_path / "private.txt").write_text("not for the console\n")
    (store.folder / "file").symlink_to(tmp_path / "private.txt")
    (store.folder / "folder").symlink_to(tmp_path)
    (store.folder / "loop").symlink_to(store.folder)
    os.mkfifo(store.folder / "pipe")
    problems = {arrival.file: arrival.problem.split()[2] for arrival in store.scan()}
    assert (problems, store.posts, store.scan()) == ({"file": "link", "folder": "link", "pipe": "pipe"}, {}, [])


def test_unsafe_names_are_shown_safely_and_kept_apart(store):
    store.write("a\x1b.txt", "one\n")
    store.append("a.txt", "two\n")
    assert len(store.latest) == 2 and all(name.isprintable() for name in store.latest)


@pytest.mark.parametrize("running", [True, False])
def test_naming_the_columns_has_the_file_read_again(running, store):
    (arrival,) = store.append("a.csv", "nr,meldung\n1,Die Brücke ist weg\n")
    assert (arrival.columns, store.scan()) == (["nr", "meldung"], [])
    store.columns["a.csv"] = {"text": "meldung"}
    store.drop.forget("a.csv") if running else store.restart()
    assert (store.scan()[-1].problem, store.texts) == (None, ["Die Brücke ist weg"])


def test_a_bookmark_from_elsewhere_means_reading_again(store):
    store.bookmarks["a.jsonl"] = "17"
    store.restart()
    assert store.append("a.jsonl", lines(0, 2))[0].batch.is_first
    assert store.texts == texts(0, 2)


def test_watching_hints_at_changes_but_not_at_our_own_reads(store):
    store.write("a.txt", "one\n")
    hints = threading.Semaphore(0)
    with watch(store.folder, hints.release):
        store.scan()
        assert not hints.acquire(timeout=0.2)
        store.write("b.txt", "two\n")
        assert hints.acquire(timeout=30)


def test_scans_work_when_nothing_can_be_watched(store):
    hints = []
    with watch(store.folder / "missing", lambda: hints.append(1)):
        store.append("a.txt", "one\n")
    assert (store.texts, hints) == (["one"], [])
