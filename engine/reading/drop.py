"""Following a drop folder: what is new in it since the bookmarks."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from engine.errors import WatchfloorError
from engine.post import Post
from engine.reading.columns import Columns
from engine.reading.files import read_posts
from engine.reading.rejected import Rejected


@dataclass(frozen=True)
class Arrival:
    """One batch from one file. Store all of it, bookmark included, in one transaction."""

    file: str
    bookmark: str
    posts: list[Post] = field(default_factory=list)
    provisional: list[Post] = field(default_factory=list)
    retracted: list[str] = field(default_factory=list)
    rejected: list[Rejected] = field(default_factory=list)
    format: str = ""
    problem: str | None = None
    note: str | None = None
    columns: list[str] = field(default_factory=list)
    restarted: bool = False
    done_bytes: int = 0
    total_bytes: int = 0


class DropFolder:
    def __init__(
        self,
        folder: Path,
        bookmarks: Mapping[str, str],
        columns_for: Callable[[str], Columns | None],
        quiet_seconds: float = 2.0,
    ) -> None:
        self._folder, self._bookmarks, self._columns_for = folder, dict(bookmarks), columns_for
        self.unsettled = False

    def forget(self, file: str) -> None:
        self._bookmarks.pop(file, None)

    def arrivals(self) -> Iterator[Arrival]:
        if not self._folder.is_dir():
            raise WatchfloorError("The drop folder is missing: reading resumes when it is back.")
        for path in sorted(p for p in self._folder.rglob("*") if p.is_file()):
            name, size = path.relative_to(self._folder).as_posix(), path.stat().st_size
            if self._bookmarks.get(name) != str(size):
                self._bookmarks[name] = str(size)
                try:
                    posts = list(read_posts([path], self._columns_for(name)))
                    yield Arrival(name, str(size), posts, restarted=True, done_bytes=size, total_bytes=size)
                except WatchfloorError as error:
                    yield Arrival(name, str(size), problem=str(error))
