"""Keeping the snapshot folder in step with the stored posts. Only the holder of the engine's lock writes to it."""

import logging
import threading

from engine.corpus.columns import Columns, joined
from engine.corpus.corpus import Corpus
from engine.corpus.indexer import INDEX_LAYOUT, Indexer
from engine.progress import Progress, silent
from engine.snapshot.encodings import Encodings
from engine.snapshot.snapshot import Snapshot, SnapshotFolder
from engine.snapshot.tables import DamagedSnapshot, Published
from engine.snapshot.word_vectors import WordVectors
from engine.text.hashing import hash64
from engine.text.words import body_of, stem
from engine.workspace.posts import PostStore
from engine.workspace.workspace import Workspace

log = logging.getLogger(__name__)
_POSTS_AT_ONCE = 10_000


def last_row(corpus: Corpus) -> int:
    return int(corpus.columns["post_row"][-1:].sum())


def _describes(corpus: Corpus, store: PostStore) -> bool:
    """False after a power cut undid the store's last commits, or when its file was restored or deleted."""
    withdrawn = store.withdrawn(0)
    if withdrawn[: len(corpus.columns["gone"])] != corpus.columns["gone"].tolist():
        return False
    if not (row := last_row(corpus)) or row in withdrawn:
        return True
    post = store.at([row]).get(row)
    return post is not None and hash64(body_of(post.text)) == corpus.text_key[corpus.columns["post_text"][-1]]


def _is_current(index: Published, purges: int) -> bool:
    return (index.facts["purges"], index.facts.get("layout")) == (purges, INDEX_LAYOUT)


class Publisher:
    def __init__(self, workspace: Workspace) -> None:
        self._posts = workspace.posts
        self.folder = SnapshotFolder(workspace.snapshot)
        self._indexer: Indexer | None = None
        self._publishing = threading.RLock()

    def repair(self) -> None:
        """Check every byte, and drop each damaged table, to be built again."""
        with self._publishing:
            for table in self.folder.tables:
                try:
                    table.read(verify=True)
                except DamagedSnapshot as damage:
                    log.warning("%s", damage)
                    table.clear()
            if self.folder.load().epoch and not _describes(self.folder.load().corpus, self._posts):
                log.warning("The snapshot is not of the stored posts, so it is being built again.")
                self.folder.index.clear()

    def index_new_posts(self, progress: Progress = silent) -> None:
        totals = self._posts.totals()
        with self._publishing:
            index = self.folder.index.read()
            if index is None or not _is_current(index, totals.purges):
                for table in (self.folder.index, self.folder.word2vec, self.folder.spread):
                    table.clear()
        while True:
            snapshot = self.folder.load()
            corpus = snapshot.corpus
            posts = self._posts.after(last_row(corpus), _POSTS_AT_ONCE)
            gone = self._posts.withdrawn(len(corpus.columns["gone"]))
            if not (posts or gone) and snapshot.epoch:
                break
            if len(posts) == _POSTS_AT_ONCE:
                progress("indexing", corpus.post_count, totals.posts)
            indexer = self._indexer_for(corpus)
            self._indexer = None  # if the append fails, what it has numbered is ahead of the disk
            self.folder.index.append(
                indexer.add(posts, gone), snapshot.epoch, purges=totals.purges, layout=INDEX_LAYOUT
            )
            indexer.known = self.folder.load().corpus
            self._indexer = indexer
        self._carry_encodings_over()

    def warm_up(self) -> None:
        """Do now what the next file to land would otherwise wait for."""
        self._indexer_for(self.folder.load().corpus)
        stem("flooding")

    def _indexer_for(self, corpus: Corpus) -> Indexer:
        if self._indexer is None or self._indexer.known is not corpus:
            self._indexer = Indexer(corpus)
        return self._indexer

    def _carry_encodings_over(self) -> None:
        """The encoder's work outlives a rebuilt index."""
        with self._publishing:
            snapshot, stored = self.folder.load(), self.folder.encodings.read()
            if stored and stored.facts["index"] != snapshot.epoch:
                columns = Encodings(stored.columns, 0).renumbered(snapshot.corpus.text_key)
                self.folder.encodings.replace(columns, index=snapshot.epoch)

    def is_rebuilding(self, snapshot: Snapshot) -> bool:
        """Whether there are encodings that this snapshot does not show yet."""
        stored = None if snapshot.encodings else self.folder.encodings.read()
        return bool(stored and (stored.facts["index"] != snapshot.epoch or len(stored.columns["text"])))

    def publish_word_vectors(self, model: WordVectors, epoch: str, settings: dict) -> None:
        with self._publishing:
            columns = {"terms": model.terms, "vectors": model.vectors}
            self.folder.word2vec.replace(columns, index=epoch, texts=model.trained_on, settings=settings)

    def publish_encodings(self, columns: Columns, epoch: str) -> None:
        with self._publishing:
            stored = self.folder.encodings.read()
            if self.folder.load().epoch == epoch and (stored is None or stored.facts["index"] == epoch):
                self.folder.encodings.append(columns, stored.epoch if stored else "", index=epoch)

    def publish_spread(self, columns: Columns, epoch: str) -> None:
        with self._publishing:
            if self.folder.load().epoch == epoch:  # otherwise it may hold the words of purged posts
                self.folder.spread.replace(columns)


def complete_snapshot(workspace: Workspace) -> Snapshot:
    """A snapshot of every stored post, even where no engine has indexed them. Nothing is written."""
    folder = SnapshotFolder(workspace.snapshot)
    snapshot = Snapshot(Corpus(Indexer().add([])))
    stored_encodings = None
    try:
        index, _, stored_encodings, _ = [table.read(verify=True) for table in folder.tables]
        if index and _is_current(index, workspace.posts.totals().purges):
            published = folder.load()
            snapshot = published if _describes(published.corpus, workspace.posts) else snapshot
    except DamagedSnapshot as damage:
        log.warning("%s", damage)
    corpus = snapshot.corpus
    posts = workspace.posts.after(last_row(corpus), -1)
    gone = workspace.posts.withdrawn(len(corpus.columns["gone"]))
    if not posts and not gone:
        return snapshot
    corpus = Corpus(joined([corpus.columns, Indexer(corpus).add(posts, gone)]))
    encodings = snapshot.encodings and Encodings(snapshot.encodings.columns, corpus.text_count)
    if stored_encodings and not encodings:  # they outlive the index that they were made for
        columns = Encodings(stored_encodings.columns, 0).renumbered(corpus.text_key)
        encodings = Encodings(columns, corpus.text_count) if len(columns["text"]) else None
    return Snapshot(corpus, snapshot.word_vectors, encodings, snapshot.label_neighbours, snapshot.epoch)
