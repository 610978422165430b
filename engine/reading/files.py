"""Posts from files and folders, for the commands that read once and answer."""

import os
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path

from engine.errors import WatchfloorError
from engine.post import Post
from engine.progress import Progress, silent
from engine.reading import folders, names
from engine.reading.columns import Columns, parse_columns
from engine.reading.job import Batch, Job, Unreadable
from engine.reading.reader import read_whole
from engine.reading.rejected import Rejected
from engine.reading.seen import Seen

__all__ = ["Columns", "Rejected", "parse_columns", "read_labelled", "read_posts"]

OnRejected = Callable[[Rejected], None]
OnNote = Callable[[str, str], None]
"""Called with a file's name and a sentence about what was assumed in reading it."""


def _ignore(rejected: Rejected) -> None:
    """Discard a rejection."""


def read_posts(
    paths: Sequence[Path],
    columns: Columns | None = None,
    on_rejected: OnRejected = _ignore,
    progress: Progress = silent,
    on_note: OnNote | None = None,
) -> Iterator[Post]:
    """Posts in file order, each once. Progress is in bytes.

    A named file that gives no post raises WatchfloorError. One inside a folder or a zip is reported as line 0, and so
    are notes when there is no `on_note`, since an assumption must not pass in silence.
    """
    batches = _read(paths, columns, None, on_rejected, progress, on_note)
    return chain.from_iterable(batch.posts for batch in batches)


def read_labelled(
    paths: Sequence[Path],
    label_column: str | None,
    columns: Columns | None = None,
    on_rejected: OnRejected = _ignore,
    progress: Progress = silent,
    on_note: OnNote | None = None,
) -> Iterator[tuple[Post, str]]:
    """As `read_posts`, each with the value of its label column. With None, the column is found by its usual names."""
    for batch in _read(paths, columns, label_column or "", on_rejected, progress, on_note):
        yield from zip(batch.posts, batch.labels, strict=True)


def _read(
    paths: Sequence[Path],
    columns: Columns | None,
    label: str | None,
    on_rejected: OnRejected,
    progress: Progress,
    on_note: OnNote | None,
) -> Iterator[Batch]:
    entries = [pair for path in paths for pair in _entries(path)]
    sizes = [entry.status.st_size if entry.status else 0 for entry, _ in entries]
    done, total = 0, sum(sizes)
    tell = on_note or (lambda file, note: on_rejected(Rejected(file, 0, note)))
    with closing(Seen(several_files=len(entries) > 1)) as seen:
        for number, ((entry, named), size) in enumerate(zip(entries, sizes, strict=True)):
            job = Job(entry.name, columns or {}, label)
            try:
                for batch in _batches(entry, size, job):
                    for rejected in batch.rejected:
                        on_rejected(rejected)
                    progress("Reading posts", done + batch.done_bytes, total)
                    yield _only(batch, seen.fresh(batch, number))
            except Unreadable as problem:
                if named:
                    raise WatchfloorError(f"{entry.name} {problem.reason}.") from None
                on_rejected(Rejected(entry.name, 0, problem.reason))
            for note in job.cursor.notes.values():
                tell(entry.name, note)
            done += size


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


def _batches(entry: folders.Entry, size: int, job: Job) -> Iterator[Batch]:
    try:
        with folders.open_file(entry) as stream:
            yield from read_whole(stream, size, job)
    except OSError as error:
        raise Unreadable(folders.cannot_read(error)) from None


def _only(batch: Batch, places: Sequence[int]) -> Batch:
    if len(places) == len(batch.posts):
        return batch
    return Batch([batch.posts[n] for n in places], [batch.labels[n] for n in places] if batch.labels else [])
