"""What people decided: an append-only log of verdicts, and the team's settings and watches.

It has its own fully synced database, so a verdict is on disk when its write returns and never waits for an ingest.
"""

import json
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from engine.workspace.database import Database, json_list

_SCHEMA = """
CREATE TABLE log (
    number INTEGER PRIMARY KEY AUTOINCREMENT, action INTEGER NOT NULL, at REAL NOT NULL, operator TEXT NOT NULL,
    console TEXT NOT NULL, post_id TEXT, field TEXT NOT NULL, value TEXT NOT NULL, saw INTEGER NOT NULL,
    seed TEXT NOT NULL
);
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE watches (operator TEXT, query TEXT, PRIMARY KEY (operator, query))
"""


class Entry(NamedTuple):
    number: int
    action: int
    """Shared by the entries of one key press, which are undone together."""
    at: float
    operator: str
    console: str
    post_id: str | None
    """Any post of the story. None for an undo or a redo."""
    field: str
    """verdict, state or note; or undo or redo, whose value is an action."""
    value: str
    saw: int
    """The last entry that the operator can have known of."""
    seed: str
    """What the operator was looking for."""


class Decisions:
    def __init__(self, folder: Path, only_reading: bool = False) -> None:
        self.database = Database(folder / "decisions.db", _SCHEMA, "FULL", only_reading)

    def record(
        self, operator: str, console: str, post_ids: Sequence[str | None], field: str, value: str, saw: int, seed: str
    ) -> None:
        with self.database.transaction() as db:
            action = db.execute("SELECT coalesce(max(seq), 0) + 1 FROM sqlite_sequence").fetchone()[0]
            now = time.time()
            entries = ((action, now, operator, console, post_id, field, value, saw, seed) for post_id in post_ids)
            db.executemany("INSERT INTO log VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", entries)

    def after(self, number: int) -> list[Entry]:
        return list(map(Entry._make, self.database.rows("SELECT * FROM log WHERE number > ? ORDER BY number", number)))

    def hand_on(self, heirs: Mapping[str, str | None]) -> None:
        """For a purge: move entries from each post to a copy that stays, or delete them where none does."""
        with self.database.transaction() as db:
            db.executemany(
                "UPDATE log SET post_id = ? WHERE number = ?",
                [
                    (heirs[post_id], number)
                    for number, post_id in db.execute("SELECT number, post_id FROM log").fetchall()
                    if heirs.get(post_id)
                ],
            )
            lost = json_list([post_id for post_id, heir in heirs.items() if heir is None])
            db.execute("DELETE FROM log WHERE post_id IN (SELECT value FROM json_each(?))", (lost,))

    def setting(self, name: str, default: Any = None) -> Any:
        stored = self.database.value("SELECT value FROM settings WHERE name = ?", name)
        return default if stored is None else json.loads(stored)

    def save_setting(self, name: str, value: Any) -> None:
        if value != self.setting(name):
            self.database.write("INSERT OR REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))

    def watches(self, operator: str) -> list[str]:
        sql = "SELECT query FROM watches WHERE operator = ? ORDER BY rowid"
        return [query for (query,) in self.database.rows(sql, operator)]

    def add_watch(self, operator: str, query: str) -> None:
        self.database.write("INSERT OR IGNORE INTO watches VALUES (?, ?)", operator, query)

    def remove_watch(self, operator: str, query: str) -> None:
        self.database.write("DELETE FROM watches WHERE operator = ? AND query = ?", operator, query)
