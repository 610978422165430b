"""Excel workbooks: every sheet that has a text column."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import IO

from engine.reading import headers, limits
from engine.reading.job import Chunk, Job, Unreadable
from engine.reading.tables import Table

_ROWS_PER_CHUNK = 2_000
_CELL = re.compile(rb"""<(?:\w+:)?(?:c|row)\s[^<>]*?\br=["']([A-Za-z]*)([0-9]+)["'][^<>]*(?<!/)>""")
_STRING_COUNT = re.compile(rb"""uniqueCount=["']([0-9]+)""")


def read_workbook(stream: IO[bytes], archive: zipfile.ZipFile, job: Job) -> Iterator[Chunk]:
    job.expand(sum(part.file_size for part in archive.infolist()))
    _check_size(archive)
    job.state.format = job.state.format.replace("zip", "xlsx") if job.size == stream.seek(0, 2) else job.state.format
    problems, is_read = [], False
    for sheet, rows in enumerate(_sheets(stream), 1):
        head = list(islice(rows, headers.SEARCHED_ROWS))
        if not (header := headers.find_header(head, job)):
            problems.append(headers.no_text_column(head))
            continue
        table, numbered = Table(header.names, job), enumerate(chain(head[header.line :], rows), header.line + 1)
        while some := list(islice(numbered, _ROWS_PER_CHUNK)):
            yield replace(table.chunk(some), part=f", sheet {sheet}")
            is_read = True
    if not is_read and problems:
        raise max(problems, key=lambda problem: len(problem.columns))


def _sheets(stream: IO[bytes]) -> Iterator[Iterator[list[str]]]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum

    try:
        stream.seek(0)
        with CalamineWorkbook.from_filelike(stream) as workbook:
            for about in workbook.sheets_metadata:
                if about.typ == SheetTypeEnum.WorkSheet:
                    sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
                    if sheet.start is not None:
                        # Cells are written as a CSV export would, so that both are read alike.
                        yield ([f"{v:.15g}" if type(v) is float else str(v) for v in row] for row in sheet.iter_rows())
    except (KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException:  # A panic in the library's Rust is not an Exception.
        raise Unreadable("is a damaged workbook: save it again, or export it as CSV") from None


def _check_size(archive: zipfile.ZipFile) -> None:
    """The library makes room for a sheet's whole rectangle at once, and ends the process if it cannot."""
    parts = archive.infolist()
    if sum(part.file_size for part in parts) > limits.WORKBOOK_BYTES:
        limit = limits.in_words(limits.WORKBOOK_BYTES)
        raise Unreadable(f"expands past the limit of {limit} for a workbook: export it as CSV")
    for part in parts:
        height = width = strings = 1
        with archive.open(part) as xml:
            overlap = b""
            while chunk := xml.read(limits.MB):
                letters, numbers = zip(*_CELL.findall(overlap + chunk), (b"A", b"1"), strict=True)
                height = max(height, *(int(number[:12]) for number in set(numbers)))
                width = max(width, *map(_column_number, set(letters)))
                strings = max([strings, *(int(count[:12]) for count in _STRING_COUNT.findall(overlap + chunk))])
                overlap = chunk[-500:]
        if max(height * width, strings) > limits.WORKBOOK_CELLS:
            raise Unreadable(f"spans more than the limit of {limits.WORKBOOK_CELLS:,} cells: export it as CSV")


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters[:12].upper():
        number = number * 26 + letter - ord("A") + 1
    return number
