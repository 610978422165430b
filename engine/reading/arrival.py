"""What the drop folder hands over to be stored."""

from dataclasses import dataclass, field

from engine.identity.rows import Rows
from engine.reading.rejected import Rejected


@dataclass(frozen=True)
class Arrival:
    """One batch from one file. Store all of it, bookmark included, in one transaction."""

    file: str
    bookmark: str
    rows: list[Rows] = field(default_factory=list)
    """Those from an unfinished last line come again once the line is ended."""
    source: int = 0
    continues: list[int] = field(default_factory=list)
    """Sources with an unfinished last line that this file has grown past."""
    unfinished: list[int] | None = None
    """Once the file is read to its end, the places of the rows in its unfinished last line."""
    rejected: list[Rejected] = field(default_factory=list)
    format: str = ""
    problem: str | None = None
    """Trouble with the whole file, completing a sentence that begins with its name."""
    note: str | None = None
    """All that has been assumed about the file so far. Like `format` and `problem`, it replaces the last."""
    columns: list[str] = field(default_factory=list)
    """The names to choose from, when the layout is unknown."""
    restarted: bool = False
    """The file is being read from its start again, so its counts and rejections begin afresh."""
    done_bytes: int = 0
    total_bytes: int = 0
