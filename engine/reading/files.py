"""Posts from files and folders, for the commands that read once and answer."""

import os
import sqlite3
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from engine.errors import WatchfloorError
from engine.identity.held import IDENTITY_TABLES, POSTS_TABLE, HeldPosts
from engine.post import Post
from engine.progress import Progress, silent
from engine.reading import folders, names
from engine.reading.columns import ColumnNames, parse_columns
from engine.reading.job import Batch, Cursor, Job, Unreadable
from engine.reading.reader import read_whole
from engine.reading.rejected import Rejected

__all__ = ["ColumnNames", "Rejected", "parse_columns", "read_labelled", "read_posts"]

OnRejected = Callable[[Rejected], None]
OnNote = Callable[[str, str], None]
"""Called with a file's name and a sentence about what was assumed in reading it."""

_MEMORY_KILOBYTES = 200_000


def _ignore(rejected: Rejected) -> None:
    """Discard a rejection."""


def read_posts(
    paths: Sequence[Path],
    columns: ColumnNames | None = None,
    on_rejected: OnRejected = _ignore,
    progress: Progress = silent,
    on_note: OnNote | None = None,
) -> Iterator[Post]:
    """Posts in file order, each once and in its standing version. Progress is in bytes.

    A named file that gives no post raises WatchfloorError. One inside a folder or a zip is reported as line 0, and so
    are notes when there is no `on_note`, since an assumption must not pass in silence.
    """
    return (post for post, _ in _distinct(_read(paths, columns, None, on_rejected, progress, on_note)))


def read_labelled(
    paths: Sequence[Path],
    label_column: str | None,
    columns: ColumnNames | None = None,
    on_rejected: OnRejected = _ignore,
    progress: Progress = silent,
    on_note: OnNote | None = None,
) -> Iterator[tuple[Post, str]]:
    """As `read_posts`, each with the value of its label column. With None, the column is found by its usual names."""
    return _distinct(_read(paths, columns, label_column or "", on_rejected, progress, on_note))


def _distinct(batches: Iterator[Batch]) -> Iterator[tuple[Post, str]]:
    """The posts go through the same tables as a workspace's, so both hold the same ones."""
    labels: dict[str | None, str] = {}
    # An unnamed database stays in memory up to its cache's size, then moves to a file that is deleted on closing.
    with closing(sqlite3.connect("", check_same_thread=False)) as db:
        db.executescript(f"PRAGMA cache_size = -{_MEMORY_KILOBYTES}; PRAGMA journal_mode = OFF")
        db.executescript(POSTS_TABLE + IDENTITY_TABLES)
        held = HeldPosts(db)
        for batch in batches:
            for post_id, label in zip(held.add(batch), batch.labels, strict=False):
                labels.setdefault(post_id, label)
        printed: set[str] = set()
        for post, own_id in held.in_file_order():
            label = labels.get(post.id, "")
            # People look their rows up by the file's own id, so it is given back unless another post has it.
            if own_id and own_id != post.id and own_id not in printed and not held.rows("id = ?", own_id):
                printed.add(own_id)
                post = post._replace(id=own_id)
            yield post, label


def _read(
    paths: Sequence[Path],
    columns: ColumnNames | None,
    label: str | None,
    on_rejected: OnRejected,
    progress: Progress,
    on_note: OnNote | None,
) -> Iterator[Batch]:
    listed = [(given, *pair) for given, path in enumerate(paths) for pair in _entries(path)]
    # Paths count as having landed in the order given, and a folder's files in the order that they did land.
    by_landing = sorted(listed, key=lambda item: (item[0], item[1].landed))
    landed = {(given, entry.name): rank for rank, (given, entry, _) in enumerate(by_landing)}
    done, total = 0, sum(entry.size for _, entry, _ in listed)
    tell = on_note or (lambda file, note: on_rejected(Rejected(file, 0, note)))
    for given, entry, named in listed:
        job = Job(entry.name, columns or {}, label, Cursor(source=landed[given, entry.name]))
        try:
            for batch in _batches(entry, job):
                for rejected in batch.rejected:
                    on_rejected(rejected)
                progress("Reading posts", done + batch.done_bytes, total)
                batch.landed = landed[given, entry.name]
                yield batch
        except Unreadable as problem:
            if named:
                raise WatchfloorError(f"{entry.name} {problem.reason}.") from None
            on_rejected(Rejected(entry.name, 0, problem.reason))
        for note in job.cursor.notes.values():
            tell(entry.name, note)
        done += entry.size


def _entries(path: Path) -> list[tuple[folders.Entry, bool]]:
    """The files that a path stands for, each with whether the user named it."""
    name = names.shown(str(path))
    try:
        if path.is_dir():
            inside = folders.list_folder(path)
            return [(entry._replace(name=f"{name.rstrip('/')}/{entry.name}"), False) for entry in inside]
        status = path.stat()
    except OSError as error:
        raise WatchfloorError(f"{name} {folders.cannot_read(error)}.") from None
    problem = None if stat.S_ISREG(status.st_mode) else folders.NOT_A_FILE
    return [(folders.Entry(name, os.path.realpath(path), status, problem), True)]


def _batches(entry: folders.Entry, job: Job) -> Iterator[Batch]:
    try:
        with folders.open_file(entry) as stream:
            yield from read_whole(stream, entry.size, job)
    except OSError as error:
        raise Unreadable(folders.cannot_read(error)) from None
