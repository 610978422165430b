"""Zip files: workbooks, X account archives, and bundles of other files."""

import lzma
import shutil
import tempfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import PurePosixPath
from typing import IO

import orjson

from engine.post import Post
from engine.reading import limits, names, times, values
from engine.reading.job import Batch, Cursor, Job, Unreadable
from engine.reading.pickers import follow
from engine.reading.rejected import Rejected
from engine.reading.workbooks import read_workbook

ReadWhole = Callable[[IO[bytes], int, Job], Iterator[Batch]]

# zipfile has no single exception for a bad archive. RuntimeError covers passwords and unknown methods.
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError, OverflowError, OSError)
_DOCUMENTS = (
    ("Index/", ".iwa", "is an Apple Numbers document: export it as CSV"),
    ("word/", ".xml", "is a Word document: save the posts as plain text or CSV"),
    ("ppt/", ".xml", "is a presentation: save the posts as plain text or CSV"),
    ("xl/", "workbook.bin", "is a binary workbook: save it as xlsx or CSV"),
    ("META-INF/", "manifest.xml", "is an OpenDocument file: save it as xlsx or CSV"),
)


def read_zip(stream: IO[bytes], job: Job, read_whole: ReadWhole) -> Iterator[Batch]:
    if job.depth >= limits.ZIP_DEPTH:
        raise Unreadable(f"is nested past the limit of {limits.ZIP_DEPTH} zips: unpack it first")
    with _unzipping("is an unfinished or damaged zip or workbook: if it is not still being copied, copy it again"):
        archive = zipfile.ZipFile(stream)
        listed = archive.namelist()
        if len(listed) > limits.ZIP_MEMBERS:
            raise Unreadable(f"holds more than the limit of {limits.ZIP_MEMBERS:,} files: unpack it first")
        if "xl/workbook.xml" in listed:
            _spend(job, archive.infolist())
            yield from read_workbook(stream, archive, job)
            return
    for start, end, reason in _DOCUMENTS:
        if any(name.startswith(start) and name.endswith(end) for name in listed):
            raise Unreadable(reason)
    members = _worth_opening(archive)
    _spend(job, members)
    for member in members:
        yield from _read_member(archive, member, job, read_whole)


@contextmanager
def _unzipping(reason: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        if isinstance(error, OSError) and error.errno not in (None, 22):
            raise  # The disk or the share failed, which may pass.
        raise Unreadable(reason) from None


def _spend(job: Job, members: list[zipfile.ZipInfo]) -> None:
    # zipfile never gives more than a member declares, so a bomb is refused before any of it is unpacked.
    if job.allowance:
        job.allowance.spend(sum(member.file_size for member in members))


def _worth_opening(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    files = [(member, PurePosixPath(member.filename)) for member in archive.infolist() if member.filename[-1:] != "/"]
    beside: dict[PurePosixPath, set[str]] = defaultdict(set)
    for _, path in files:
        for part in (path, *path.parents):
            beside[part.parent].add(part.name)
    return [
        member
        for member, path in files
        if not any(names.is_passed_over(part.name, beside[part.parent]) for part in (path, *path.parents))
    ]


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, job: Job, read_whole: ReadWhole) -> Iterator[Batch]:
    path = PurePosixPath(member.filename)
    name = names.shown(member.filename)
    cursor = Cursor(job.source_of_part(f"{name} {member.CRC}"))
    inner = replace(job, name=f"{job.name}/{name}", cursor=cursor, depth=job.depth + 1)
    try:
        if member.flag_bits & 1:
            raise Unreadable("is protected by a password: unpack it first")
        with _unzipping("is damaged inside its zip: copy it again"), _seekable(archive, member) as stream:
            account = _Account(archive, path.parent, job) if names.is_archive_posts(path.name) else None
            for batch in read_whole(stream, member.file_size, inner):
                if account:
                    job.cursor.format = "X archive (zip)"
                    batch.posts = [account.complete(post) for post in batch.posts]
                job.cursor.posts += len(batch.posts)
                job.cursor.notes = inner.cursor.notes | job.cursor.notes
                if batch.posts or batch.rejected or batch.deleted:
                    yield batch
    except Unreadable as problem:
        yield Batch(rejected=[Rejected(inner.name, 0, problem.reason)])


@contextmanager
def _seekable(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
    """A member's bytes. A zip inside a zip is copied out, since reading one jumps about."""
    with archive.open(member) as stream:
        if stream.read(2) != b"PK":
            yield stream
            return
        with tempfile.TemporaryFile() as copy:
            stream.seek(0)
            shutil.copyfileobj(stream, copy)
            yield copy


class _Account:
    """What an X archive keeps apart from its posts: the owner's handle, and the whole text of long posts."""

    def __init__(self, archive: zipfile.ZipFile, folder: PurePosixPath, job: Job) -> None:
        def records(name: str) -> list[object]:
            try:
                member = archive.getinfo(str(folder / name))
                _spend(job, [member])
                with archive.open(member) as script:
                    found = orjson.loads(script.read(4 * limits.LINE_BYTES).partition(b"=")[2])
            except (KeyError, orjson.JSONDecodeError):
                return []
            return found if isinstance(found, list) else []

        self._handle = values.read_author(follow(records("account.js"), ["0", "account", "username"]))
        # A long post's id differs between the two files, so it is matched by time.
        self._long_texts: dict[int | None, list[str]] = defaultdict(list)
        for note in records("note-tweet.js"):
            text = follow(note, ["noteTweet", "core", "text"])
            for moment in times.read_time(follow(note, ["noteTweet", "createdAt"])):
                if isinstance(text, str):
                    self._long_texts[int(moment.timestamp())].append(values.clean_text(text[: limits.POST_CHARACTERS]))

    def complete(self, post: Post) -> Post:
        # The posts of a thread share their second, so the opening words must agree too.
        longer = [text for text in self._long_texts.get(post.created_at, ()) if text[:40] in post.text]
        return post._replace(author=post.author or self._handle, text=max([post.text, *longer], key=len))
