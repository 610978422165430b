"""A short cut for the commonest large file: thousands of rows of long ids, text, ISO times and handles.

It works a column at a time, which spares most calls, and gives up on anything unusual. What it gives must equal
what `Builder.add` gives row by row.
"""

import re
from collections.abc import Sequence
from datetime import datetime
from itertools import repeat
from typing import Any

from engine.identity import ids
from engine.post import Post
from engine.reading import limits, times, values
from engine.reading.job import Cursor
from engine.reading.pickers import Shape

_is_network_id = re.compile(r"[1-9][0-9]{17,39}").fullmatch


def ordinary_posts(shape: Shape, records: Sequence[Any], cursor: Cursor) -> list[Post] | None:
    keys, texts = list(map(shape.id, records)), list(map(shape.text, records))
    if {*map(type, keys), *map(type, texts)} != {str} or not all(map(_is_network_id, keys)):
        return None
    round_ids = sum(ids.is_round(key) for key in keys if key[-2:] == "00")
    if (cursor.round_ids + round_ids) * 8 > cursor.whole_ids + len(keys):
        return None
    texts = [values.clean_text(values.unescape(text) if "&" in text else text) for text in texts]
    if not all(texts) or max(map(len, texts)) > limits.POST_CHARACTERS:
        return None
    seconds = _zoned_times(list(map(shape.time, records))) if "time" in shape.paths else _id_times(shape, keys)
    if seconds is None:
        return None
    cursor.round_ids += round_ids
    cursor.whole_ids += len(keys) - round_ids
    authors = map(values.read_author, map(shape.author, records))
    unset = [repeat(Post._field_defaults[name]) for name in Post._fields[4:]]
    return list(map(tuple.__new__, repeat(Post), zip(keys, texts, seconds, authors, *unset, strict=False)))


def _id_times(shape: Shape, keys: list[str]) -> Sequence[int | None]:
    return list(map(ids.tweet_time, map(int, keys))) if shape.ids_are_x else [None] * len(keys)


def _zoned_times(spellings: list[str]) -> Sequence[int | None] | None:
    try:
        moments = {spelling: datetime.fromisoformat(spelling) for spelling in set(spellings)}
    except (TypeError, ValueError):
        return None
    if not all(moment.tzinfo and times.FIRST_YEAR <= moment.year <= times.LAST_YEAR for moment in moments.values()):
        return None
    seconds = {spelling: int(moment.timestamp()) for spelling, moment in moments.items()}
    return list(map(seconds.__getitem__, spellings))
