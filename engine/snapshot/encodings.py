"""The vector, urgency, type and labelled spans of each text that has been encoded so far."""

from functools import cached_property

import numpy as np

from engine.corpus.columns import Columns, runs
from engine.labels.spans import LABELS, Span
from engine.labels.words import caseless
from engine.text.hashing import hash64

_PER_TEXT = ("text", "key", "vector", "urgency", "kind", "span_count")
_PER_SPAN = ("span", "entity")


def entity_name(words: str) -> str:
    """The form under which a span's words are counted and searched."""
    return " ".join(caseless(words).replace("_", " ").replace("#", " ").split())


def entity_key(words: str) -> int:
    return hash64(entity_name(words))


class Encodings:
    """Rows are in the order of encoding. Span offsets count from the start of a post's body."""

    def __init__(self, columns: Columns, text_count: int) -> None:
        self.columns = columns
        self.texts = columns["text"]
        self.vectors = columns["vector"]
        self.urgency = columns["urgency"]
        self.kinds = columns["kind"]
        self.span_labels = columns["span"][:, 2]
        self.span_entities = columns["entity"]
        """Each span's `entity_key`."""
        self._text_count = text_count

    @cached_property
    def rows(self) -> np.ndarray:
        """Each text's row, or -1."""
        rows = np.full(self._text_count, -1, np.int32)
        rows[self.texts] = np.arange(len(self.texts), dtype=np.int32)
        return rows

    @cached_property
    def span_texts(self) -> np.ndarray:
        return np.repeat(self.texts, self.columns["span_count"])

    @cached_property
    def _span_starts(self) -> np.ndarray:
        return np.cumsum(self.columns["span_count"]) - self.columns["span_count"]

    def spans(self, text: int, offset: int = 0) -> list[Span] | None:
        if (row := self.rows[text]) < 0:
            return None
        stored = self.columns["span"][self._span_starts[row] :][: self.columns["span_count"][row]]
        return [Span(start + offset, end + offset, LABELS[label]) for start, end, label in stored.tolist()]

    def renumbered(self, text_key: np.ndarray) -> Columns:
        """These columns for a rebuilt corpus, without the texts that it no longer has."""
        numbers = {key: text for text, key in enumerate(text_key.tolist())}
        texts = np.array([numbers.get(key, -1) for key in self.columns["key"].tolist()], np.int32)
        rows = np.flatnonzero(texts >= 0)
        spans = runs(self._span_starts[rows], self.columns["span_count"][rows])
        kept = slice(None) if len(rows) == len(texts) else rows
        columns = {name: self.columns[name][kept] for name in _PER_TEXT}
        return columns | {name: self.columns[name][spans] for name in _PER_SPAN} | {"text": texts[rows]}
