"""The stored posts, and the record of each file that they came from. Only the engine and `purge` write here."""

import json
import re
import sqlite3
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from engine.post import Post
from engine.reading.ids import digest
from engine.workspace.database import Database, json_list

if TYPE_CHECKING:
    from engine.reading.drop import Arrival

REJECTIONS_KEPT = 1000
"""For each file. All are counted."""

_RELAYS_LENGTH = 300
_FIELDS = ", ".join(Post._fields)
_SCHEMA = """
CREATE TABLE posts (
    row INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, text TEXT NOT NULL, created_at INTEGER,
    author TEXT, language TEXT, link TEXT, latitude REAL, longitude REAL, repost_of TEXT
);
CREATE INDEX posts_by_time ON posts (created_at, author COLLATE NOCASE);
CREATE TABLE files (
    name TEXT PRIMARY KEY, bookmark TEXT, format TEXT, posts INTEGER, duplicates INTEGER, rejected INTEGER,
    done_bytes INTEGER, total_bytes INTEGER, problem TEXT, note TEXT, columns TEXT
);
CREATE TABLE rejections (file TEXT, line INTEGER, reason TEXT);
CREATE INDEX rejections_by_file ON rejections (file);
CREATE TABLE provisional (id TEXT PRIMARY KEY, file TEXT);
CREATE TABLE undated (first_row INTEGER PRIMARY KEY, stored_at REAL);
CREATE TABLE withdrawn (row INTEGER);
CREATE TABLE purged (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE totals (posts INTEGER, purges INTEGER, last_arrival REAL);
INSERT INTO totals VALUES (0, 0, NULL)
"""
_KNOWN_IDS = "(SELECT id FROM posts UNION ALL SELECT id FROM purged)"
_INSERT = f"""INSERT OR IGNORE INTO posts ({_FIELDS}) SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9
WHERE NOT EXISTS (SELECT 1 FROM purged WHERE id = ?1)"""


class FileRecord(NamedTuple):
    name: str
    format: str
    posts: int
    duplicates: int
    rejected: int
    done_bytes: int
    total_bytes: int
    problem: str | None
    note: str | None
    columns: list[str]
    """Set where the layout was unknown, and kept once they are named, since the naming is remembered by them."""


class Totals(NamedTuple):
    posts: int
    files: int
    rejected: int
    unreadable: int
    """Files with a problem."""
    purges: int
    last_arrival: float | None


def _without_twins(db: sqlite3.Connection, posts: list[Post]) -> list[Post]:
    """Leave out posts that are held already under another id, because a spreadsheet ruined it in one file."""
    holds_digests = db.execute(f"SELECT 1 FROM {_KNOWN_IDS} WHERE id GLOB 'd*'").fetchone()

    def is_twin(post: Post) -> bool:
        if not (post.author and post.created_at and (holds_digests or post.id[0] == "d")):
            return False
        if (ruined := digest(post.author, post.created_at, post.text)) != post.id:
            return bool(db.execute(f"SELECT 1 FROM {_KNOWN_IDS} WHERE id = ?", (ruined,)).fetchone())
        same = "SELECT 1 FROM posts WHERE created_at = ? AND author = ? COLLATE NOCASE AND text = ?"
        return bool(db.execute(same, (post.created_at, post.author, post.text)).fetchone())

    return [post for post in posts if not is_twin(post)]


class PostStore:
    def __init__(self, folder: Path, only_reading: bool = False) -> None:
        # A power cut may undo the last commits, but bookmarks go with them, so those posts are read again.
        self.database = Database(folder / "posts.db", _SCHEMA, "NORMAL", only_reading)
        self._totals: tuple[int, Totals] | None = None

    def store(self, arrival: "Arrival") -> None:
        """Posts and bookmark in one transaction, so that a crash neither loses nor doubles any."""
        with self.database.transaction() as db:
            confirmed = self._settle_provisional(db, arrival)
            last_row = db.execute("SELECT coalesce(max(seq), 0) FROM sqlite_sequence").fetchone()[0]
            added = db.executemany(_INSERT, _without_twins(db, arrival.posts)).rowcount if arrival.posts else 0
            repeated = len(arrival.posts) - added - confirmed
            for post in _without_twins(db, arrival.provisional):
                if db.execute(_INSERT, post).rowcount:
                    db.execute("INSERT OR REPLACE INTO provisional VALUES (?, ?)", (post.id, arrival.file))
                    added += 1
            self._record(db, arrival, added, repeated)
            if added:
                db.execute("UPDATE totals SET posts = posts + ?, last_arrival = ?", (added, time.time()))
            if added and any(post.created_at is None for post in (*arrival.posts, *arrival.provisional)):
                db.execute("INSERT INTO undated VALUES (?, ?)", (last_row + 1, time.time()))

    def _settle_provisional(self, db: sqlite3.Connection, arrival: "Arrival") -> int:
        """Confirm what unfinished last lines gave, or withdraw it where it was cut. Counts this file's confirmed."""
        waiting = dict(db.execute("SELECT id, file FROM provisional"))
        whole = {post.id: post for post in reversed(arrival.posts) if post.id in waiting}
        unsure = {post.id: post for post in arrival.provisional if post.id in waiting}
        retracted = {post_id for post_id in arrival.retracted if waiting.get(post_id) == arrival.file}
        confirmed = 0
        for post_id in sorted({*whole, *unsure, *retracted}):
            stored = db.execute(f"SELECT row, {_FIELDS} FROM posts WHERE id = ?", (post_id,)).fetchone()
            if stored:  # otherwise it was purged
                held = Post._make(stored[1:])
                if post_id in whole and whole[post_id] == held:
                    confirmed += waiting[post_id] == arrival.file
                elif post_id in whole or post_id in retracted or len(unsure[post_id].text) > len(held.text):
                    db.execute("DELETE FROM posts WHERE row = ?", stored[:1])
                    db.execute("INSERT INTO withdrawn VALUES (?)", stored[:1])
                    db.execute("UPDATE files SET posts = posts - 1 WHERE name = ?", (waiting[post_id],))
                    db.execute("UPDATE totals SET posts = posts - 1")
                else:
                    continue
            db.execute("DELETE FROM provisional WHERE id = ?", (post_id,))
        return confirmed

    def _record(self, db: sqlite3.Connection, arrival: "Arrival", added: int, repeated: int) -> None:
        name = arrival.file
        before = db.execute("SELECT posts, duplicates, rejected, columns FROM files WHERE name = ?", (name,)).fetchone()
        posts, duplicates, rejected, columns = before or (0, 0, 0, "[]")
        if arrival.restarted:
            duplicates = rejected = 0
            db.execute("DELETE FROM rejections WHERE file = ?", (name,))
        kept = arrival.rejected[: max(0, REJECTIONS_KEPT - rejected)]
        rows = [(name, r.line, r.reason if r.file == name else f"{r.file}: {r.reason}") for r in kept]
        db.executemany("INSERT INTO rejections VALUES (?, ?, ?)", rows)
        counts = posts + added, duplicates + repeated, rejected + len(arrival.rejected)
        columns = json.dumps(arrival.columns) if arrival.columns else columns
        about = arrival.done_bytes, arrival.total_bytes, arrival.problem, arrival.note, columns
        db.execute(
            "INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (name, arrival.bookmark, arrival.format, *counts, *about),
        )

    def forget_problem(self, file: str) -> None:
        """For a file in trouble that has been taken away. If it gave no posts, its record goes too."""
        with self.database.transaction() as db:
            db.execute("UPDATE files SET problem = NULL WHERE name = ?", (file,))
            if db.execute("DELETE FROM files WHERE name = ? AND posts = 0", (file,)).rowcount:
                db.execute("DELETE FROM rejections WHERE file = ?", (file,))

    def in_trouble(self) -> set[str]:
        return {name for (name,) in self.database.rows("SELECT name FROM files WHERE problem IS NOT NULL")}

    def bookmarks(self) -> dict[str, str]:
        return dict(self.database.rows("SELECT name, bookmark FROM files"))

    def after(self, row: int, most: int) -> list[tuple[int, Post]]:
        rows = self.database.rows(f"SELECT row, {_FIELDS} FROM posts WHERE row > ? ORDER BY row LIMIT ?", row, most)
        return [(found[0], Post._make(found[1:])) for found in rows]

    def at(self, rows: Sequence[int]) -> dict[int, Post]:
        """The posts that these rows still hold."""
        sql = f"SELECT row, {_FIELDS} FROM posts WHERE row IN (SELECT value FROM json_each(?))"
        return {found[0]: Post._make(found[1:]) for found in self.database.rows(sql, json_list(rows))}

    def rows_of(self, ids: Sequence[str]) -> dict[str, int]:
        sql = "SELECT id, row FROM posts WHERE id IN (SELECT value FROM json_each(?))"
        return dict(self.database.rows(sql, json_list(ids)))

    def withdrawn(self, skip: int) -> list[int]:
        return [row for (row,) in self.database.rows("SELECT row FROM withdrawn WHERE rowid > ? ORDER BY rowid", skip)]

    def totals(self) -> Totals:
        stamp, known = self.database.stamp(), self._totals
        if known is None or known[0] != stamp:  # consoles ask twice a second, and there may be thousands of files
            files = "SELECT count(*), coalesce(sum(rejected), 0), count(problem) FROM files"
            row = self.database.rows(f"SELECT posts, f.*, purges, last_arrival FROM totals, ({files}) f")[0]
            known = self._totals = stamp, Totals(*row)
        return known[1]

    def files(self) -> list[FileRecord]:
        """Those in trouble first, then the most recently read."""
        sql = f"SELECT {', '.join(FileRecord._fields)} FROM files ORDER BY problem IS NULL, rowid DESC"
        return [FileRecord._make([*row[:-1], json.loads(row[-1])]) for row in self.database.rows(sql)]

    def rejections(self, file: str) -> list[tuple[int, str]]:
        return self.database.rows("SELECT line, reason FROM rejections WHERE file = ? ORDER BY rowid", file)

    def matching(self, before: int | None, author: str | None) -> dict[int, str]:
        """The rows and ids of posts that meet every condition given.

        An undated post's age counts from when it was stored. An author's reposted words count as theirs.
        """
        sql = """SELECT row, id, author, substr(text, 1, ?2) FROM posts WHERE ?1 IS NULL OR ?1 > coalesce(
            created_at, (SELECT stored_at FROM undated WHERE first_row <= row ORDER BY first_row DESC LIMIT 1))"""
        name = (author or "").casefold()
        repost = re.compile(rf"(?:rt @\S+ )*rt @{re.escape(name)}[: ]")
        return {
            row: post_id
            for row, post_id, written_by, opening in self.database.rows(sql, before, _RELAYS_LENGTH if name else 0)
            if not name or (written_by or "").casefold() == name or repost.match(opening.casefold())
        }

    def purge(self, rows: Sequence[int]) -> None:
        """Delete posts for good. Their ids are kept, so that a file read again cannot bring them back."""
        chosen = "FROM posts WHERE row IN (SELECT value FROM json_each(?))"
        with self.database.transaction() as db:
            db.execute(f"INSERT OR IGNORE INTO purged SELECT id {chosen}", (json_list(rows),))
            db.create_function("digest", 3, digest)
            twins = f"SELECT digest(author, created_at, text) {chosen} AND author NOT NULL AND created_at NOT NULL"
            db.execute(f"INSERT OR IGNORE INTO purged {twins}", (json_list(rows),))
            deleted = db.execute(f"DELETE {chosen}", (json_list(rows),)).rowcount
            db.execute("UPDATE totals SET posts = posts - ?, purges = purges + 1", (deleted,))
