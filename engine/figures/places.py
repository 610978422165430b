"""The place that each count is given for."""

import re
import threading
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from engine.corpus.columns import padded, unpack_strings
from engine.labels.gazetteer import KINDS, WELL_KNOWN, find_places, name_key
from engine.labels.spans import LABELS
from engine.snapshot.encodings import entity_key
from engine.snapshot.snapshot import Snapshot
from engine.text import count_words
from engine.text.words import STOP_WORDS

# Somewhere there is a town with each of these names.
_ORDINARY = STOP_WORDS | count_words.CUES | count_words.NOT_PEOPLE | count_words.FILLERS | count_words.MONTHS
_ORDINARY |= {"police", "officials", "north", "south", "east", "central", "northern", "southern", "city", "train"}
_ORDINARY |= {"southeast", "southwest", "northeast", "northwest", "eastern", "western"}
_LONGEST_NAME = 4
_INITIALS = re.compile(r"\b([A-Z]) & ([A-Z])\b")


class Name(NamedTuple):
    key: str
    written: str
    is_country: bool
    is_listed: bool
    """Whether the gazetteer has it."""


Place = tuple[Name, ...]
"""Several names where a count is for "India and Pakistan", and none where the post gives no place."""


def _named(phrase: str, tagged: frozenset[int], *, follows_in: bool) -> Iterator[Name]:
    tokens = _INITIALS.sub(r"\1&\2", phrase).split()
    keys = [name_key(token) or ("and" if token == "&" else ",") for token in tokens]
    known = {first: (after, kind) for first, after, kind in find_places(keys)}
    at = 0
    while at < len(tokens):
        after, kind = known.get(at, (at + 1, None))
        word, ends = tokens[at], range(min(len(tokens), at + _LONGEST_NAME), at, -1)
        by_tagger = next((end for end in ends if entity_key(" ".join(tokens[at:end])) in tagged), 0) if tagged else 0
        is_initials = len(word) == 3 and word[1] == "&"
        is_ordinary = after == at + 1 and (word.lower() in _ORDINARY or len(word) < 3)
        # A small place is believed only straight after "in", with its capital, and if no tagger has said otherwise.
        is_small_place = follows_in and at == 0 and kind is not None and not word.islower() and not tagged
        is_known = kind in WELL_KNOWN and not (word.islower() and kind != KINDS.index("country") and at)
        if by_tagger or is_initials or (not is_ordinary and (is_known or is_small_place)):
            after = max(after, by_tagger)
            written = " ".join(tokens[at:after])
            shown = written.title() if written.islower() or (written.isupper() and len(written) > 3) else written
            yield Name(name_key(written), shown, kind == KINDS.index("country"), kind is not None)
            at = after
        else:
            at += 1


@lru_cache(maxsize=1 << 14)
def place_in(where: str, names: str, tagged: frozenset[int] = frozenset()) -> Place:
    """The place after the count's "in", or else those named around it. `tagged` has the tagger's `entity_key`s."""
    found = list(_named(where, tagged, follows_in=True)) or list(_named(names, tagged, follows_in=False))
    return tuple(sorted({name.key: name for name in found[:3]}.values()))


class CountPlaces:
    """Looks up each count's place once, and once more when the tagger has read its text."""

    def __init__(self) -> None:
        self.places: list[Place] = [()]
        self._numbers: dict[tuple[str, ...], int] = {(): 0}
        self._lines: list[str] = []
        self._bytes_read = 0
        self._place = np.zeros(0, np.int32)
        self._stage = np.zeros(0, np.int8)
        """0 until a count is looked up, then 1, and 2 if that was with the tagger's spans."""
        self._lock = threading.Lock()

    def of(self, snapshot: Snapshot, counts: np.ndarray) -> np.ndarray:
        """For these rows of the count columns, positions in `places`."""
        columns, encodings = snapshot.corpus.columns, snapshot.encodings
        with self._lock:
            self._lines += unpack_strings(columns["count_names"][self._bytes_read :])
            self._bytes_read = max(self._bytes_read, len(columns["count_names"]))
            self._place, self._stage = padded(self._place, len(self._lines)), padded(self._stage, len(self._lines))
            texts = columns["count_text"][counts]
            stages = 1 + (encodings.rows[texts] >= 0) if encodings else np.ones(len(counts), int)
            due = self._stage[counts] != stages
            tagged = _tagged_places(snapshot, texts[due])
            for count, text in zip(counts[due].tolist(), texts[due].tolist(), strict=True):
                place = place_in(*self._lines[count].split("\t"), frozenset(tagged.get(text, ())))
                self._place[count] = self._numbers.setdefault(tuple(name.key for name in place), len(self.places))
                if self._place[count] == len(self.places):
                    self.places.append(place)
            self._stage[counts] = stages
            return self._place[counts]


def _tagged_places(snapshot: Snapshot, texts: np.ndarray) -> dict[int, list[int]]:
    found: dict[int, list[int]] = {}
    if (encodings := snapshot.encodings) and len(texts):
        spans = np.isin(encodings.span_texts, texts) & (encodings.span_labels == LABELS.index("place"))
        for text, key in zip(
            encodings.span_texts[spans].tolist(), encodings.span_entities[spans].tolist(), strict=True
        ):
            found.setdefault(text, []).append(key)
    return found
