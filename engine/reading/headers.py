"""Finding a table's header among title rows, and the separator that it is written with."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from engine.identity import ids
from engine.reading import limits
from engine.reading.job import Job, Unreadable, unknown_layout
from engine.reading.shapes import USUAL, plain_name

SEARCHED_ROWS = 50
# tweetCoords.csv has no header, and is known by the point in its fifth column.
_TWEET_COORDS = ["id", "created_at", "text", "user_id", "", "", "lon", "lat", "", "", "lang", ""]
_USUAL_NAMES = {plain_name(name) for field in ("id", "time", "author") for name in USUAL.fields[field].split()} - {""}
_SEPARATORS = ",\t;|"
_A_VALUE = re.compile(r".{81}|\S+(?: \S+){7}|https?://|\W*\d{9}|\d{4}-\d\d-\d\d.\d\d:", re.S).match
_NUMERIC = re.compile(r"\W*\d[\d\WTZAPM]*").fullmatch


class Header(NamedTuple):
    fields: int
    """How many of a post's fields it names."""
    line: int
    """0 for a table with no header row."""
    names: list[str]
    separator: str = ""


def find_header(rows: Sequence[list[str]], job: Job) -> Header | None:
    """The row that names the text and the most other fields."""
    filled = [row for row in rows if any(cell.strip() for cell in row)]
    best = None
    widest_above = 0
    for line, row in enumerate(rows, 1):
        width = sum(bool(cell.strip()) for cell in row)
        if width and sum(bool(_A_VALUE(cell)) for cell in row) * 4 < width:
            shape = job.shapes.of_table(row)
            fields = len({paths[0][0] for paths in shape.paths.values()})
            # One familiar word may be prose, or a value such as "post", unless a table plainly starts here.
            starts_table = not widest_above or width > widest_above and _usual_width(rows[line - 1 :])[0] == len(row)
            if shape.has_text and (fields > 1 or starts_table) and (not best or fields > best.fields):
                best = Header(fields, line, row)
        widest_above = max(widest_above, width)
    text = job.columns.get("text", "")
    if filled and text.isdecimal() and (not best or text not in best.names):
        width = _usual_width(filled)[0]
        return Header(width, 0, _numbers(width)) if 0 < int(text) <= width else None
    if not best and filled and len(filled[0]) == len(_TWEET_COORDS) and filled[0][4].startswith("POINT"):
        return Header(len(_TWEET_COORDS), 0, _TWEET_COORDS)
    return best


def find_table(lines: list[str], job: Job) -> Header | None:
    """The header of a table in text. A table of one column gets a separator that never occurs."""
    csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.LINE_BYTES))
    found = [header._replace(separator=s) for s in _SEPARATORS if (header := find_header(_split(lines, s), job))]
    best = max(found, key=lambda header: (header.fields, len(header.names)), default=None)
    return best._replace(separator="\x1f") if best and len(best.names) == 1 else best


def refuse_unknown_table(lines: list[str], surely: bool) -> None:
    """Raise if these lines are a table rather than prose. With `surely`, they are."""
    tables = [(s, [row for row in _split(lines, s) if row]) for s in _SEPARATORS]
    separator, rows = max(tables, key=lambda table: (_usual_width(table[1])[0] > 1, *_usual_width(table[1])[::-1]))
    width, count = _usual_width(rows)
    if not surely:
        if width < 2 or count < max(2, 0.6 * len(rows)):
            return
        first = next(row for row in rows if len(row) == width)
        named = all(len(cell.split()) < 4 for cell in first) and not any(f"{separator} " in line for line in lines[:1])
        if separator != "\t" and not named and not any(ids.read_id(cell).number for cell in first):
            return
    raise no_text_column(rows)


def no_text_column(rows: Sequence[list[str]]) -> Unreadable:
    rows = [row for row in rows if any(row)]
    if not rows:
        return Unreadable("is empty")
    width = _usual_width(rows)[0]
    table = [row for row in rows if len(row) == width]
    first = max(table[:10], key=lambda row: sum(map(bool, row)))
    body = table[table.index(first) + 1 :]
    cells = [cell for row in table[1:] or table for cell in row]
    ids_only = any(ids.read_id(cell).unique for cell in cells) and not any(len(cell.split()) > 2 for cell in cells)
    # With no header, the first row is a post, which must not be quoted.
    headed = first is max(rows[:10], key=lambda row: sum(map(bool, row))) and _names_columns(first, body)
    return unknown_layout(first if headed else _numbers(width), ids_only)


def _names_columns(row: list[str], body: Sequence[list[str]]) -> bool:
    """Whether a row is surely a header: it has no values, and is single words or stands above a column of numbers."""
    if any(_A_VALUE(cell) or _NUMERIC(cell) or len(cell.split()) > 4 for cell in row):
        return False
    above_numbers = any(all(map(_NUMERIC, column)) for column in zip(*body[:10], strict=True))
    return (
        above_numbers
        or all(len(cell.split()) < 2 for cell in row)
        or any(plain_name(cell) in _USUAL_NAMES for cell in row)
    )


def _split(lines: list[str], separator: str) -> list[list[str]]:
    """Each line on its own, so that a stray quotation mark in a title hides nothing below it."""
    lines = [line.replace("\r", "").replace("\n", "") for line in lines]
    return [next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines]


def _usual_width(rows: Sequence[list[str]]) -> tuple[int, int]:
    """The commonest number of cells, and how many rows have it."""
    return max(Counter(len(row) for row in rows if row).items(), key=lambda item: item[::-1], default=(0, 0))


def _numbers(width: int) -> list[str]:
    return [str(number) for number in range(1, width + 1)]
