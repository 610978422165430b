"""One file of the drop folder, followed as it grows, shrinks or is replaced."""

import os
import secrets
import time
from collections.abc import Generator, Iterator
from dataclasses import replace
from typing import IO, Any

from engine.errors import WatchfloorError
from engine.identity.rows import Origin
from engine.reading.arrival import Arrival
from engine.reading.bookmark import SAMPLED_BYTES, Bookmark, CutEnd, Stamp, sample
from engine.reading.columns import ColumnNames
from engine.reading.folders import landed_at
from engine.reading.identify import HEAD_BYTES
from engine.reading.job import Batch, Cursor, Job, Unreadable
from engine.reading.reader import ZIP, Reader

_CUT_ENDS_KEPT = 8


class FollowedFile:
    def __init__(self, name: str, bookmark: str | None, quiet_seconds: float) -> None:
        self.name = name
        self.mark = Bookmark.load(bookmark) if bookmark else Bookmark()
        self.waiting = False
        """Its last line has no end, and it has not been quiet for long enough."""
        self.forgotten = False
        self._saved = bookmark
        self._quiet_seconds = quiet_seconds
        self._quiet_at = 0.0
        self._timed = Stamp()
        self._reader = Reader()

    def is_due(self, status: os.stat_result) -> bool:
        if self.forgotten or Stamp.of(status) != self.mark.stamp:
            return True
        return not self.mark.finished and (not self.waiting or time.monotonic() >= self._quiet_at)

    def refuse(self, problem: str) -> Iterator[Arrival]:
        """Say, once, why the file cannot be opened. It is tried again at every scan."""
        self.mark.finished = self.waiting = False
        if self.mark.problem != problem:
            self.mark.problem = problem
            yield self._arrival()

    def read(self, stream: IO[bytes], columns: ColumnNames, former: list[CutEnd]) -> Generator[Arrival, None, None]:
        """Everything new in the file, as it stood when opened. `former` is from its name before a rename."""
        status = os.fstat(stream.fileno())
        stamp = Stamp.of(status)
        if stamp != self._timed:
            self._timed, self._quiet_at = stamp, time.monotonic() + self._quiet_seconds
        # Sampled first: if the file is rewritten from here on, the next check cannot take it for the old one.
        new_sample = sample(stream, stamp.size)
        same_bytes = self._continues(stream, stamp)
        same = same_bytes and not self.forgotten and self.mark.columns == columns
        if same and self.mark.finished and stamp.size == self.mark.stamp.size:
            self.mark.stamp = stamp
            return
        restarted = False
        if not (same and self._can_resume(stamp)):
            counted = not same or self.mark.has_rejections or bool(self.mark.cursor.posts)
            restarted = self._saved is not None and counted
            source = self.mark.cursor.source if same_bytes else secrets.randbits(62)
            self.mark.cursor, self.mark.has_rejections, self._reader = Cursor(source), False, Reader()
        continues = self._outgrown(stream, stamp.size, former)
        self.mark = replace(self.mark, stamp=stamp, sample=new_sample, columns=dict(columns), problem=None)
        self.mark.finished = self.waiting = self.forgotten = False
        try:
            for batch in self._reader.read(stream, stamp.size, Job(self.name, columns, cursor=self.mark.cursor)):
                now = Stamp.of(os.fstat(stream.fileno()))
                if now[:2] != stamp[:2] and sample(stream, stamp.size) != new_sample:
                    self.rewind()  # Rewritten under us, so this batch may be spliced from two files.
                    self.waiting = True
                    return
                for part in filter(None, (batch, batch.tail)):
                    part.file, part.landed, part.modified = self.name, landed_at(status), status.st_mtime
                yield self._deliver(batch, continues=continues, restarted=restarted)
                continues, restarted = [], False
        except OSError:
            self.rewind()
            raise
        except Exception as error:  # Whatever one file does, the others must still be read.
            known = isinstance(error, Unreadable | WatchfloorError)
            self.mark.problem = str(error) if known else f"could not be read ({type(error).__name__}): export it again"
            self.mark.finished, self._reader = True, Reader()
            yield self._arrival(columns=getattr(error, "columns", []), continues=continues, restarted=restarted)

    def rewind(self) -> None:
        """Go back to the last bookmark that was handed over."""
        self.mark = Bookmark.load(self._saved) if self._saved else Bookmark()
        self._reader = Reader()

    def _continues(self, stream: IO[bytes], stamp: Stamp) -> bool:
        """Whether the file still begins with the bytes that it had. Size and time alone cannot tell."""
        old = self.mark.stamp
        if not 0 <= old.size <= stamp.size or sample(stream, old.size) != self.mark.sample:
            return False
        # A large file that was written to without growing may have been edited between the sampled windows.
        return stamp.size > old.size or old.size <= SAMPLED_BYTES or stamp[:3] == old[:3]

    def _can_resume(self, stamp: Stamp) -> bool:
        cursor = self.mark.cursor
        if cursor.kind == ZIP:
            return stamp.size == self.mark.stamp.size
        # Until a post has come of it, a file may have been misjudged from half a header.
        return bool(cursor.posts) or cursor.offset > HEAD_BYTES

    def _outgrown(self, stream: IO[bytes], size: int, former: list[CutEnd]) -> list[int]:
        """The sources whose bytes the file now begins with. A post from a file that another replaced stands."""
        ends = [*former, *self.mark.cut_ends]
        # While it is shorter, it may be the same copy begun again.
        self.mark.cut_ends = [end for end in ends if size < end.size][-_CUT_ENDS_KEPT:]
        return [end.source for end in ends if size >= end.size and sample(stream, end.size) == end.sample]

    def _deliver(self, batch: Batch, **fields: Any) -> Arrival:
        mark, tail = self.mark, batch.tail or Batch()
        rows = [batch]
        mark.has_rejections |= bool(batch.rejected)
        if batch.last:
            self.waiting = bool(tail.posts) and time.monotonic() < self._quiet_at
            mark.finished = not self.waiting
            if tail.posts:
                mark.cut_ends.append(CutEnd(mark.stamp.size, mark.sample, mark.cursor.source))
            if mark.finished:
                for position, post in enumerate(tail.posts):
                    tail.origins[position] = tail.origins.get(position, Origin(post.id, True))._replace(unfinished=True)
                rows += [tail] * bool(batch.tail)
                fields["unfinished"] = tail.places
            if not (mark.cursor.posts or mark.cursor.deletions or tail.posts or tail.deleted or tail.rejected):
                mark.problem = "holds no posts"
        # A rejection lasts, so an end that more bytes may yet mend is only noted.
        unread = [f"{f'Line {r.line}' if r.line else 'At the end'}: {r.reason}." for r in tail.rejected[:3]]
        return self._arrival(
            [*(tail.notes if tail.posts else mark.cursor.notes).values(), *unread],
            rows=rows,
            rejected=batch.rejected,
            done_bytes=mark.stamp.size if batch.last else min(batch.done_bytes, mark.stamp.size - 1),
            **fields,
        )

    def _arrival(self, notes: list[str] | None = None, **fields: Any) -> Arrival:
        mark = self.mark
        self._saved = mark.dump()
        size = max(mark.stamp.size, 0)
        fields.setdefault("done_bytes", size)
        note = " ".join(mark.cursor.notes.values() if notes is None else notes) or None
        return Arrival(
            self.name,
            self._saved,
            source=mark.cursor.source,
            format=mark.cursor.format,
            problem=mark.problem,
            note=note,
            total_bytes=size,
            **fields,
        )
