"""Telling from its first bytes what a file is."""

import csv
import re

from engine.identity import ids
from engine.reading import headers, limits
from engine.reading.feed import Feed
from engine.reading.job import IDS_ONLY, Job, Unreadable

HEAD_BYTES = 256 * 1024
JSON_LINES, JSON, TABLE, PLAIN_TEXT = "JSON Lines", "JSON", "table", "plain text"

_NOT_TEXT = (
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP|II\*\0|MM\0\*", "is a picture, which holds no text"),
    (rb"\0.{3}ftyp|\x1aE\xdf\xa3", "is a video or a picture, which holds no text"),
    (rb"%PDF-", "is a PDF: export the posts as CSV or JSON"),
    (rb"\xd0\xcf\x11\xe0", "is an old or password-protected Office file: save it as xlsx or CSV"),
    (
        rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|.{257}ustar[\0 ]|\x1f\x8b|PK\x03\x04",
        "must be unpacked first",
    ),
    (rb"\{\\rtf", "is rich text: save it as plain text"),
)
_MARKUP = re.compile(r"\s*<(?:!doctype|html|\?xml|head|svg)", re.I).match
_ARCHIVE_PART = re.compile(r"\s*window\.(?:YTD\.(\w+)|__THAR)").match
_PREAMBLE = re.compile(r"(?:\s*+(?:```|//|#)[^\r\n]*+)*+\s*+").match
_JSON_START = re.compile(r'\{\s*(?:["}]|$)|\[\s*(?:[\[{"\]]|$)').match
_ID_LIST = re.compile(r'\[\s*"?\d{12}').match
_SEPARATOR_NAMES = {"\t": "TSV"}


def identify(feed: Feed, job: Job) -> None:
    """Set the cursor up for the kind of file that this is, or raise `Unreadable`."""
    cursor = job.cursor
    text = _head_text(feed, job)
    first_break = re.search(r"\r*\n|\r(?=.)", text)
    cursor.newline = "\r" if first_break and first_break[0] == "\r" else "\n"
    lines = text.split(cursor.newline, headers.SEARCHED_ROWS)[: headers.SEARCHED_ROWS]
    cursor.kind = cursor.format = _json_kind(text, lines) or _table_or_prose(lines, job)
    if cursor.kind == TABLE:
        cursor.format = _SEPARATOR_NAMES.get(cursor.separator, "CSV")


def _head_text(feed: Feed, job: Job) -> str:
    head = feed.head(HEAD_BYTES)
    for pattern, reason in _NOT_TEXT:
        if re.match(pattern, head, re.S):
            raise Unreadable(reason)
    # Names and punctuation decide, so most files need no more than their first lines decoded.
    sample = head if job.cursor.utf16 else b"\n".join(head.split(b"\n", 200)[:200])
    # The sample may end in the middle of a character.
    text = feed.decode(sample).rstrip("\ufffd")
    job.cursor.notes.clear()
    start = text[:4096].rstrip("\0")
    if len(re.findall(r"[\x00-\x08\x0e-\x1a\x1c\x1d]", start)) > 2 + len(start) / 25:
        raise Unreadable("is not text: export the posts as CSV, JSON or xlsx, in UTF-8")
    if not text.strip("\0 \t\r\n") and len(sample) == len(head):
        raise Unreadable("is empty")
    if _MARKUP(text):
        raise Unreadable("is a web page or XML: export the posts as CSV or JSON")
    return text


def _json_kind(text: str, lines: list[str]) -> str | None:
    if part := _ARCHIVE_PART(text):
        if part[1] not in ("tweet", "tweets", "community_tweet"):
            raise Unreadable("is a part of an X archive that holds no public posts, and is not read")
        return JSON
    start = _PREAMBLE(text).end()  # type: ignore[union-attr]
    if _ID_LIST(text, start):
        raise Unreadable(IDS_ONLY)
    opens = _JSON_START(text, start)
    if opens and (text[start] == "[" or re.match(r"\{[ \t]*[\r\n]", text[start : start + 80])):
        return JSON
    # Judged on many lines, since the first may be the broken one.
    records = sum(line.startswith('{"') and line.rstrip(", \t\r").endswith("}") for line in lines[:-1])
    if records and (opens or records * 2 >= sum(bool(line.strip()) for line in lines)):
        return JSON_LINES
    return JSON if opens else None


def _table_or_prose(lines: list[str], job: Job) -> str:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.LINE_BYTES))
    name = job.name.lower().removesuffix(".gz")
    if table := headers.find_table(lines, job):
        header, job.cursor.separator = table
        job.cursor.header, job.cursor.header_line = header.names, header.line
        job.cursor.quoted_header = bool(header.line) and '"' in lines[header.line - 1]
        return TABLE
    filled = [line.strip() for line in lines if line.strip()]
    # The first line may be a heading, and the last cut short.
    if filled and all(_is_only_an_id(line) for line in filled[1:-1] or filled[-1:]) and len(filled[0].split()) < 3:
        raise Unreadable(IDS_ONLY)
    # Content cannot tell prose from a table whose header is yet to be copied, or from ruined JSON. A name can.
    if name.endswith((".json", ".jsonl", ".ndjson")):
        return JSON_LINES
    if problem := headers.unknown_table(lines, surely=name.endswith((".csv", ".tsv", ".xlsx"))):
        raise problem
    return PLAIN_TEXT


def _is_only_an_id(line: str) -> bool:
    return " " not in line and ids.read_id(line).unique
