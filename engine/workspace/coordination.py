"""Which consoles are open, what they show, and what they ask of the engine. Losing it loses no post or verdict."""

import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from engine.workspace.database import DisposableDatabase
from engine.workspace.migrations import coordination_to_format_2

CHECK_IN_SECONDS = 5
_ABSENT_AFTER = 3 * CHECK_IN_SECONDS

_SCHEMA = """
CREATE TABLE consoles (console TEXT PRIMARY KEY, operator TEXT, seed TEXT, post_id TEXT, visible TEXT, seen REAL);
CREATE TABLE places (operator TEXT PRIMARY KEY, place TEXT);
CREATE TABLE phrases (phrase TEXT PRIMARY KEY, vector TEXT);
CREATE TABLE errands (kind TEXT, subject TEXT, PRIMARY KEY (kind, subject))
"""


class Presence(NamedTuple):
    console: str
    operator: str
    seed: str
    post_id: str | None
    """The post under the cursor."""
    visible: list[int]
    """The store rows of the posts on screen, which the encoder takes first."""


class Coordination:
    def __init__(self, folder: Path, only_reading: bool = False) -> None:
        self.database = DisposableDatabase(
            folder / "floor.db", _SCHEMA, {2: coordination_to_format_2}, "NORMAL", only_reading
        )

    def check_in(self, presence: Presence, place: dict[str, Any]) -> None:
        """Record that this console is open, and save its view for the operator's next session."""
        now, write = time.time(), self.database.write
        write(
            "INSERT OR REPLACE INTO consoles VALUES (?, ?, ?, ?, ?, ?)",
            *presence[:-1],
            json.dumps(presence.visible),
            now,
        )
        write("INSERT OR REPLACE INTO places VALUES (?, ?)", presence.operator, json.dumps(place))
        write("DELETE FROM consoles WHERE abs(seen - ?) > ?", now, _ABSENT_AFTER)

    def check_out(self, console: str) -> None:
        self.database.write("DELETE FROM consoles WHERE console = ?", console)

    def present(self) -> list[Presence]:
        sql = "SELECT console, operator, seed, post_id, visible FROM consoles WHERE abs(seen - ?) <= ? ORDER BY 2, 1"
        rows = self.database.rows(sql, time.time(), _ABSENT_AFTER)
        return [Presence._make([*row[:-1], json.loads(row[-1])]) for row in rows]

    def place(self, operator: str) -> dict[str, Any]:
        return json.loads(self.database.value("SELECT place FROM places WHERE operator = ?", operator) or "{}")

    def phrase_vector(self, phrase: str) -> list[float] | None:
        """The encoder's vector for a console's seed, once the engine has made it."""
        return json.loads(self.database.value("SELECT vector FROM phrases WHERE phrase = ?", phrase) or "null")

    def has_phrase_vector(self, phrase: str) -> bool:
        return bool(self.database.value("SELECT 1 FROM phrases WHERE phrase = ?", phrase))

    def save_phrase_vector(self, phrase: str, vector: list[float]) -> None:
        self.database.write("INSERT OR REPLACE INTO phrases VALUES (?, ?)", phrase, json.dumps(vector))

    def forget_typed(self, must_go: Callable[[str], bool]) -> None:
        """For a purge: wipe these seeds and filters from each operator's saved place."""
        for operator, stored in self.database.rows("SELECT operator, place FROM places"):
            place = json.loads(stored)
            view = place.get("view", {})
            if wiped := {name: "" for name in ("seed", "filter") if must_go(view.get(name, ""))}:
                self.database.write(
                    "UPDATE places SET place = ? WHERE operator = ?", json.dumps({"view": view | wiped}), operator
                )
        # Consoles that are open fill these again.
        self.database.write("DELETE FROM consoles")
        self.forget_phrase_vectors()

    def forget_phrase_vectors(self) -> None:
        self.database.write("DELETE FROM phrases")

    def ask(self, kind: str, subject: str = "") -> None:
        """Leave the engine a request: `reread` a file, `repair` the snapshot, or `yield` to a server."""
        self.database.write("INSERT OR IGNORE INTO requests VALUES (?, ?)", kind, subject)

    def requests(self) -> list[tuple[str, str]]:
        return self.database.rows("SELECT kind, subject FROM requests")

    def finish(self, kind: str, subject: str) -> None:
        self.database.write("DELETE FROM requests WHERE kind = ? AND subject = ?", kind, subject)
