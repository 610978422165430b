"""Reading one file of any kind, a batch at a time."""

from collections.abc import Iterator
from typing import IO

from engine.reading import limits
from engine.reading.job import Allowance, Batch, Cursor, Job, Unreadable
from engine.reading.sources import Gunzip, Source
from engine.reading.text_files import read_text

ZIP = "zip"


class Reader:
    def __init__(self) -> None:
        self.gunzip: Gunzip | None = None
        """Kept between readings, so that a gzip that grows is not unpacked again from the start of its member."""

    def read(self, stream: IO[bytes], size: int, job: Job) -> Iterator[Batch]:
        """Batches from the job's cursor to `size`. At each one the cursor stands just after it."""
        if size > limits.FILE_BYTES:
            raise Unreadable(f"is larger than the limit of {limits.in_words(limits.FILE_BYTES)}: split it")
        allowance = job.allowance = job.allowance or Allowance(size)
        stream.seek(0)
        magic = stream.read(min(size, 4))
        if magic in (b"PK\3\4", b"PK\5\6"):
            return _read_zip(stream, size, job)
        if not magic.startswith(b"\x1f\x8b"):
            return read_text(Source(stream, size, job.cursor.offset), job)
        if self.gunzip and job.cursor.offset and self.gunzip.offset == job.cursor.offset:
            self.gunzip.reopen(stream, size, allowance)
        else:
            if not job.cursor.offset:
                _refuse_bomb(stream, min(size, limits.MB))
            self.gunzip = Gunzip(stream, size, job.cursor, allowance)
        return read_text(self.gunzip, job)


def _refuse_bomb(stream: IO[bytes], size: int) -> None:
    """Unpacking is far quicker than reading, so try the start of a gzip before making posts of it."""
    trial = Gunzip(stream, size, Cursor(), Allowance(size))
    while trial.read(limits.MB):
        pass


def read_whole(stream: IO[bytes], size: int, job: Job) -> Iterator[Batch]:
    """The batches of a file that is taken to be complete, so that its unterminated end is as good as the rest."""
    found = False
    first_reason = None
    for batch in Reader().read(stream, size, job):
        for part in filter(None, (batch, batch.tail)):
            found |= bool(part.posts or part.deleted)
            first_reason = first_reason or next((rejected.reason for rejected in part.rejected), None)
            job.cursor.notes |= part.notes
            if part.redate:
                job.cursor.notes.pop("day order", None)
            part.done_bytes = batch.done_bytes
            yield part
    if not found:
        raise Unreadable(
            f"holds no posts (the first row rejected: {first_reason})" if first_reason else "holds no posts"
        )


def _read_zip(stream: IO[bytes], size: int, job: Job) -> Iterator[Batch]:
    from engine.reading.bundles import read_zip

    cursor = job.cursor
    delivered = cursor.batches
    # Everything is worked out again from the start, since what each batch holds depends on those before it.
    vars(cursor).update(vars(Cursor(cursor.source, kind=ZIP, format=ZIP)))
    for batch in read_zip(stream, job, read_whole):
        cursor.batches += 1
        if cursor.batches > delivered:
            batch.done_bytes, batch.last, batch.tail = min(stream.tell(), size - 1), False, None
            yield batch
    yield Batch(done_bytes=size, last=True)
