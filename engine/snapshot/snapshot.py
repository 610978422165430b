"""One consistent view of all that has been learnt, and the folder that it is read from."""

import threading
from dataclasses import dataclass, replace
from pathlib import Path

import orjson

from engine.corpus.corpus import Corpus
from engine.corpus.indexer import INDEX_LAYOUT, index_posts
from engine.labels.spread import Neighbour
from engine.snapshot.encodings import Encodings
from engine.snapshot.tables import Published, Table
from engine.snapshot.word_vectors import WordVectors


@dataclass(frozen=True, eq=False)
class Snapshot:
    corpus: Corpus
    word_vectors: WordVectors | None = None
    encodings: Encodings | None = None
    label_neighbours: tuple[Neighbour, ...] = ()
    epoch: str = ""
    """Numbers of texts, words and stories mean the same in all snapshots of one epoch."""

    @property
    def encoded_count(self) -> int:
        return len(self.encodings.texts) if self.encodings else 0


class SnapshotFolder:
    def __init__(self, folder: Path) -> None:
        self.index = Table(folder, "index")
        self.word2vec = Table(folder, "word2vec")
        self.encodings = Table(folder, "encodings")
        self.spread = Table(folder, "spread")
        self.tables = (self.index, self.word2vec, self.encodings, self.spread)
        self._loading = threading.Lock()
        self._last = Snapshot(index_posts([]))
        self._stamps: list[bytes] = [b""] * len(self.tables)

    def stamps(self) -> list[bytes]:
        return [table.stamp() for table in self.tables]

    def load(self) -> Snapshot:
        """The newest snapshot. Parts that did not change are the same objects as last time, with what they cached."""
        with self._loading:
            return self._load()

    def _load(self) -> Snapshot:
        stamps = self.stamps()
        if stamps == self._stamps:
            return self._last
        changed = {table for table, old, new in zip(self.tables, self._stamps, stamps, strict=True) if old != new}
        # The index is read last, so that it covers whatever the others were made from.
        word2vec, encodings = self.word2vec.read(), self.encodings.read()
        index = self.index.read()
        snapshot = self._with_index(index)
        if self.word2vec in changed or snapshot.epoch != self._last.epoch:
            snapshot = replace(snapshot, word_vectors=None)
            if word2vec and word2vec.facts["index"] == snapshot.epoch:
                model = WordVectors(word2vec.columns["terms"], word2vec.columns["vectors"], word2vec.facts["texts"])
                snapshot = replace(snapshot, word_vectors=model)
        if self.encodings in changed or snapshot.corpus is not self._last.corpus:
            snapshot = replace(snapshot, encodings=None)
            if encodings and encodings.facts["index"] == snapshot.epoch and len(encodings.columns["text"]):
                snapshot = replace(snapshot, encodings=Encodings(encodings.columns, snapshot.corpus.text_count))
        if self.spread in changed:
            spread = self.spread.read()
            snapshot = replace(snapshot, label_neighbours=_neighbours(spread) if spread else ())
        self._last, self._stamps = snapshot, stamps
        return snapshot

    def _with_index(self, index: Published | None) -> Snapshot:
        last = self._last
        if index is None or index.facts.get("layout") != INDEX_LAYOUT:
            return Snapshot(index_posts([]), label_neighbours=last.label_neighbours)
        if index.epoch != last.epoch:
            return replace(last, corpus=Corpus(index.columns), epoch=index.epoch)
        if all(len(index.columns[name]) == len(last.corpus.columns[name]) for name in ("post_row", "gone")):
            return last
        return replace(last, corpus=Corpus(index.columns, last.corpus))


def _neighbours(spread: Published) -> tuple[Neighbour, ...]:
    return tuple(Neighbour(*fields) for fields in orjson.loads(spread.columns["neighbours"].tobytes()))
