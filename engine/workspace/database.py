"""Opening a workspace's SQLite files, with their format version and errors that say what to do."""

import errno
import json
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from engine.errors import WatchfloorError

FORMAT_VERSION = 1
"""Raise it with any change to a schema, and migrate older files in `Database`."""

_WAIT_SECONDS = 30


def storage_error(error: sqlite3.Error | OSError, path: Path) -> WatchfloorError:
    code = getattr(error, "sqlite_errorname", "") or errno.errorcode.get(getattr(error, "errno", None) or 0, "")
    if code.startswith(("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE", "ENOSPC", "EDQUOT")):
        return WatchfloorError(f"The disk is full. Free some space for {path}; nothing stored is lost.")
    if code.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM", "EROFS", "EACCES", "EPERM")):
        return WatchfloorError(f"No permission to write, or a read-only disk: {path}. Check its owner and group.")
    if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return WatchfloorError(f"{path} is damaged. Use a copy made by `watchfloor backup`, or a new --workspace.")
    if code.startswith("SQLITE_BUSY"):
        return WatchfloorError(f"Another program is holding {path}. Try again in a moment.")
    return WatchfloorError(f"Cannot use {path}: {getattr(error, 'strerror', None) or error}.")


@contextmanager
def storage_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        raise storage_error(error, path) from error


class Database:
    """One file, with a connection for reading and one for writing, so that a read never waits for a write."""

    def __init__(self, path: Path, schema: str, synchronous: str) -> None:
        self.path = path
        self._reading, self._writing = threading.Lock(), threading.Lock()
        with storage_errors(path):
            if not path.exists():
                path.touch()  # SQLite itself would leave out the group's right to write
            self._reader, self._writer = self._connect(), self._connect()
            self._writer.executescript(f"PRAGMA synchronous = {synchronous}; PRAGMA journal_size_limit = 16000000")
            self._writer.execute("PRAGMA secure_delete = ON")
        if not self.value("PRAGMA user_version"):
            self._create(schema)
        if (version := self.value("PRAGMA user_version")) > FORMAT_VERSION:
            raise WatchfloorError(
                f"{path.parent} has workspace format {version}, newer than this Watchfloor's {FORMAT_VERSION}."
                " Upgrade Watchfloor to open it."
            )

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self.path, _WAIT_SECONDS, isolation_level=None, check_same_thread=False)

    def _create(self, schema: str) -> None:
        from filelock import FileLock

        # The switch to WAL does not wait for a rival, so two programs starting at once take turns here.
        with storage_errors(self.path), FileLock(self.path.with_name("setup.lock"), _WAIT_SECONDS):
            if not self.value("PRAGMA user_version"):
                self._writer.execute("PRAGMA journal_mode = WAL")
                self._writer.executescript(f"BEGIN IMMEDIATE; {schema}; PRAGMA user_version = {FORMAT_VERSION}; COMMIT")

    def rows(self, sql: str, *values: Any) -> list[Any]:
        with self._reading, storage_errors(self.path):
            return self._reader.execute(sql, values).fetchall()

    def value(self, sql: str, *values: Any) -> Any:
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    def stamp(self) -> int:
        """Changes whenever anyone commits."""
        return self.value("PRAGMA data_version")

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._writing, storage_errors(self.path), self._writer:
            self._writer.execute("BEGIN IMMEDIATE")
            yield self._writer

    def write(self, sql: str, *values: Any) -> None:
        with self.transaction() as connection:
            connection.execute(sql, values)

    def scrub(self) -> None:
        """Leave no trace of deleted rows in the write-ahead log."""
        with self._writing, storage_errors(self.path):
            self._writer.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def copy_to(self, folder: Path) -> None:
        """A consistent copy, while others go on writing."""
        target = folder / self.path.name
        with storage_errors(target), closing(self._connect()) as source, closing(sqlite3.connect(target)) as copy:
            source.backup(copy)

    def close(self) -> None:
        with self._reading, self._writing:
            self._reader.close()
            self._writer.close()


def json_list(values: Sequence[int] | Sequence[str]) -> str:
    """Many values as one parameter, for `json_each`."""
    return json.dumps(list(values))
