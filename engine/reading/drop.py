"""Following a drop folder: what is new in it since the bookmarks. Nothing is ever written to it."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from engine.errors import WatchfloorError
from engine.reading import folders
from engine.reading.arrival import Arrival
from engine.reading.bookmark import Stamp
from engine.reading.columns import ColumnNames
from engine.reading.feed import BLOCK_BYTES
from engine.reading.followed import FollowedFile
from engine.reading.job import Unreadable
from engine.text.safety import one_line

__all__ = ["Arrival", "DropFolder"]

_OPEN_FILES = 16
_READING_PER_LISTING = 5
"""During a long read, the folder is listed again once reading has taken this many times as long as a listing."""


class _Turn(NamedTuple):
    new_bytes: int
    file: FollowedFile
    reading: Generator[Arrival, None, None]


class DropFolder:
    """Store each arrival before asking for the next. If that fails, make a new one from the stored bookmarks."""

    def __init__(
        self,
        folder: Path,
        bookmarks: Mapping[str, str],
        columns_for: Callable[[str], ColumnNames | None],
        quiet_seconds: float = 2.0,
    ) -> None:
        self._folder, self._columns_for, self._quiet_seconds = folder, columns_for, quiet_seconds
        self._files = {name: FollowedFile(name, bookmark, quiet_seconds) for name, bookmark in bookmarks.items()}
        self._present: list[FollowedFile] = []
        self._list_again_at = 0.0
        for name, file in self._files.items():
            # The columns may have been named while no engine ran.
            file.forgotten = file.mark.stamp.size >= 0 and file.mark.columns != (columns_for(name) or {})

    @property
    def unsettled(self) -> bool:
        """Some file is waiting to go quiet, so scan again soon."""
        return any(file.waiting for file in self._present)

    def forget(self, file: str) -> None:
        """Have a file read again from its start, at the next scan."""
        if file in self._files:
            self._files[file].forgotten = True

    def arrivals(self) -> Iterator[Arrival]:
        """One scan. Files take turns, the smallest first, and one that lands meanwhile goes to the front."""
        unopened = deque(self._list(busy=set()))
        # Ending with the files of the first listing keeps one that never stops growing from holding the caller.
        awaited = {turn.file for turn in unopened}
        started: deque[_Turn] = deque()
        opening = False
        try:
            while unopened or started:
                if awaited and time.monotonic() >= self._list_again_at:
                    unopened.extendleft(reversed(self._list({turn.file for turn in (*unopened, *started)})))
                room = bool(unopened) and (len(started) < _OPEN_FILES or unopened[0].new_bytes <= BLOCK_BYTES)
                opening = room and not (opening and started)
                turn = (unopened if opening else started).popleft()
                started.append(turn)
                if not (yield from _one_batch(turn)):
                    started.pop()
                    awaited.discard(turn.file)
        finally:
            for turn in started:
                turn.reading.close()

    def _list(self, busy: set[FollowedFile]) -> list[_Turn]:
        began = time.monotonic()
        try:
            entries = list(folders.list_folder(self._folder))
        except OSError as error:
            raise WatchfloorError(
                f"Cannot read the drop folder {one_line(str(self._folder))} ({error.strerror}):"
                " reading carries on when it is back."
            ) from None
        for entry in entries:
            if entry.name not in self._files:
                self._files[entry.name] = FollowedFile(entry.name, None, self._quiet_seconds)
        self._present = [self._files[entry.name] for entry in entries]
        due = [
            (file, entry)
            for file, entry in zip(self._present, entries, strict=True)
            if file not in busy and (file.is_due(entry.status) if entry.status else file.mark.problem != entry.problem)
        ]
        gone = self._files.keys() - {entry.name for entry in entries} if due else ()
        vanished = {file.mark.stamp.inode: file for file in map(self._files.__getitem__, gone) if file.mark.cut_ends}
        turns = [_Turn(_new_bytes(file, entry), file, self._read(file, entry, vanished)) for file, entry in due]
        turns.sort(key=lambda turn: turn.new_bytes)
        now = time.monotonic()
        self._list_again_at = now + _READING_PER_LISTING * (now - began)
        return turns

    def _read(
        self, file: FollowedFile, entry: folders.Entry, vanished: dict[int, FollowedFile]
    ) -> Generator[Arrival, None, None]:
        """What is new in a file, which may be one that has been renamed."""
        try:
            with folders.open_file(entry) as stream:
                former = vanished.get(Stamp.of(entry.status).inode) if entry.status else None
                yield from file.read(stream, self._columns_for(file.name) or {}, former.mark.cut_ends if former else [])
        except FileNotFoundError:
            file.waiting = False
        except OSError as error:
            yield from file.refuse(folders.cannot_read(error))
        except Unreadable as problem:
            yield from file.refuse(problem.reason)


def _new_bytes(file: FollowedFile, entry: folders.Entry) -> int:
    return max(0, entry.status.st_size - file.mark.cursor.offset) if entry.status else 0


def _one_batch(turn: _Turn) -> Generator[Arrival, None, bool]:
    """Give a file its turn, and return whether it needs another."""
    for arrival in turn.reading:
        yield arrival
        if turn.file.forgotten and arrival.file == turn.file.name:
            turn.reading.close()
        elif arrival.done_bytes < arrival.total_bytes:
            return True
    return False
