"""The reading of one file: what was asked, how far it has got, and what each step found."""

from dataclasses import dataclass, field

from engine.identity.rows import Rows
from engine.reading import limits
from engine.reading.columns import HOW_TO_NAME, ColumnNames
from engine.reading.rejected import Rejected
from engine.text.hashing import hash64
from engine.text.safety import one_line

IDS_ONLY = "holds ids but no text: fetch the posts behind the ids, or export again with the text"


class Unreadable(Exception):
    """Trouble with a whole file. The reason completes a sentence that begins with the file's name."""

    def __init__(self, reason: str, columns: list[str] | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.columns = columns or []


def unknown_layout(names: list[str], ids_only: bool = False) -> Unreadable:
    names = [one_line(name)[:80] for name in names[:300] if name.strip() and len(name.split()) < 5]
    listed = ", ".join(names[:40]) + (", ..." if len(names) > 40 else "")
    cause = "holds ids but no text" if ids_only else "has no text column that is known or named"
    return Unreadable(f"{cause}: its columns are {listed}; name them with {HOW_TO_NAME}", names)


@dataclass
class Cursor:
    """All that is needed to carry on reading a file in another process. It holds no post text."""

    source: int = 0
    """As `Row.source`."""
    place: int = 0
    """The last row's."""
    kind: str = ""
    format: str = ""
    offset: int = 0
    """Bytes consumed, after any gzip is undone. Always at the end of a record."""
    line: int = 0
    skipping: bool = False
    """Inside a line that is over the limit."""
    gzip_member: list[int] = field(default_factory=lambda: [0, 0])
    """Where the member that holds `offset` starts, in compressed and in expanded bytes."""
    batches: int = 0
    """A zip or a workbook has no offset to go back to, so its batches are counted instead."""
    posts: int = 0
    deletions: int = 0
    utf16: str = ""
    newline: str = "\n"
    separator: str = ""
    header: list[str] = field(default_factory=list)
    header_line: int = 0
    quoted_header: bool = False
    day_order: str = ""
    whole_ids: int = 0
    round_ids: int = 0
    notes: dict[str, str] = field(default_factory=dict)
    """What was assumed, by topic, so that each is said once."""


@dataclass
class Batch(Rows):
    labels: list[str] = field(default_factory=list)
    """One for each post, when a label was asked for."""
    rejected: list[Rejected] = field(default_factory=list)
    done_bytes: int = 0
    last: bool = False
    tail: "Batch | None" = None
    """With the last batch, what follows the last complete record. The cursor stays in front of it."""
    notes: dict[str, str] = field(default_factory=dict)
    """For a tail, what was assumed in order to read it."""


class Allowance:
    """How far a compressed file may expand, shared by everything nested in it."""

    def __init__(self, packed_bytes: int) -> None:
        self._limit = min(limits.FILE_BYTES, max(limits.FREE_EXPANSION, limits.EXPANSION * packed_bytes))
        self._spent = 0

    def spend(self, expanded_bytes: int) -> None:
        self._spent += expanded_bytes
        if self._spent > self._limit:
            raise Unreadable(
                f"expands past the limit of {limits.EXPANSION} times its size, or {limits.in_words(limits.FILE_BYTES)}:"
                " if it is genuine, unpack it first"
            )


@dataclass
class Job:
    name: str
    columns: ColumnNames = field(default_factory=dict)
    label: str | None = None
    """The label column: None when no label is wanted, and empty to look for the usual names."""
    cursor: Cursor = field(default_factory=Cursor)
    allowance: Allowance | None = None
    depth: int = 0
    """How many zips the file is inside."""

    def source_of_part(self, name: str) -> int:
        """The source of a member or a sheet of this file. It has the file's sign."""
        part = abs(hash64(f"{self.cursor.source} {name}")) >> 1
        return -part if self.cursor.source < 0 else part

    def note(self, topic: str, words: str) -> None:
        self.cursor.notes.setdefault(topic, words)
