"""A file's text in blocks that end where a record can end, with the byte offset of each kept exact."""

import codecs

from engine.reading import limits
from engine.reading.job import Job
from engine.reading.sources import Source

BLOCK_BYTES = limits.MB
_BLOCK_RECORDS = 5_000
_SMALLEST_BLOCK = 64 * 1024
# With more to choose from, short files are misread. The user can name any other.
_ENCODINGS = {"cp1252": "Windows-1252", "cp1251": "Windows-1251", "cp1256": "Windows-1256", "cp874": "Windows-874"}
_ENCODINGS |= {"cp932": "Shift-JIS", "gbk": "GBK", "cp949": "EUC-KR"}
_UTF16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class Feed:
    """`block` gives text and `consume` says how much of it was used. The rest comes again with the next block."""

    def __init__(self, source: Source, job: Job) -> None:
        self._source, self._job, self._cursor = source, job, job.cursor
        self._data = b""
        self._offered = 0
        """How many bytes of `_data` were in earlier blocks."""
        self._boundaries_offered = 0
        self._drained = False
        self.boundary = "\n"
        self._fill()
        if not self._cursor.offset:
            self._cursor.utf16 = _UTF16.get(self._data[:2], "")

    @property
    def ended(self) -> bool:
        """No further block would hold anything new."""
        return self._drained and self._end_before(len(self._data)) <= self._offered

    @property
    def overfull(self) -> bool:
        """More than the longest allowed line is waiting, with no boundary in it."""
        return (
            len(self._data) - self._offered > limits.LINE_BYTES and self._end_before(len(self._data)) <= self._offered
        )

    def head(self, size: int) -> bytes:
        return self._data[:size]

    def block(self) -> str:
        self._fill()
        end = len(self._data)
        count = self._data.count(self._encode(self.boundary), self._offered)
        # A block that was left unused doubles, so that a long record is not parsed over and over.
        if count > _BLOCK_RECORDS:
            share = max((end - self._offered) * _BLOCK_RECORDS // count, self._offered, _SMALLEST_BLOCK)
            if self._end_before(self._offered + share) > self._offered:
                end = self._offered + share
        self._offered = self._end_before(end)
        text = self.decode(self._data[: self._offered])
        self._boundaries_offered = text.count(self.boundary)
        return text

    def consume(self, unused: str) -> None:
        """Move past the last block but for its `unused` end, which must begin just after a boundary."""
        end, count = self._offered, unused.count(self.boundary)
        if count and count == self._boundaries_offered:
            return
        for _ in range(count):
            end = self._end_before(end - 1)
        self._advance(end)

    def discard(self) -> str:
        """Move past all that is waiting."""
        end = len(self._data) - len(self._data) % 2
        text = self._data[:end].decode(self._cursor.utf16 or "ascii", "ignore")
        self._advance(end)
        return text

    def tail(self) -> str:
        """What is left at the end of the file. The offset stays in front of it."""
        self._source.put_back(self._data)
        return self.decode(self._data)

    def decode(self, data: bytes) -> str:
        if self._cursor.utf16:
            return data.decode(self._cursor.utf16, "replace").removeprefix("\ufeff")
        if data.isascii():
            return data.decode()
        # Files get joined and appended to by programs that disagree, so lines that are UTF-8 are always read as that.
        lines = data.split(b"\n")
        others = {line for line in lines if not line.isascii() and line.decode(errors="ignore").encode() != line}
        encoding = self._other_encoding(b"\n".join(sorted(others))) if others else ""
        return "\n".join([line.decode(encoding if line in others else "utf-8-sig", "replace") for line in lines])

    def _other_encoding(self, sample: bytes) -> str:
        from charset_normalizer import from_bytes

        if named := self._job.columns.get("encoding"):
            return named
        readings = from_bytes(sample, threshold=1, cp_isolation=list(_ENCODINGS), preemptive_behaviour=False)
        # A lone accent reads as cleanly in several, and then the commonest is likeliest.
        best = min(readings, key=lambda read: (read.chaos, "cp1252" not in read.could_be_from_charset), default=None)
        encoding = best.encoding if best else "cp1252"
        advice = "if garbled, use --columns encoding=NAME"
        self._job.note("encoding", f"Text that is not UTF-8 was read as {_ENCODINGS[encoding]}: {advice}.")
        return encoding

    def _fill(self) -> None:
        waiting = len(self._data) - self._offered
        if self._drained or waiting >= BLOCK_BYTES and self._end_before(len(self._data)) > self._offered:
            return
        wanted = max(BLOCK_BYTES, min(len(self._data), limits.LINE_BYTES - waiting))
        more = self._source.read(wanted)
        self._drained = len(more) < wanted
        self._data += more

    def _advance(self, count: int) -> None:
        self._data = self._data[count:]
        self._offered = max(0, self._offered - count)
        self._cursor.offset += count
        self._source.mark(self._cursor)

    def _encode(self, text: str) -> bytes:
        return text.encode(self._cursor.utf16 or "ascii")

    def _end_before(self, end: int) -> int:
        """Where the last boundary before `end` finishes, or 0."""
        mark = self._encode(self.boundary)
        at = self._data.rfind(mark, 0, max(end, 0))
        while at > 0 and at % len(mark):  # In UTF-16, the halves of two other characters.
            at = self._data.rfind(mark, 0, at + 1)
        return at + len(mark) if at >= 0 else 0
