"""Rows of CSV, TSV and similar tables. A row with broken quoting is rejected without losing the others."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from engine.identity import ids
from engine.reading import limits
from engine.reading.headers import Header
from engine.reading.job import Bad, Chunk, Job
from engine.reading.shapes import TEXT_FIELDS
from engine.reading.text import Block

Parser = Callable[[Block], Chunk]
NumberedRow = tuple[int, Any]


def plain_text_parser(job: Job) -> Parser:
    table = Table(["text"], job)
    return lambda block: table.chunk(
        enumerate(([line] for line in block.lines), block.first_line), block.unfinished, ()
    )


class Table:
    """Fits rows of cells to a header, for text tables and workbooks alike."""

    def __init__(self, names: list[str], job: Job) -> None:
        self.names, self.shape = names, job.shapes.of_table(names)
        self.id_column = self.shape.paths["id"][0][0] if "id" in self.shape.paths else None
        self._text_column = next(self.shape.paths[field] for field in TEXT_FIELDS if field in self.shape.paths)[0][0]

    def chunk(
        self, rows: Iterable[NumberedRow], unfinished: bool = False, header: Sequence[str] | None = None
    ) -> Chunk:
        """Leaves out empty rows, and the header that joined files repeat."""
        header = self.names if header is None else header
        kept = [(line, cells) for line, cells in rows if cells != header and _is_filled(cells)]
        width = len(self.names)
        records = [cells if len(cells) == width else self._fitted(cells, unfinished) for _, cells in kept]
        return Chunk(records, [line for line, _ in kept], self.shape, unfinished)

    def _fitted(self, cells: Any, unfinished: bool) -> list[str] | Bad:
        width = len(self.names)
        if type(cells) is Bad:
            return cells
        if len(cells) < width and unfinished:
            return Bad("the row is unfinished")
        if _is_filled(cells[width:]) or (len(cells) < width and not self._lacks_only_extras(cells)):
            return Bad(f"the header has {width} columns and this row has {len(cells)}")
        return (cells + [""] * width)[:width]

    def _lacks_only_extras(self, cells: list[str]) -> bool:
        """Some programs leave off empty cells at the end. A piece of a broken row must not pass for that."""
        if self.id_column is None:
            return len(cells) > self._text_column + 1
        has_both = len(cells) > max(self.id_column, self._text_column)
        return has_both and (ids.read_id(cells[self.id_column]).unique or cells[self.id_column].isdecimal())


class TableParser:
    def __init__(self, header: Header, first_lines: list[str], job: Job) -> None:
        self._table, self._separator, self._next_line = Table(header.names, job), header.separator, header.line + 1
        self._maybe_unquoted = header.separator == "\t" and not (header.line and '"' in first_lines[header.line - 1])
        self._open_row: list[str] = []
        """The lines of a row whose quotation had not closed when the last block ended."""

    def parse(self, block: Block) -> Chunk:
        # csv would end a row at a lone carriage return. Its stand-in becomes a line break in the post.
        fresh = block.lines[max(0, self._next_line - block.first_line) :]
        lines = self._open_row + [line.strip("\r\n").replace("\r", "\u2028") + "\n" for line in fresh]
        first = max(block.first_line, self._next_line) - len(self._open_row)
        self._open_row = []
        rows = ((first + at, cells) for at, cells in self._rows(lines, block.unfinished))
        return self._table.chunk(rows, block.unfinished)

    def _reader(self, lines: Iterable[str], escape: str | None = None) -> Any:
        return csv.reader(lines, delimiter=self._separator, skipinitialspace=True, strict=True, escapechar=escape)

    def _rows(self, lines: list[str], is_last: bool) -> Iterator[NumberedRow]:
        at = 0
        while at < len(lines):
            start, reader = at, self._reader(map(lines.__getitem__, range(at, len(lines))))
            try:
                for cells in reader:
                    end = start + reader.line_num
                    if end - at > 1 and self._are_rows(lines[at + 1 : end]):
                        break
                    has_marks = self._maybe_unquoted and end - at == 1 and '"' in lines[at]
                    yield at, self._with_own_quotes(lines[at], cells) if has_marks else cells
                    at = end
            except csv.Error as error:
                if "end of data" in str(error) and not is_last and not self._are_rows(lines[at + 1 :]):
                    self._open_row = lines[at:]
                    return
            # No quoted cell can start in the lines that a stray mark ran over, except the last.
            for alone in range(at, min(len(lines), max(at + 1, start + reader.line_num - 1))):
                yield alone, self._read_alone(lines[alone])
                at = alone + 1

    def _are_rows(self, lines: list[str]) -> bool:
        """Whether lines that seem to continue a quoted cell are rows of their own, behind a stray quotation mark."""
        width, id_column = len(self._table.names), self._table.id_column

        def is_row(cells: list[str]) -> bool:
            # Where the id follows the text, the last line of a quoted cell holds it too, after the closing mark.
            if id_column is None or not len(cells) >= width > 1 or '"' in "".join(cells[:id_column]):
                return False
            key = cells[id_column].strip()
            return bool(ids.read_id(key).number) or (key.isdecimal() and (width > 2 or self._separator == "\t"))

        too_long = len(lines) >= limits.ROW_LINES or sum(map(len, lines)) > limits.LINE_BYTES
        return too_long or any(is_row(line.split(self._separator)) for line in lines)

    def _with_own_quotes(self, line: str, cells: list[str]) -> list[str]:
        """Research tables use no quoting, so marks that no CSV writer would have needed are part of the text."""
        plain = line[:-1].split("\t")
        quoted = [cell for cell in plain if cell.startswith('"')]
        needless = self._table.shape.layout.unquoted or (len(quoted) == 1 and not re.search("[,;]", quoted[0]))
        return plain if needless and len(plain) == len(self._table.names) and '""' not in line else cells

    def _read_alone(self, line: str) -> list[str] | Bad:
        """Parse one line whose quoting is broken, or reject it."""
        bad = Bad("a quotation mark is out of place or never closed")
        if '\\"' in line or '"' not in line:
            try:
                return next(self._reader([line], escape="\\" if '"' in line else None))
            except csv.Error:
                return bad
        cells = line[:-1].split(self._separator)
        if len(cells) != len(self._table.names) or (self._separator != "\t" and line.count('"') % 2):
            return bad
        return [re.sub(r'^\s*"((?:[^"]|"")*+)"\s*$', lambda found: found[1].replace('""', '"'), cell) for cell in cells]


def _is_filled(cells: Sequence[str]) -> bool:
    return bool("".join(cells).strip(" \t\r\n\0\x1a")) and not cells[0].startswith("```")
