"""The engine's second job: Word2Vec on the event's own posts."""

import time
from collections.abc import Callable
from dataclasses import asdict

from engine.progress import Progress
from engine.relevance.settings import Word2VecSettings
from engine.relevance.word2vec import train_word2vec
from engine.service.publisher import Publisher
from engine.workspace.workspace import Workspace

# A model that has seen most of the corpus can wait, in multiples of its training time, and leave the encoder the core.
_STALE_AT_GROWTH = 1.25
_REST = 5


def saved_settings(workspace: Workspace) -> Word2VecSettings:
    return Word2VecSettings(**workspace.decisions.setting("word2vec", {}))


class Retraining:
    """One retrain runs at a time, on all that has arrived, so a burst of files costs one more."""

    def __init__(self, workspace: Workspace, publisher: Publisher, is_reading: Callable[[], bool]) -> None:
        self._workspace, self._publisher, self._is_reading = workspace, publisher, is_reading
        self._tried: object = None
        self._rested_at = 0.0

    def step(self, progress: Progress) -> bool:
        snapshot = self._publisher.folder.load()
        settings, texts = saved_settings(self._workspace), snapshot.corpus.text_count
        table = self._publisher.folder.word2vec
        attempt = snapshot.epoch, texts, settings, table.stamp()
        if not texts or attempt == self._tried:
            return False
        model, published = snapshot.word_vectors, table.read()
        if model and published and published.facts["settings"] == asdict(settings):
            if model.trained_on == texts:
                self._tried = attempt
                return False
            fresh = texts < model.trained_on * _STALE_AT_GROWTH
            if (fresh or self._is_reading()) and time.monotonic() < self._rested_at:
                return False
        began = time.monotonic()
        if model := train_word2vec(snapshot.corpus, settings, progress=progress):
            self._publisher.publish_word_vectors(model, snapshot.epoch, asdict(settings))
        else:
            self._tried = attempt
        self._rested_at = time.monotonic() + _REST * (time.monotonic() - began)
        return True
