"""JSON, whether one record a line or a document of any shape."""

import json
import re
from collections.abc import Iterable, Iterator
from inspect import GEN_CLOSED, getgeneratorstate
from itertools import islice
from typing import Any

import orjson

from engine.reading import limits
from engine.reading.job import IDS_ONLY, Bad, Chunk, Job, Unreadable, unknown_layout
from engine.reading.shapes import follow, plain_name
from engine.reading.text import PIECE_CHARACTERS, Block, TextFile

LIST_WRAPPERS = ("statuses", "posts", "feed", "tweets", "data", "results", "items", "records", "messages", "hits")
_WRAPPERS = (*LIST_WRAPPERS, "tweet", "post", "status", "payload", "_source", "doc")
# The bookkeeping that streams mix in with posts.
_NOTICES = {"limit", "warning", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "errors", "meta"}
_NOTICES |= {"search_metadata", "cursor", "includes", "__twarc"}
_RECORDS_PER_CHUNK = 2_000
_UNFINISHED, _INVALID = Bad("the record is unfinished"), Bad("not valid JSON")
_TOO_DEEP = Bad(f"nested deeper than the limit of {limits.JSON_DEPTH} levels")

# Unlike orjson it reads a value in the middle of a text, and takes the NaN and half surrogate pairs that scripts write.
_decode_at = json.JSONDecoder(strict=False).raw_decode
# A page of X API v2 is left out, since its `data` lacks authors and originals without the `includes` that follow.
_LIST_OF_RECORDS = re.compile(rf'"(?!data)(?:{"|".join(LIST_WRAPPERS)})"\s*:\s*\[(?=\s*\{{)')
# Python writes an empty cell of a data frame as NaN, which is not JSON.
_NAN = re.compile(r'NaN(?<=[^\\]": NaN)')

Numbered = tuple[int, Any]


class LineParser:
    """Parses JSON Lines, and extracts records from wrappers such as `{"data": [...]}`, for whole documents too."""

    def __init__(self, job: Job) -> None:
        self._job, self._understood = job, job.state.has_posts

    def parse(self, block: Block) -> Chunk:
        values: list[Numbered] = []
        for number, line in enumerate(block.lines, block.first_line):
            try:
                values.append((number, orjson.loads(line)))
            except orjson.JSONDecodeError:
                if line.strip("\0\x1a\x1e[], \t\r") and not line.startswith(("```", "//", "#")):
                    found = [value for _, value in _objects_in(line)] or [_INVALID]
                    values += [(number, _INVALID if v is _UNFINISHED and not block.unfinished else v) for v in found]
        chunk = self.unwrapped(values)
        chunk.unfinished, chunk.resume_at = block.unfinished, block.resume_at
        return chunk

    def unwrapped(self, values: list[Numbered]) -> Chunk:
        shapes, records = self._job.shapes, [value for _, value in values]
        if set(map(type, records)) == {dict} and len(set(map(tuple, records))) == 1:
            shape = shapes.of_record(records[0])
            is_plain = shape.has_text and not shape.layout.only and records[0].keys().isdisjoint(_WRAPPERS)
            if is_plain and self._contents(records[0]) is None:
                return Chunk(records, [line for line, _ in values], shape)
        found = [(line, record) for line, value in values for record in self._records(value, 0)]
        # A file in which nothing is understood gets one explanation, not a rejection for every record.
        unrecognised = (record for _, record in found if type(record) is dict)
        if not self._understood and (paths := _paths(next(unrecognised, {}))):
            only_ids = all(plain_name(path) in ("id", "idstr", "tweetid") for path in paths)
            raise Unreadable(IDS_ONLY) if only_ids else unknown_layout(paths)
        return Chunk([record for _, record in found], [line for line, _ in found])

    def _records(self, value: Any, depth: int) -> Iterator[Any]:
        if depth > limits.JSON_DEPTH:
            yield _TOO_DEEP
        elif type(value) is list:
            for item in value:
                yield from self._records(item, depth + 1)
        elif type(value) is not dict:
            yield value if type(value) is Bad else Bad("not a JSON object")
        elif (contents := self._contents(value)) is None:
            yield value
        else:
            self._understood |= not contents
            yield from self._records(contents, depth + 1)

    def _contents(self, record: dict[str, Any]) -> Any:
        """The records that a wrapper holds, which for bookkeeping is none. None if this is a record itself."""
        shape = self._job.shapes.of_record(record)
        if shape.layout.only and follow(record, shape.layout.only[0].split(".")) != shape.layout.only[1]:
            return []
        # `{"message": "ok", "data": [...]}` is a wrapper, for all that it seems to have text.
        listed = "id" not in shape.paths and any(_is_list_of_records(record.get(key)) for key in LIST_WRAPPERS)
        if shape.layout.name or (shape.has_text and not listed and "text" in shape.fields(record)):
            self._understood = True
            return None
        if type(record.get("includes")) is dict and type(record.get("data")) in (dict, list):
            return _join_includes(record["data"], record["includes"])
        for value in map(record.get, _WRAPPERS):
            if type(value) is dict or _is_list_of_records(value) or value == []:
                return value
        if type(texts := record.get("text")) is dict and "0" in texts:  # a data frame, saved column by column
            columns = {name: cells for name, cells in record.items() if type(cells) is dict}
            return [{name: cells.get(row) for name, cells in columns.items()} for row in texts]
        if record and (record.keys() <= _NOTICES or ("did" in record and "record" not in record)):
            return []
        if record and all(key.isdigit() and type(value) is dict for key, value in record.items()):
            return [{"id": key} | value for key, value in record.items()]
        self._understood |= shape.has_text and not any(type(value) is dict for value in record.values())
        return None if shape.has_text or "id" in record else list(filter(_is_list_of_records, record.values())) or None


def read_document(text: TextFile, job: Job) -> Iterator[Chunk]:
    """A small document is parsed in memory, where a broken record can be passed over. A large one is streamed."""
    start = "".join(islice(text.pieces(), limits.LINE_BYTES // PIECE_CHARACTERS + 2))
    values = _streamed(text, start) if len(start) > limits.LINE_BYTES else _objects_in(start)
    parser = LineParser(job)
    while some := list(islice(values, _RECORDS_PER_CHUNK)):
        yield parser.unwrapped([pair for pair in some if pair[1] is not _UNFINISHED])
        if some[-1][1] is _UNFINISHED:
            yield Chunk([_UNFINISHED], [some[-1][0]], unfinished=True)


def _objects_in(text: str) -> Iterator[Numbered]:
    """Every outermost object and its line, whatever lies between them."""
    at, counted, line = 0, 0, 1
    while (at := text.find("{", at)) >= 0:
        line, counted = line + text.count("\n", counted, at), at
        try:
            value, at = _decode_at(text, at)
        except (ValueError, RecursionError) as error:
            # A wrapper need not parse as a whole: the records in its list are read one by one.
            if inside := _LIST_OF_RECORDS.search(text, at, getattr(error, "pos", at)):
                at = inside.end()
                continue
            # The next record starts a line or follows a comma, with the same first key as the broken one.
            key = re.compile(r'\{\s*("[^"\n]{1,80}")?').match(text, at)[1] or ""  # type: ignore[index]
            sibling = re.compile(rf"(?:\}}\s*+,\s*+|,[ \t\r]*+\n\s*+|\n)(?=\{{\s*+{re.escape(key)})").search(text, at)
            is_cut = not sibling or "Unterminated" in str(error) or getattr(error, "pos", 0) >= len(text.rstrip())
            value = _TOO_DEEP if isinstance(error, RecursionError) else _UNFINISHED if is_cut else _INVALID
            at = sibling.end() if sibling and not is_cut else len(text)
        yield line, value


def _streamed(text: TextFile, start: str) -> Iterator[Numbered]:
    """The records of a list, of a series of objects, or of the lists in one wrapper. None has a line number."""
    import ijson

    opening, fault = re.search(r"[\[{]", start).start(), None  # type: ignore[union-attr]

    def parsed(parse: Any, *prefix: str) -> Iterator[Any]:
        nonlocal fault
        pieces = (_NAN.sub("null", piece[0 if n else opening :]).encode() for n, piece in enumerate(text.pieces()))
        try:
            yield from parse(ijson.from_iter(pieces), *prefix, use_float=True, multiple_values=True)
        except ijson.JSONError:
            is_at_end = getgeneratorstate(pieces) == GEN_CLOSED
            fault = _UNFINISHED if is_at_end else Bad("not valid JSON, so the rest of it is not read")

    prefixes: Iterable[str] = ["item" if start[opening] == "[" else ""]
    try:
        if start[opening] == "{":
            _decode_at(start, opening)
    except (ValueError, RecursionError):  # the first object does not end, so it is a wrapper
        objects = (prefix for prefix, event, _ in parsed(ijson.parse) if event == "start_map")
        prefixes = dict.fromkeys(p for p in objects if re.fullmatch(r"(?!includes)(?:(?!item\b)[^.]+\.)+item", p))
    for prefix in prefixes:
        yield from ((0, value) for value in parsed(ijson.items, prefix))
    if fault or not prefixes:
        yield 0, fault or Bad(f"the record is longer than the limit of {limits.in_words(limits.LINE_BYTES)}")


def _is_list_of_records(value: Any) -> bool:
    return type(value) is list and bool(value) and type(value[0]) is dict


def _join_includes(data: Any, includes: dict[str, Any]) -> list[Any]:
    """Tweets of X API v2, with their authors and originals put in place as twarc's flattening does."""

    def objects(value: Any) -> list[dict[str, Any]]:
        return [item for item in value if type(item) is dict] if type(value) is list else []

    users, others = ({str(i.get("id")): i for i in objects(includes.get(key))} for key in ("users", "tweets"))

    def with_author(tweet: dict[str, Any]) -> dict[str, Any]:
        return {"author": users.get(str(tweet.get("author_id"))), "edit_history_tweet_ids": []} | tweet

    tweets = [with_author(tweet) for tweet in objects(data if type(data) is list else [data])]
    for tweet in tweets:
        for reference in objects(tweet.get("referenced_tweets")):
            other = with_author(others.get(str(reference.get("id")), {}))
            if reference.get("type") == "quoted":  # it is context here, not a result of its own
                tweet["quoted_in_includes"] = other
            else:
                reference |= other
    return tweets


def _paths(record: dict[str, Any], depth: int = 0) -> list[str]:
    paths = []
    for key, value in islice(record.items(), 300):
        inner = _paths(value, depth + 1) if type(value) is dict and depth < 3 else []
        paths += [f"{key}.{path}" for path in inner] or [key]
    return paths
