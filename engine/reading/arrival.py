"""What the drop folder hands over to be stored."""

from dataclasses import dataclass, field

from engine.post import Post
from engine.reading.rejected import Rejected


@dataclass(frozen=True)
class Arrival:
    """One batch from one file. Store all of it, bookmark included, in one transaction."""

    file: str
    bookmark: str
    posts: list[Post] = field(default_factory=list)
    provisional: list[Post] = field(default_factory=list)
    """From an unterminated last line that has gone quiet. They come again in `posts` once the line is ended."""
    retracted: list[str] = field(default_factory=list)
    """Ids of this file's provisional posts that turned out to be cut. Delete them before storing `posts`."""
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
