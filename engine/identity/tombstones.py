"""Keeping purged posts from coming back when their files are read again. Only ids and digests are kept of them."""

import sqlite3
import time
from collections.abc import Iterable, Sequence

import orjson

from engine.identity import ids
from engine.identity.rows import Row, Rows
from engine.identity.rule import moments


def record_purged(db: sqlite3.Connection, row: Row, texts: Iterable[str], file: str) -> None:
    """Remember a purged post, with the text of each of its versions."""
    marks = {
        mark
        for text in texts
        for kind in _marks(row._replace(post=row.post._replace(text=text)), file)
        for mark in kind
    }
    db.executemany("INSERT OR REPLACE INTO purged VALUES (?, ?)", [(mark, time.time()) for mark in marks])


def purged_among(db: sqlite3.Connection, rows: Sequence[Row], batch: Rows) -> set[int]:
    """The positions of the rows that are purged posts."""
    marks = [_marks(row, batch.file) for row in rows]
    wanted = orjson.dumps([mark for sure, likely in marks for mark in (*sure, *likely)]).decode()
    purged_at = dict(db.execute("SELECT * FROM purged WHERE id IN (SELECT value FROM json_each(?))", (wanted,)))
    return {
        position
        for position, (sure, likely) in enumerate(marks)
        if not purged_at.keys().isdisjoint(sure) or any(purged_at.get(mark, -1) >= batch.modified for mark in likely)
    }


def _marks(row: Row, file: str) -> tuple[list[str], list[str]]:
    """Keys that always identify this post, and keys that identify it only in a file written before the purge.

    Words with no time and no global id may be sent again by someone else, and that is a new post.
    """
    post = row.post
    sure = [row.origin.own_id] * row.origin.is_global
    if post.created_at is not None:
        told_apart = post.author or not row.origin.is_global
        return sure + [ids.digest(post.author, moment, post.text) for moment in moments(row) if told_apart], []
    if sure:
        return sure, []
    words = ids.digest(post.author, None, post.text)
    return [ids.digest(file, row.place, words)], [words]
