"""JSON, whether one record a line or a document of any shape."""

import json
import re
from itertools import islice
from typing import Any

import orjson

from engine.reading import layouts, limits
from engine.reading.builder import Builder
from engine.reading.job import IDS_ONLY, Unreadable, unknown_layout
from engine.reading.pickers import follow

_UNFINISHED = "the record is unfinished"
_INVALID = "not valid JSON"
_TOO_DEEP = f"nested deeper than the limit of {limits.JSON_DEPTH} levels"
_TOO_LONG = f"the record is longer than the limit of {limits.in_words(limits.LINE_BYTES)}"

# Unlike orjson it reads a value in the middle of a text, and takes the NaN and half surrogate pairs that scripts write.
_decode_at = json.JSONDecoder(strict=False).raw_decode
_FIRST_KEY = re.compile(r'\{\s*("[^"\n]{1,80}")').match
# A page of X API v2 is left out, since its `data` lacks authors and originals without the `includes` that follow.
_LIST_OF_RECORDS = re.compile(rf'"(?!data)(?:{"|".join(layouts.WRAPPERS)})"\s*:\s*\[(?=\s*\{{)')
_ANY_LIST = re.compile(r'"\s*:\s*\[(?=\s*\{)')
_GLUED_RECORD = re.compile(r'(?<![:\[,\s])\{"|(?<=\w )\{"')
_ALL_WRAPPERS = layouts.WRAPPERS + layouts.SINGLE_WRAPPERS


class JsonReader:
    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._cursor = builder.job.cursor
        self._stranger: Any = None
        """The first record that had no text."""
        self._understood = False

    def read_lines(self, text: str, final: bool) -> str:
        lines = text.removesuffix(self._cursor.newline).split(self._cursor.newline)
        if self._read_bulk(lines):
            return ""
        for number, line in enumerate(lines, self._cursor.line + 1):
            try:
                record = orjson.loads(line)
            except orjson.JSONDecodeError:
                if line and not line.isspace():
                    self._odd_line(line.strip(), number, final)
            else:
                self._value(record, number)
        self._check_layout()
        return ""

    def _read_bulk(self, lines: list[str]) -> bool:
        try:
            first = orjson.loads(lines[0])
            if type(first) is not dict or not self._builder.takes_bulk(shape := self._builder.shape_of(first)):
                return False
            records = list(map(orjson.loads, lines))
        except orjson.JSONDecodeError:
            return False
        regular = set(map(type, records)) == {dict} and len(set(map(tuple, records))) == 1
        return regular and self._builder.add_bulk(shape, records, self._cursor.line + 1)

    def _odd_line(self, line: str, number: int, final: bool) -> None:
        if line.startswith(("```", "//", "#")) or line.strip("\0\x1a") in ("", "[", "]", ","):
            return
        rest = line.strip("\0\ufeff\x1e")
        try:
            while rest:
                record, end = _decode_at(rest)
                if type(record) is not dict:
                    raise ValueError
                self._value(record, number)
                rest = rest[end:].lstrip(", \t\r")
            return
        except ValueError:
            self._builder.reject(number, _UNFINISHED if final else _INVALID)
        except RecursionError:
            self._builder.reject(number, _TOO_DEEP)
        # A collector that was killed mid-line and started again leaves a good record glued to the broken one.
        for start in islice(_GLUED_RECORD.finditer(rest, 1), 5):
            try:
                record = orjson.loads(rest[start.start() :])
            except orjson.JSONDecodeError:
                continue
            self._value(record, number)
            break

    def read_document(self, text: str, final: bool) -> str:
        """Read every outermost object, whatever lies between them, and return the text after the last."""
        used = at = counted = 0
        line = self._cursor.line + 1
        while (at := text.find("{", at)) >= 0:
            line += text.count(self._cursor.newline, counted, at)
            counted = at
            try:
                record, used = _decode_at(text, at)
            except (ValueError, RecursionError) as error:
                onward = self._past_trouble(text, at, error, line, final)
                if onward is None:
                    break
                # Go no further than the last brace, since only there can reading resume.
                used, at = max(used, text.rfind("}", 0, onward) + 1), onward
            else:
                self._value(record, line)
                at = used
        self._check_layout()
        return text[used:] if at >= 0 else ""

    def _past_trouble(self, text: str, start: int, error: Exception, line: int, final: bool) -> int | None:
        """Where to carry on after an object that does not parse, or None to wait for more of it."""
        cut = isinstance(error, json.JSONDecodeError) and (
            error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
        )
        too_long = len(text) - start > limits.LINE_BYTES
        if cut and not (final or too_long):
            return None
        # A wrapper need not parse as a whole: the records in its list are read one by one.
        reach = min(start + limits.MB, getattr(error, "pos", start))
        inside = _LIST_OF_RECORDS.search(text, start, reach)
        if inside := inside or (_ANY_LIST.search(text, start, reach) if too_long else None):
            return inside.end()
        key = _FIRST_KEY(text, start)
        sibling = re.compile(rf"(?:\}}\s*+,\s*+|,[ \t\r]*+\n\s*+|\n)(?=\{{\s*+{re.escape(key[1]) if key else ''})")
        onward = sibling.search(text, start + 1)
        if not onward and not (final or too_long):
            return None
        deep = isinstance(error, RecursionError)
        self._builder.reject(
            line, _TOO_DEEP if deep else _INVALID if not cut else _TOO_LONG if too_long else _UNFINISHED
        )
        return onward.end() if onward else len(text)

    def _value(self, value: Any, line: int, depth: int = 0) -> None:
        if depth > limits.JSON_DEPTH:
            self._builder.reject(line, _TOO_DEEP)
        elif type(value) is list:
            for item in value:
                self._value(item, line, depth + 1)
        elif type(value) is dict:
            self._record(value, line, depth)
        else:
            self._builder.reject(line, "not a JSON object")

    def _record(self, record: dict[str, Any], line: int, depth: int) -> None:
        shape = self._builder.shape_of(record)
        if shape.layout.only and follow(record, shape.layout.only[0].split(".")) != shape.layout.only[1]:
            self._understood = True
            return
        if self._builder.add_deletion(shape, record):
            self._understood = True
            return
        # `{"message": "ok", "data": [...]}` is a wrapper, for all that it seems to have text.
        listed = "id" not in shape.paths and any(_is_list_of_records(record.get(key)) for key in layouts.WRAPPERS)
        if shape.has_text and not listed and self._builder.add(shape, record, line):
            return
        if not shape.layout.name and (inner := _contents(record, shape.has_text and not listed)) is not None:
            self._understood |= not inner
            self._value(inner, line, depth + 1)
        elif not shape.has_text and _is_notice(record):
            self._understood = True
        else:
            self._builder.reject(line, "no text")
            if shape.layout.name or shape.has_text and type(shape.text(record)) not in (dict, list):
                self._understood = True
            elif self._stranger is None:
                self._stranger = record

    def _check_layout(self) -> None:
        """A file in which nothing is understood gets one explanation, not a rejection for every record."""
        if self._stranger is None or self._understood or self._cursor.posts or self._builder.batch.posts:
            return
        paths = _paths(self._stranger)
        if paths and all(layouts.plain_name(path) in ("id", "idstr", "tweetid") for path in paths):
            raise Unreadable(IDS_ONLY)
        raise unknown_layout(paths)


def _is_notice(record: dict[str, Any]) -> bool:
    """Bookkeeping, or one of Jetstream's events about an account."""
    return bool(record) and record.keys() <= layouts.NOTICES or "did" in record and "record" not in record


def _is_list_of_records(value: Any) -> bool:
    return type(value) is list and bool(value) and type(value[0]) is dict


def _contents(record: dict[str, Any], has_text: bool) -> Any:
    """The records that a wrapper holds, or None if this is no wrapper."""
    if type(record.get("includes")) is dict and type(record.get("data")) in (dict, list):
        return _join_includes(record["data"], record["includes"])
    for key in _ALL_WRAPPERS:
        value = record.get(key)
        if type(value) is dict or _is_list_of_records(value) or value == []:
            return value
    if type(texts := record.get("text")) is dict and "0" in texts:  # A data frame, saved column by column.
        columns = {name: cells for name, cells in record.items() if type(cells) is dict}
        return [{name: cells.get(row) for name, cells in columns.items()} for row in texts]
    if has_text or "id" in record or _is_notice(record):
        return None
    if record and all(key.isdigit() and type(value) is dict for key, value in record.items()):
        return [{"id": key} | value for key, value in record.items()]
    return list(filter(_is_list_of_records, record.values())) or None


def _join_includes(data: Any, includes: dict[str, Any]) -> list[Any]:
    """Tweets of X API v2, with their authors and originals put in place as twarc's flattening does."""

    def objects(value: Any) -> list[dict[str, Any]]:
        return [item for item in value if type(item) is dict] if type(value) is list else []

    users, originals = ({str(i.get("id")): i for i in objects(includes.get(key))} for key in ("users", "tweets"))

    def with_author(tweet: dict[str, Any]) -> dict[str, Any]:
        return {"author": users.get(str(tweet.get("author_id"))), "edit_history_tweet_ids": []} | tweet

    tweets = [with_author(tweet) for tweet in objects(data if type(data) is list else [data])]
    for tweet in tweets:
        for reference in objects(tweet.get("referenced_tweets")):
            referenced = with_author(originals.get(str(reference.get("id")), {}))
            if reference.get("type") == "quoted":
                tweet[layouts.QUOTED_CONTEXT] = referenced
            else:
                reference |= referenced
    return tweets


def _paths(record: dict[str, Any], depth: int = 0) -> list[str]:
    paths = []
    for key, value in islice(record.items(), 300):
        inner = _paths(value, depth + 1) if type(value) is dict and depth < 3 else []
        paths += [f"{key}.{path}" for path in inner] or [key]
    return paths
