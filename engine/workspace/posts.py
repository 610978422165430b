"""The stored posts, and the record of each file that they came from. Only the engine and `purge` write here."""

import json
import sqlite3
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from engine.post import Post
from engine.workspace.database import Database, json_list

if TYPE_CHECKING:
    from engine.reading.drop import Arrival

REJECTIONS_KEPT = 1000
"""For each file. All are counted."""

_FIELDS = ", ".join(Post._fields)
_SCHEMA = """
CREATE TABLE posts (
    row INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, text TEXT NOT NULL, created_at INTEGER,
    author TEXT, language TEXT, link TEXT, latitude REAL, longitude REAL, repost_of TEXT
);
CREATE TABLE files (
    name TEXT PRIMARY KEY, bookmark TEXT, format TEXT, posts INTEGER, duplicates INTEGER, rejected INTEGER,
    done_bytes INTEGER, total_bytes INTEGER, problem TEXT, note TEXT, columns TEXT
);
CREATE TABLE rejections (file TEXT, line INTEGER, reason TEXT);
CREATE INDEX rejections_by_file ON rejections (file);
CREATE TABLE provisional (id TEXT PRIMARY KEY, file TEXT);
CREATE TABLE withdrawn (row INTEGER);
CREATE TABLE purged (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE totals (posts INTEGER, purges INTEGER, last_arrival REAL);
INSERT INTO totals VALUES (0, 0, NULL)
"""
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


class Totals(NamedTuple):
    posts: int
    files: int
    rejected: int
    unreadable: int
    """Files with a problem."""
    purges: int
    last_arrival: float | None


class PostStore:
    def __init__(self, folder: Path) -> None:
        # A power cut may undo the last commits, but bookmarks go with them, so those posts are read again.
        self.database = Database(folder / "posts.db", _SCHEMA, "NORMAL")

    def store(self, arrival: "Arrival") -> None:
        """Posts and bookmark in one transaction, so that a crash neither loses nor doubles any."""
        with self.database.transaction() as db:
            withdrawn = self._withdraw(db, arrival)
            added = db.executemany(_INSERT, arrival.posts).rowcount if arrival.posts else 0
            if waiting := {row[0] for row in db.execute("SELECT id FROM provisional")}:
                confirmed = [(post.id,) for post in arrival.posts if post.id in waiting]
                db.executemany("DELETE FROM provisional WHERE id = ?", confirmed)
            else:
                confirmed = []
            repeated = len(arrival.posts) - added - len(confirmed)
            for post in arrival.provisional:
                if db.execute(_INSERT, post).rowcount:
                    db.execute("INSERT OR REPLACE INTO provisional VALUES (?, ?)", (post.id, arrival.file))
                    added += 1
            self._record(db, arrival, added - withdrawn, repeated)
            db.execute("UPDATE totals SET posts = posts + ?", (added - withdrawn,))
            if added:
                db.execute("UPDATE totals SET last_arrival = ?", (time.time(),))

    def _withdraw(self, db: sqlite3.Connection, arrival: "Arrival") -> int:
        """Delete what an unfinished last line gave, now that it has turned out cut or a whole copy has come."""
        unsure = "SELECT row, id, text, file FROM provisional JOIN posts USING (id)"
        cut = []
        for row, post_id, text, file in db.execute(unsure).fetchall():
            whole = next((post for post in arrival.posts if post.id == post_id), None)
            if (file == arrival.file and post_id in arrival.retracted) or (whole and whole.text != text):
                cut.append(row)
                db.execute("DELETE FROM provisional WHERE id = ?", (post_id,))
                db.execute("DELETE FROM posts WHERE row = ?", (row,))
                db.execute("INSERT INTO withdrawn VALUES (?)", (row,))
        return len(cut)

    def _record(self, db: sqlite3.Connection, arrival: "Arrival", added: int, repeated: int) -> None:
        name = arrival.file
        before = db.execute("SELECT posts, duplicates, rejected FROM files WHERE name = ?", (name,)).fetchone()
        posts, duplicates, rejected = before or (0, 0, 0)
        if arrival.restarted:
            duplicates = rejected = 0
            db.execute("DELETE FROM rejections WHERE file = ?", (name,))
        kept = arrival.rejected[: max(0, REJECTIONS_KEPT - rejected)]
        rows = [(name, r.line, r.reason if r.file == name else f"{r.file}: {r.reason}") for r in kept]
        db.executemany("INSERT INTO rejections VALUES (?, ?, ?)", rows)
        counts = posts + added, duplicates + repeated, rejected + len(arrival.rejected)
        about = arrival.done_bytes, arrival.total_bytes, arrival.problem, arrival.note, json.dumps(arrival.columns)
        db.execute(
            "INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (name, arrival.bookmark, arrival.format, *counts, *about),
        )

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
        files = "SELECT count(*), coalesce(sum(rejected), 0), count(problem) FROM files"
        return Totals(*self.database.rows(f"SELECT posts, f.*, purges, last_arrival FROM totals, ({files}) f")[0])

    def files(self) -> list[FileRecord]:
        """Those in trouble first, then the most recently read."""
        sql = f"SELECT {', '.join(FileRecord._fields)} FROM files ORDER BY problem IS NULL, rowid DESC"
        return [FileRecord._make([*row[:-1], json.loads(row[-1])]) for row in self.database.rows(sql)]

    def rejections(self, file: str) -> list[tuple[int, str]]:
        return self.database.rows("SELECT line, reason FROM rejections WHERE file = ? ORDER BY rowid", file)

    def matching(self, before: int | None, author: str | None) -> dict[int, str]:
        """The rows and ids of posts that meet every condition given. An author's reposted words count as theirs."""
        sql = """SELECT row, id FROM posts WHERE (?1 IS NULL OR created_at < ?1) AND (?2 IS NULL
            OR lower(author) = lower(?2) OR lower(substr(text, 1, length(?2) + 5)) = lower('RT @' || ?2 || ':'))"""
        return dict(self.database.rows(sql, before, author))

    def purge(self, rows: Sequence[int]) -> None:
        """Delete posts for good. Their ids are kept, so that a file read again cannot bring them back."""
        chosen = "FROM posts WHERE row IN (SELECT value FROM json_each(?))"
        with self.database.transaction() as db:
            db.execute(f"INSERT OR IGNORE INTO purged SELECT id {chosen}", (json_list(rows),))
            deleted = db.execute(f"DELETE {chosen}", (json_list(rows),)).rowcount
            db.execute("UPDATE totals SET posts = posts - ?, purges = purges + 1", (deleted,))
        self.database.scrub()
