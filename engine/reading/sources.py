"""A file's bytes from an offset onwards, with any gzip undone."""

import zlib
from collections import deque
from typing import IO

from engine.reading import limits
from engine.reading.job import Allowance, Cursor

_GZIP_WINDOW = 16 + zlib.MAX_WBITS


class Source:
    """Reads no further than the size that the file had when it was opened, however it grows meanwhile."""

    def __init__(self, stream: IO[bytes], size: int, offset: int) -> None:
        self._stream, self._size = stream, size
        self.done_bytes = offset
        self.trouble: str | None = None
        """Why the bytes ended early, if they did."""
        stream.seek(offset)

    def read(self, count: int) -> bytes:
        """`count` bytes, or fewer at the end."""
        data = self._stream.read(max(0, min(count, self._size - self.done_bytes)))
        self.done_bytes += len(data)
        return data

    def mark(self, cursor: Cursor) -> None:
        """Add to the cursor whatever else is needed to come back to its offset."""

    def put_back(self, data: bytes) -> None:
        """Take back the last bytes read, which held no complete record."""


class Gunzip(Source):
    """Every member of a gzip, the last of which may be unfinished.

    Unpacking can begin only at the start of a member, which is what the cursor records. A caller that keeps this object
    can carry on in the middle of one with `reopen`.
    """

    def __init__(self, stream: IO[bytes], size: int, cursor: Cursor, allowance: Allowance) -> None:
        packed, self._expanded = cursor.gzip_member
        super().__init__(stream, size, packed)
        self._allowance = allowance
        self._members = deque([(packed, self._expanded)])
        self._inflater = zlib.decompressobj(_GZIP_WINDOW)
        self._input = self._held = b""
        self._begun = self._damaged = False
        allowance.spend(self._expanded)
        while self._expanded < cursor.offset and self.read(min(limits.MB, cursor.offset - self._expanded)):
            self.mark(cursor)

    @property
    def offset(self) -> int:
        return self._expanded - len(self._held)

    def reopen(self, stream: IO[bytes], size: int, allowance: Allowance) -> None:
        self._stream, self._size, self._allowance = stream, size, allowance
        allowance.spend(self._expanded)
        stream.seek(self.done_bytes)

    def read(self, count: int) -> bytes:
        parts, self._held = [self._held[:count]], self._held[count:]
        count -= len(parts[0])
        while count > 0 and not self._damaged:
            self._input = self._input or super().read(1 << 14)
            starved = not self._input
            data = self._inflate(count)
            if starved and not data:
                self.trouble = "the gzip ends early, so it is cut short or still being written" if self._begun else None
                break
            parts.append(data)
            count -= len(data)
        return b"".join(parts)

    def _inflate(self, count: int) -> bytes:
        if not self._begun:
            self._input = self._input.lstrip(b"\0")  # Padding may follow a member.
            self._begun = bool(self._input)
        try:
            data = self._inflater.decompress(self._input, count)
        except zlib.error:
            self._damaged = True
            self.trouble = "the gzip is damaged, and nothing after the damage can be read"
            return b""
        self._allowance.spend(len(data))
        self._expanded += len(data)
        self._input = self._inflater.unused_data if self._inflater.eof else self._inflater.unconsumed_tail
        if self._inflater.eof:
            self._inflater, self._begun = zlib.decompressobj(_GZIP_WINDOW), False
            self._members.append((self.done_bytes - len(self._input), self._expanded))
        return data

    def mark(self, cursor: Cursor) -> None:
        while len(self._members) > 1 and self._members[1][1] <= cursor.offset:
            self._members.popleft()
        cursor.gzip_member = list(self._members[0])

    def put_back(self, data: bytes) -> None:
        self._held = data + self._held
