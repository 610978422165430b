"""Following a drop folder: what is new in it since the bookmarks. Nothing is ever written to it."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping
from pathlib import Path

from engine.errors import WatchfloorError
from engine.reading import folders
from engine.reading.arrival import Arrival
from engine.reading.columns import Columns
from engine.reading.followed import FollowedFile, read_entry
from engine.text.safety import one_line

__all__ = ["Arrival", "DropFolder"]

_OPEN_FILES = 16
_READING_PER_LISTING = 5
"""During a long read, the folder is listed again once reading has taken this many times as long as a listing."""

_Turn = tuple[FollowedFile, Generator[Arrival, None, None]]


class DropFolder:
    """Store each arrival before asking for the next. If that fails, make a new one from the stored bookmarks."""

    def __init__(
        self,
        folder: Path,
        bookmarks: Mapping[str, str],
        columns_for: Callable[[str], Columns | None],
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
        awaited = {file for file, _ in unopened}
        started: deque[_Turn] = deque()
        try:
            while unopened or started:
                if awaited and time.monotonic() >= self._list_again_at:
                    unopened.extendleft(reversed(self._list({file for file, _ in (*unopened, *started)})))
                    if unopened and started:
                        yield from self._take_turn(started.popleft(), started, awaited)
                queue = unopened if unopened and len(started) < _OPEN_FILES else started
                if queue:
                    yield from self._take_turn(queue.popleft(), started, awaited)
        finally:
            for _, reading in started:
                reading.close()

    @staticmethod
    def _take_turn(turn: _Turn, started: deque[_Turn], awaited: set[FollowedFile]) -> Iterator[Arrival]:
        file, reading = turn
        started.append(turn)
        for arrival in reading:
            yield arrival
            if arrival.done_bytes < arrival.total_bytes and not file.forgotten:
                return
            if file.forgotten and arrival.file == file.name:
                reading.close()
        started.pop()
        awaited.discard(file)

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
            (entry.status.st_size - file.mark.cursor.offset if entry.status else 0, file, entry)
            for file, entry in zip(self._present, entries, strict=True)
            if file not in busy and (file.is_due(entry.status) if entry.status else file.mark.problem != entry.problem)
        ]
        gone = self._files.keys() - {entry.name for entry in entries} if due else ()
        vanished = [self._files[name] for name in gone if self._files[name].mark.doubts]
        turns = [(file, self._read(file, entry, vanished)) for _, file, entry in sorted(due, key=lambda d: d[0])]
        now = time.monotonic()
        self._list_again_at = now + _READING_PER_LISTING * (now - began)
        return turns

    def _read(
        self, file: FollowedFile, entry: folders.Entry, vanished: list[FollowedFile]
    ) -> Generator[Arrival, None, None]:
        if entry.problem:
            yield from file.refuse(entry.problem)
        else:
            yield from read_entry(file, entry, self._columns_for(file.name) or {}, vanished)
