"""The one pass of the encoder over a text, which gives its vector, labels, information type and urgency."""

from collections.abc import Iterator, Sequence

import numpy as np

from engine.corpus.columns import Columns, best_first, spread_sample
from engine.corpus.corpus import Corpus
from engine.encoder.encoder import Encoder
from engine.labels.spans import LABELS
from engine.labels.storms import storm_names
from engine.labels.tagger import Tagger
from engine.snapshot.encodings import entity_key
from engine.snapshot.snapshot import Snapshot
from engine.urgency.heads import judge


def encode_texts(
    encoder: Encoder, tagger: Tagger | None, corpus: Corpus, texts: np.ndarray, bodies: Sequence[str]
) -> Iterator[Columns]:
    """Columns for `Encodings`, a batch at a time. Without a tagger there are no spans."""
    storms = storm_names(corpus.normalised_sample(3000)) if tagger else frozenset()
    for batch in encoder.batches(bodies):
        read = [bodies[row] for row in batch.rows]
        urgency, kinds = judge(read, batch.vectors)
        tagged = tagger.tag(bodies, batch, storms) if tagger else [[] for _ in read]
        spans = [(body, span) for body, found in zip(read, tagged, strict=True) for span in found]
        yield {
            "text": texts[batch.rows].astype(np.int32),
            "key": corpus.text_key[texts[batch.rows]],
            "vector": batch.vectors,
            "urgency": urgency,
            "kind": kinds,
            "span_count": np.array([len(found) for found in tagged], np.int32),
            "span": np.array([(s.start, s.end, LABELS.index(s.label)) for _, s in spans], np.int32).reshape(-1, 3),
            "entity": np.array([entity_key(body[s.start : s.end]) for body, s in spans], np.int64),
        }


def next_to_encode(snapshot: Snapshot, priorities: Sequence[np.ndarray], most: int) -> np.ndarray:
    """Up to `most` waiting texts: in turn the best by each priority, and a spread of the rest.

    The spread is what keeps scores comparable, since the stand-in for the encoder is fitted to the texts it has read.
    """
    corpus = snapshot.corpus
    waiting = corpus.first_post < corpus.post_count
    if snapshot.encodings:
        waiting &= snapshot.encodings.rows < 0
    texts = np.flatnonzero(waiting)
    if not len(texts):
        return texts
    spread = spread_sample(texts, most)
    queues = [texts[best_first(priority[texts], most)] for priority in priorities]
    queues.append(spread[np.argsort(corpus.text_key[spread])])
    in_turn = np.stack(queues, axis=1).ravel()
    return in_turn[np.sort(np.unique(in_turn, return_index=True)[1])][:most]
