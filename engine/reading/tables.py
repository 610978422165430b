"""Rows of CSV and its kin. A row that breaks the rules of quoting costs that row alone."""

import csv
import re
from typing import Any

from engine.identity import ids
from engine.reading import layouts, limits
from engine.reading.builder import Builder
from engine.reading.pickers import TEXT_FIELDS, Shape

_RETURN_IN_LINE = re.compile(r"\r(?!\r*\n)")


class Rows:
    """Turns rows of cells into posts, for text tables and workbooks alike."""

    def __init__(self, builder: Builder, header: list[str]) -> None:
        self._builder, self._header = builder, header
        self.width = len(header)
        self.shape = Shape(header, layouts.TABLES, builder.job)
        paths = self.shape.paths
        self.id_column = int(paths["id"][0][0]) if "id" in paths else None
        self._text_column = int(next(paths[field] for field in TEXT_FIELDS if field in paths)[0][0])

    def add(self, cells: list[str], line: int, final: bool = False) -> None:
        if len(cells) != self.width:
            if not _is_filled(cells) or cells[0].startswith("```"):
                return
            short = len(cells) < self.width
            if _is_filled(cells[self.width :]) or short and (final or not self._lacks_only_extras(cells)):
                count = f"the header has {self.width} columns and this row has {len(cells)}"
                self._builder.reject(line, "the row is unfinished" if short and final else count)
                return
            cells = (cells + [""] * self.width)[: self.width]
        # Files that were joined repeat the header.
        if cells != self._header and not self._builder.add(self.shape, cells, line) and _is_filled(cells):
            self._builder.reject(line, "no text")

    def _lacks_only_extras(self, cells: list[str]) -> bool:
        """Some programs leave off empty cells at the end. A piece of a broken row must not pass for that."""
        if self.id_column is None:
            return len(cells) > self._text_column + 1
        if len(cells) <= max(self.id_column, self._text_column):
            return False
        return ids.read_id(cells[self.id_column]).unique or cells[self.id_column].isdecimal()


class TableReader:
    def __init__(self, builder: Builder) -> None:
        self._builder, self._cursor = builder, builder.job.cursor
        self._rows = Rows(builder, self._cursor.header)
        self._separator = self._cursor.separator
        self._maybe_unquoted = self._separator == "\t" and not self._cursor.quoted_header

    def read(self, text: str, final: bool) -> str:
        """Read the complete rows, and return a line end for each line of one whose quotation is still open."""
        newline = self._cursor.newline
        if newline == "\r":
            text = text.replace("\r\n", "\r")
        elif "\r" in text:
            # csv would end a row at a lone carriage return. This stand-in becomes a line break in the post.
            text = _RETURN_IN_LINE.sub("\u2028", text.removesuffix("\r"))
        *lines, unended = text.split(newline)
        lines = [line + "\n" for line in lines] + [unended] * bool(unended)
        at = max(0, self._cursor.header_line - self._cursor.line)
        if not final and self._read_bulk(lines[at:], text, self._cursor.line + at + 1):
            return ""
        while at < len(lines):
            at, reached, unclosed = self._read_until_trouble(lines, at, len(lines) - bool(unended))
            if at == len(lines):
                break
            if unclosed and not final and self._may_yet_close(lines[at:]):
                return newline * (len(lines) - at)
            # No quoted cell can start in the lines that a stray mark ran over, except the last.
            onward = max(at + 1, reached - 1)
            for index in range(at, onward):
                self._read_alone(lines[index], self._cursor.line + index + 1)
            at = onward
        return ""

    def _parse(self, lines: list[str], start: int = 0, escape: str | None = None) -> Any:
        source = map(lines.__getitem__, range(start, len(lines)))
        return csv.reader(source, delimiter=self._separator, skipinitialspace=True, strict=True, escapechar=escape)

    def _read_bulk(self, lines: list[str], text: str, first_line: int) -> bool:
        if not self._builder.takes_bulk(self._rows.shape) or self._maybe_unquoted and '"' in text:
            return False
        try:
            rows = list(self._parse(lines))
        except csv.Error:
            return False
        regular = len(rows) == len(lines) and set(map(len, rows)) == {self._rows.width}
        return regular and self._builder.add_bulk(self._rows.shape, rows, first_line)

    def _read_until_trouble(self, lines: list[str], start: int, ended_lines: int) -> tuple[int, int, bool]:
        """Where the first ill-quoted row starts, how far it ran, and whether the lines ended inside its quotation."""
        add, first_line = self._rows.add, self._cursor.line + 1
        reader = self._parse(lines, start)
        at = start
        try:
            for cells in reader:
                end = start + reader.line_num
                if end - at > 1:
                    if self._swallows_rows(lines[at + 1 : end]):
                        break
                elif self._maybe_unquoted and '"' in lines[at]:
                    cells = self._with_own_quotes(lines[at], cells)
                add(cells, first_line + at, end > ended_lines)
                at = end
        except csv.Error as error:
            return at, start + reader.line_num, "end of data" in str(error)
        return at, start + reader.line_num, False

    def _may_yet_close(self, lines: list[str]) -> bool:
        return sum(map(len, lines)) < limits.LINE_BYTES and not self._swallows_rows(lines[1:])

    def _swallows_rows(self, lines: list[str]) -> bool:
        """Whether lines that seem to continue a quoted cell are rows of their own, behind a stray quotation mark."""
        if len(lines) >= limits.ROW_LINES:
            return True
        width, id_column = self._rows.width, self._rows.id_column
        for line in lines:
            cells = line.split(self._separator)
            if len(cells) >= width > 1 and id_column is not None:
                key = cells[id_column].strip()
                # Where the id follows the text, the last line of a quoted cell holds it too, after the closing mark.
                if '"' not in "".join(cells[:id_column]) and (
                    ids.read_id(key).number or key.isdecimal() and (width > 2 or self._separator == "\t")
                ):
                    return True
        return False

    def _with_own_quotes(self, line: str, cells: list[str]) -> list[str]:
        """Research tables use no quoting, so marks that no CSV writer would have needed are part of the text."""
        plain = line.rstrip("\r\n").split("\t")
        if len(plain) != self._rows.width or '""' in line:
            return cells
        quoted = [cell for cell in plain if cell.startswith('"')]
        needless = self._rows.shape.layout.unquoted or len(quoted) == 1 and not re.search("[,;]", quoted[0])
        return plain if needless else cells

    def _read_alone(self, line: str, number: int) -> None:
        """Make what can be made of one line whose quoting cannot be trusted."""
        cells = line.rstrip("\r\n").split(self._separator)
        if '"' not in line:
            self._rows.add([cell.lstrip(" ") for cell in cells], number)
            return
        readable = self._separator == "\t" or line.count('"') % 2 == 0
        if '\\"' in line:
            try:
                cells, readable = next(self._parse([line], escape="\\")), True
            except csv.Error:
                readable = False
        if readable and len(cells) == self._rows.width:
            self._rows.add([_unwrap(cell) for cell in cells], number)
        else:
            self._builder.reject(number, "a quotation mark is out of place or never closed")


def _unwrap(cell: str) -> str:
    bare = cell.strip()
    return bare[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]|"")*+"', bare) else cell


def _is_filled(cells: list[str]) -> bool:
    return any(str(cell).strip(" \t\r\n\0\x1a") for cell in cells)
