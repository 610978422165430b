"""The second stage: Word2Vec on the event's own posts."""

from dataclasses import asdict

from engine.progress import Progress
from engine.relevance.settings import Word2VecSettings
from engine.relevance.word2vec import train_word2vec
from engine.snapshot.snapshot import SnapshotStore


def texts_trained_on(snapshots: SnapshotStore, settings: Word2VecSettings) -> int:
    """How many texts the published vectors have seen, or 0 if there are none with these settings."""
    model, published = snapshots.load().word_vectors, snapshots.word2vec.read()
    return model.trained_on if model and published and published.facts["settings"] == asdict(settings) else 0


def train(snapshots: SnapshotStore, settings: Word2VecSettings, progress: Progress) -> None:
    """Publishes nothing where no word is frequent enough."""
    snapshot = snapshots.load()
    if model := train_word2vec(snapshot.corpus, settings, progress=progress):
        columns = {"terms": model.terms, "vectors": model.vectors}
        snapshots.publish(snapshots.word2vec, columns, snapshot, texts=model.trained_on, settings=asdict(settings))
