"""The fourth stage: finding each of the stream's frequent words its nearest lexicon word."""

import numpy as np
import orjson

from engine.corpus.columns import pack_strings, unpack_strings
from engine.labels.lexicon import Lexicon
from engine.labels.spread import nearest_seeds, vocabulary
from engine.model.bundle import Model
from engine.progress import Progress
from engine.snapshot.snapshot import Snapshot, SnapshotStore, is_by_this_model

_TEXTS_TO_COUNT = 15_000


def frequent_words(snapshot: Snapshot) -> list[str]:
    return vocabulary(snapshot.corpus.normalised_sample(_TEXTS_TO_COUNT))


def spread_labels(
    model: Model,
    snapshots: SnapshotStore,
    snapshot: Snapshot,
    lexicon: Lexicon,
    words: list[str],
    progress: Progress,
    most: int | None = None,
) -> bool:
    """Encode up to `most` more of the words, publish the neighbours found so far, and say whether all are done."""
    known: dict[str, np.ndarray] = {}
    if (stored := snapshots.spread.read()) and is_by_this_model(stored):
        known = dict(zip(unpack_strings(stored.columns["words"]), stored.columns["vectors"], strict=True))
    wanted = list(dict.fromkeys([*lexicon.words, *words]))
    if missing := [word for word in wanted if word not in known][:most]:
        progress("spreading labels", len(known), len(wanted))
        known.update(zip(missing, model.encoder.vectors(missing), strict=True))
    words, kept = [word for word in words if word in known], [word for word in wanted if word in known]
    neighbours = []
    if words and lexicon.words and all(word in known for word in lexicon.words):
        seed_vectors, word_vectors = (np.array([known[word] for word in some]) for some in (lexicon.words, words))
        neighbours = [tuple(found) for found in nearest_seeds(lexicon, seed_vectors, words, word_vectors)]
    columns = {
        "words": pack_strings(kept),
        "vectors": np.array([known[word] for word in kept], np.float32),
        "neighbours": np.frombuffer(orjson.dumps(neighbours), np.uint8),
    }
    snapshots.publish(snapshots.spread, columns, snapshot)
    return len(kept) == len(wanted)
