"""Reading any file that is text, in batches, from wherever the cursor stands."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import replace

from engine.reading import identify, layouts, limits
from engine.reading.builder import Builder
from engine.reading.feed import Feed
from engine.reading.job import Batch, Job, Unreadable
from engine.reading.json_records import JsonReader
from engine.reading.pickers import Shape
from engine.reading.sources import Source
from engine.reading.tables import TableReader

Parser = Callable[[str, bool], str]
"""Takes text and whether the file ends there. Returns the lines or the text at the end that it could not use yet."""


def read_text(source: Source, job: Job) -> Iterator[Batch]:
    cursor = job.cursor
    feed = Feed(source, job)
    if not cursor.kind:
        try:
            identify.identify(feed, job)
        except Unreadable:
            if source.trouble and not feed.head(1):
                raise Unreadable(f"cannot be read: {source.trouble}") from None
            raise
    feed.boundary = "}" if cursor.kind == identify.JSON else cursor.newline
    builder = Builder(job)
    parse = _parser(builder)
    while True:
        text = feed.block()
        if cursor.skipping and text:
            skipped, _, text = text.partition(feed.boundary)
            cursor.line += (skipped + feed.boundary).count(cursor.newline)
            cursor.skipping = False
        unused = parse(text, False) if text and not text.isspace() else ""
        cursor.line += text.count(cursor.newline) - unused.count(cursor.newline)
        feed.consume(unused)
        if feed.overfull:
            if not cursor.skipping:
                builder.reject(cursor.line + 1, f"longer than the limit of {limits.in_words(limits.LINE_BYTES)}")
            cursor.line += feed.discard().count(cursor.newline)
            cursor.skipping = True
        batch = builder.finish()
        batch.done_bytes, batch.last = source.done_bytes, feed.ended
        if batch.last:
            batch.tail = _read_tail(feed, source, job)
        yield batch
        if batch.last:
            return


def _read_tail(feed: Feed, source: Source, job: Job) -> Batch:
    """What the end of the file gives if nothing more comes. It may be cut anywhere, so the cursor is left as is."""
    notes = dict(job.cursor.notes)
    text = feed.tail()
    builder = Builder(replace(job, cursor=copy.deepcopy(job.cursor)))
    job.cursor.notes = notes
    # Zeros are space that a copy has reserved and not yet filled.
    if text.endswith("\0\0") and text.strip("\0 \r\n") or source.trouble and text.strip():
        builder.reject(job.cursor.line + 1, "the last line is unfinished")
    elif text.strip() and not job.cursor.skipping:
        _parser(builder)(text, True)
    if source.trouble:
        builder.reject(0, source.trouble)
    tail = builder.finish()
    if tail.posts:
        tail.notes = builder.job.cursor.notes
    return tail


def _parser(builder: Builder) -> Parser:
    match builder.job.cursor.kind:
        case identify.JSON_LINES:
            return JsonReader(builder).read_lines
        case identify.JSON:
            return JsonReader(builder).read_document
        case identify.TABLE:
            return TableReader(builder).read
    return _plain_text(builder)


def _plain_text(builder: Builder) -> Parser:
    cursor = builder.job.cursor
    shape = Shape(["text"], layouts.TABLES, builder.job)

    def read(text: str, final: bool) -> str:
        for number, line in enumerate(text.split(cursor.newline), cursor.line + 1):
            builder.add(shape, (line,), number)
        return ""

    return read
