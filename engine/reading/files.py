"""Posts from files and folders, for the commands that read once and answer."""

import csv
import hashlib
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from pathlib import Path

import orjson

from engine.errors import WatchfloorError
from engine.post import Post
from engine.progress import Progress, silent
from engine.reading.columns import Columns, parse_columns
from engine.reading.rejected import Rejected
from engine.text.safety import one_line, safe_text

__all__ = ["Columns", "Rejected", "parse_columns", "read_labelled", "read_posts"]


def _ignore(rejected: Rejected) -> None:
    """Discard a rejection."""


def read_posts(
    paths: Sequence[Path],
    columns: Columns | None = None,
    on_rejected: Callable[[Rejected], None] = _ignore,
    progress: Progress = silent,
) -> Iterator[Post]:
    """Posts in file order, each id once."""
    return (post for post, _ in read_labelled(paths, None, columns, on_rejected, progress))


def read_labelled(
    paths: Sequence[Path],
    label_column: str | None,
    columns: Columns | None = None,
    on_rejected: Callable[[Rejected], None] = _ignore,
    progress: Progress = silent,
) -> Iterator[tuple[Post, str]]:
    """Each post with the raw value of its label column."""
    seen = set()
    for path in paths:
        for file in sorted(p for p in path.rglob("*") if p.is_file()) if path.is_dir() else [path]:
            for row in _rows(file):
                text = safe_text(row.get("text") or row.get("tweet") or row.get("tweet text") or "")
                text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
                key = one_line(str(row.get("id") or row.get("tweet id") or "")).strip("'")
                when = None
                if row.get("created_at"):
                    when = int(datetime.fromisoformat(row["created_at"]).timestamp())
                elif len(key) > 14 and key.isdigit():
                    when = ((int(key) >> 22) + 1288834974657) // 1000
                key = key or hashlib.sha256(text.encode()).hexdigest()[:20]
                if text and key not in seen:
                    seen.add(key)
                    author = one_line(row.get("author") or "") or None
                    yield Post(key, text, when, author), str(row.get(label_column or "label", ""))


def _rows(file: Path) -> Iterator[dict]:
    try:
        with file.open(encoding="utf-8-sig", newline="") as lines:
            first = lines.readline()
            lines.seek(0)
            if first.startswith("{"):
                yield from (orjson.loads(line) for line in lines if line.strip())
            else:
                for row in csv.DictReader(lines):
                    yield {str(name).strip().lower(): cell for name, cell in row.items()}
    except (OSError, ValueError) as error:
        raise WatchfloorError(f"Cannot read {one_line(file.name)}: {type(error).__name__}.") from None
