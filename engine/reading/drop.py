"""Following a drop folder: what is new in it since the bookmarks. Nothing is ever written to it."""

import heapq
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from engine.errors import WatchfloorError
from engine.reading import folders
from engine.reading.columns import ColumnNames
from engine.reading.followed import Arrival, FollowedFile, stamp_of
from engine.reading.job import Unreadable
from engine.text.safety import one_line

_READING_PER_LISTING = 5
"""During a long read, the folder is listed again once reading has taken this many times as long as a listing."""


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
        for name, file in self._files.items():  # the columns may have been named while no engine ran
            file.forgotten = file.mark.stamp[0] >= 0 and file.mark.columns != (columns_for(name) or {})

    @property
    def unsettled(self) -> bool:
        """Whether a file's unfinished last line is waiting for writes to stop, so that another scan is due soon."""
        return any(
            file.quiet_at + self._quiet_seconds > time.monotonic() for file in self._files.values() if file.quiet_at
        )

    def forget(self, file: str) -> None:
        """Have a file read again from its start, at the next scan."""
        if file in self._files:
            self._files[file].forgotten = True

    def arrivals(self) -> Iterator[Arrival]:
        """Scan once. The file with the fewest new bytes goes first, even if it arrives while a large one is read."""
        queue: list[tuple[int, str, Iterator[Arrival]]] = []
        awaited: set[str] | None = None
        list_again_at = 0.0
        # Stop once the files of the first listing are done, so that a file that keeps growing cannot block the caller.
        while awaited is None or queue:
            if awaited is None or (awaited and time.monotonic() >= list_again_at):
                began = time.monotonic()
                queue += self._due(busy={name for _, name, _ in queue})
                heapq.heapify(queue)
                awaited = {name for _, name, _ in queue} if awaited is None else awaited
                list_again_at = began + (1 + _READING_PER_LISTING) * (time.monotonic() - began)
            if queue and (arrival := next(queue[0][2], None)):
                yield arrival
            elif queue:
                awaited.discard(heapq.heappop(queue)[1])

    def _due(self, busy: set[str]) -> list[tuple[int, str, Iterator[Arrival]]]:
        try:
            entries = {entry.name: entry for entry in folders.list_folder(self._folder)}
        except OSError as error:
            problem = f"Cannot read the drop folder {one_line(str(self._folder))} ({error.strerror})"
            raise WatchfloorError(f"{problem}: reading carries on when it is back.") from None
        gone = {file.mark.stamp[2]: file.mark.cut_ends for name, file in self._files.items() if name not in entries}
        due = []
        for name, entry in entries.items():
            file = self._files[name] = self._files.get(name) or FollowedFile(name, None, self._quiet_seconds)
            if name not in busy and (file.is_due(entry.status) if entry.status else file.mark.problem != entry.problem):
                is_growing = file.mark.finished and not file.forgotten and entry.size >= file.mark.stamp[0]
                former_ends = gone.get(stamp_of(entry.status)[2], []) if entry.status else []
                due.append((entry.size - file.mark.stamp[0] * is_growing, name, self._read(file, entry, former_ends)))
        return due

    def _read(self, file: FollowedFile, entry: folders.Entry, former_ends: list[list[int]]) -> Iterator[Arrival]:
        try:
            with folders.open_file(entry) as stream:
                yield from file.read(stream, self._columns_for(file.name) or {}, former_ends)
        except FileNotFoundError:
            return
        except OSError as error:
            yield from file.refuse(folders.cannot_read(error))
        except Unreadable as problem:
            yield from file.refuse(str(problem))
