"""The engine's second job: deciding when Word2Vec is trained again."""

import time
from collections.abc import Callable

from engine.pipeline.training import texts_trained_on, train
from engine.progress import Progress
from engine.relevance.settings import Word2VecSettings
from engine.snapshot.snapshot import SnapshotStore
from engine.workspace.workspace import Workspace

# Until the corpus grows by this factor, wait _REST times the last training time between runs, to leave the processor to
# the encoder.
_STALE_AT_GROWTH = 1.25
_REST = 5


class Retraining:
    """One retrain runs at a time, on all that has arrived, so a burst of files costs one more."""

    def __init__(self, workspace: Workspace, snapshots: SnapshotStore, is_reading: Callable[[], bool]) -> None:
        self._workspace, self._snapshots, self._is_reading = workspace, snapshots, is_reading
        self._tried: object = None
        self._rested_at = 0.0

    def step(self, progress: Progress) -> bool:
        snapshot = self._snapshots.load()
        settings = Word2VecSettings(**self._workspace.decisions.setting("word2vec", {}))
        texts, trained = snapshot.corpus.text_count, texts_trained_on(self._snapshots, settings)
        attempt, began = (snapshot.epoch, texts, settings, self._snapshots.word2vec.stamp()), time.monotonic()
        can_wait = trained and (texts < trained * _STALE_AT_GROWTH or self._is_reading())
        if texts == trained or attempt == self._tried or (can_wait and began < self._rested_at):
            return False
        train(self._snapshots, settings, progress)
        self._tried, self._rested_at = attempt, time.monotonic() + _REST * (time.monotonic() - began)
        return True
