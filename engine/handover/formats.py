"""Writing rows as JSON Lines, as CSV that a spreadsheet will not run, and as GeoJSON."""

import csv
from collections.abc import Iterable, Sequence
from typing import Any, TextIO

import orjson

Row = dict[str, Any]
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def write_jsonl(rows: Iterable[Row], out: TextIO) -> None:
    out.writelines(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE).decode() for row in rows)


def write_csv(rows: Iterable[Row], out: TextIO, fields: Sequence[str]) -> None:
    # With every text in quotes, a spreadsheet that splits on semicolons cannot start a new cell inside a post.
    writer = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(fields)
    writer.writerows([_cell(row[field]) for field in fields] for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, list | tuple | dict):
        return orjson.dumps(value).decode()
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS):
        return f"'{value}"
    return value


def write_geojson(rows: Iterable[Row], out: TextIO) -> None:
    """A feature for each row that has a position."""
    out.write('{"type":"FeatureCollection","features":[')
    for count, row in enumerate(row for row in rows if row["latitude"] is not None):
        point = {"type": "Point", "coordinates": [row["longitude"], row["latitude"]]}
        feature = {"type": "Feature", "geometry": point, "properties": row}
        out.write(f"{',' if count else ''}\n{orjson.dumps(feature).decode()}")
    out.write("\n]}\n")


def write_rows(rows: Iterable[Row], out: TextIO, fields: Sequence[str], file_format: str) -> None:
    if file_format == "csv":
        write_csv(rows, out, fields)
    elif file_format == "geojson":
        write_geojson(rows, out)
    else:
        write_jsonl(rows, out)
