"""The operator's names for the columns of a layout that we do not know."""

import codecs
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, tzinfo

from engine.clock import zone_named
from engine.errors import WatchfloorError
from engine.text.safety import one_line

ColumnNames = Mapping[str, str]
"""A field of `FIELDS` to a column name, column number or dotted JSON path; also the SETTINGS."""

FIELDS = ("text", "id", "time", "author", "language", "link", "latitude", "longitude", "repost_of")
DAY_ORDERS = ("dmy", "mdy")

SETTINGS = ("dates", "zone", "encoding")
"""These say how to read any file, whatever its layout."""

_KEYS = (*FIELDS, *SETTINGS)
_SYNONYMS = {"created_at": "time", "date": "time", "lang": "language", "url": "link"}


def parse_columns(spelling: str) -> dict[str, str]:
    """Read `text=NAME,id=NAME,...,dates=dmy,zone=Europe/Paris`. A name may hold spaces and commas."""
    columns = {}
    for part in re.split(r",(?=\s*\w+\s*=)", spelling.strip().rstrip(",")):
        key, _, name = (piece.strip() for piece in part.partition("="))
        key = _SYNONYMS.get(key.lower(), key.lower())
        if key not in _KEYS or not name:
            fields = ", ".join(_KEYS)
            raise WatchfloorError(f"Cannot read '{one_line(part)}': write FIELD=NAME, with FIELD one of {fields}.")
        columns[key] = name
    if columns.get("dates", "dmy").lower() not in DAY_ORDERS:
        raise WatchfloorError("Unknown day order: write dates=dmy for day first, or dates=mdy for month first.")
    if "zone" in columns:
        parse_zone(columns["zone"])
    if "encoding" in columns:
        _check_encoding(columns["encoding"])
    return columns


def _check_encoding(name: str) -> None:
    try:
        keeps_ascii = b"id,text\n".decode(codecs.lookup(name).name) == "id,text\n"
    except (LookupError, ValueError):
        keeps_ascii = False
    if not keeps_ascii:
        raise WatchfloorError(
            f"Cannot use the encoding '{one_line(name)}': name a code page, such as encoding=cp1254 or encoding=big5."
        )


def parse_zone(name: str) -> tzinfo:
    """A time zone from its IANA name, or from an offset such as `-05:00`."""
    with suppress(ValueError):
        if name.startswith(("+", "-")):
            return datetime.fromisoformat(f"2000-01-01T00:00{name}").tzinfo or UTC
    return zone_named(name)
