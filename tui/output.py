"""Data to standard output, and progress and messages to standard error."""

import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from engine.api.basics import Row, one_line, write_rows

_ROWS_PER_TABLE = 500
_LOG_PROGRESS_SECONDS = 10
_FLOWING = ("text", "neighbours", "words")


class Messages:
    """On a terminal, progress is one line that rewrites itself. In a log it is a line now and then."""

    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._shown_at = time.monotonic()
        self._showing = False

    def progress(self, doing: str, done: int, total: int) -> None:
        if time.monotonic() - self._shown_at < (0.2 if self._live else _LOG_PROGRESS_SECONDS):
            return
        self._shown_at = time.monotonic()
        filled = 20 * min(done, total) // total if total else 0
        line = one_line(doing) + (f" {'█' * filled}{'░' * (20 - filled)} {100 * done // total}%" if total else "")
        sys.stderr.write(f"\r\x1b[K{line[: shutil.get_terminal_size().columns - 1]}" if self._live else f"{line}\n")
        sys.stderr.flush()
        self._showing = self._live

    def clear(self) -> None:
        if self._showing:
            sys.stderr.write("\r\x1b[K")
            sys.stderr.flush()
            self._showing = False

    def say(self, message: str) -> None:
        self.clear()
        sys.stderr.write(f"{one_line(message)}\n")


messages = Messages()


def chosen_format(named: str | None, output: Path | None = None) -> str:
    by_suffix = output and {".csv": "csv", ".geojson": "geojson"}.get(output.suffix.lower(), "jsonl")
    return named or by_suffix or ("table" if sys.stdout.isatty() else "jsonl")


@contextmanager
def destination(path: Path | None, file_format: str = "") -> Iterator[TextIO]:
    if path is None:
        yield sys.stdout
        return
    # Excel reads a CSV file as UTF-8 only if it starts with the mark.
    with path.open("w", encoding="utf-8-sig" if file_format == "csv" else "utf-8", newline="") as file:
        yield file


def emit(
    rows: Iterable[Row],
    fields: Sequence[str],
    file_format: str | None,
    table: Mapping[str, Callable[[Row], Any] | None] | None = None,
    output: Path | None = None,
) -> None:
    """Write rows as data, or as a table of the columns in `table`, each with a function to show it or None."""
    file_format = chosen_format(file_format, output)
    messages.clear()
    with destination(output, file_format) as out:
        if file_format == "table":
            _print_table(iter(rows), table or dict.fromkeys(fields), out)
        else:
            write_rows(rows, out, fields, file_format)
    messages.clear()


def _print_table(rows: Iterator[Row], columns: Mapping[str, Callable[[Row], Any] | None], out: TextIO) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    def cell(value: object) -> Text:
        if isinstance(value, Text):
            return value
        return Text("" if value is None else f"{value:.3f}" if isinstance(value, float) else one_line(str(value)))

    console, first = Console(file=out), True
    while (some := list(islice(rows, _ROWS_PER_TABLE))) or first:
        table = Table(box=box.SIMPLE_HEAD, show_header=first, show_edge=False, pad_edge=False, collapse_padding=True)
        for name in columns:
            table.add_column(name, overflow="fold", no_wrap=name not in _FLOWING and name != list(columns)[-1])
        for row in some:
            table.add_row(*(cell(show(row) if show else row[name]) for name, show in columns.items()))
        messages.clear()
        console.print(table)
        first = False
