"""How far a file was read, and how to tell whether it is still the same file."""

import os
import zlib
from dataclasses import dataclass, field
from typing import IO, NamedTuple

import orjson

from engine.reading.job import Cursor

_WINDOWS, _WINDOW_BYTES = 32, 2048
SAMPLED_BYTES = _WINDOWS * _WINDOW_BYTES


class Stamp(NamedTuple):
    """What a file's status says about it. While this stays the same, the file is not opened."""

    size: int = -1
    modified: int = 0
    inode: int = 0
    changed: int = 0

    @classmethod
    def of(cls, status: os.stat_result) -> "Stamp":
        # Some file systems have inode numbers too wide for JSON.
        return cls(status.st_size, status.st_mtime_ns % 2**63, status.st_ino % 2**63, status.st_ctime_ns % 2**63)


class CutEnd(NamedTuple):
    """A file whose unfinished last line gave a post, when it had this size and sample."""

    size: int
    sample: int
    source: int


@dataclass
class Bookmark:
    stamp: Stamp = Stamp()
    sample: int = 0
    cursor: Cursor = field(default_factory=Cursor)
    columns: dict[str, str] = field(default_factory=dict)
    finished: bool = False
    """Nothing more will come of the file until it changes."""
    problem: str | None = None
    has_rejections: bool = False
    cut_ends: list[CutEnd] = field(default_factory=list)

    def dump(self) -> str:
        return orjson.dumps(self, default=list).decode()

    @classmethod
    def load(cls, text: str) -> "Bookmark":
        """One that cannot be understood stands for the start of the file, which loses nothing."""
        try:
            fields = orjson.loads(text)
            fields["stamp"], fields["cursor"] = Stamp(*fields["stamp"]), Cursor(**fields["cursor"])
            fields["cut_ends"] = [CutEnd(*end) for end in fields["cut_ends"]]
            return cls(**fields)
        except (ValueError, TypeError, KeyError):
            return cls()


def sample(stream: IO[bytes], size: int) -> int:
    """A checksum of the first `size` bytes: all of a small file, and windows spread from end to end of a large one."""
    windows = [(0, size)]
    if size > SAMPLED_BYTES:
        windows = [((size - _WINDOW_BYTES) * n // (_WINDOWS - 1), _WINDOW_BYTES) for n in range(_WINDOWS)]
    # Beneath the stream's buffer, which may hold bytes that the file no longer has.
    descriptor = stream.fileno()
    position = os.lseek(descriptor, 0, os.SEEK_CUR)
    total = 0
    for start, length in windows:
        os.lseek(descriptor, start, os.SEEK_SET)
        total = zlib.crc32(os.read(descriptor, length), total)
    os.lseek(descriptor, position, os.SEEK_SET)
    return total
