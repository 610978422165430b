"""Finding each of the stream's frequent words its nearest lexicon word, a little at a time."""

from pathlib import Path

import numpy as np
import orjson

from engine.corpus.columns import pack_strings, unpack_strings
from engine.encoder.encoder import Encoder
from engine.errors import WatchfloorError
from engine.labels.lexicon import Lexicon
from engine.labels.spread import nearest_seeds, vocabulary
from engine.progress import Progress
from engine.service.publisher import Publisher
from engine.snapshot.snapshot import Snapshot

_TEXTS_TO_COUNT = 15_000
_GROWTH = 1.1
_WORDS_AT_ONCE = 400


class Spreading:
    def __init__(self, lexicon: Path, publisher: Publisher) -> None:
        self._lexicon, self._publisher = lexicon, publisher
        self._spread_for: tuple[object, int] = None, 0
        self._words: tuple[object, list[str]] = None, []

    def step(self, encoder: Encoder, snapshot: Snapshot, lexicon_stamp: int, progress: Progress) -> bool:
        """Whether there was work, which there is when the lexicon changed or the stream has grown by a tenth."""
        corpus, table = snapshot.corpus, self._publisher.folder.spread
        basis, texts = self._spread_for
        if (basis == (lexicon_stamp, table.stamp()) and corpus.text_count <= _GROWTH * texts) or not corpus.text_count:
            return False
        try:
            lexicon = Lexicon.read(self._lexicon)
        except WatchfloorError:
            return False  # someone is editing it, and the consoles say what is wrong
        stored = table.read()
        known = (
            dict(zip(unpack_strings(stored.columns["words"]), stored.columns["vectors"], strict=True)) if stored else {}
        )
        if self._words[0] != (stream := (snapshot.epoch, int(np.log(corpus.text_count) / np.log(_GROWTH)))):
            self._words = stream, vocabulary(corpus.normalised_sample(_TEXTS_TO_COUNT))
        words = self._words[1]
        missing = [word for word in dict.fromkeys([*lexicon.words, *words]) if word not in known]
        if missing:
            progress("spreading labels", len(known), len(known) + len(missing))
            known.update(zip(missing[:_WORDS_AT_ONCE], encoder.vectors(missing[:_WORDS_AT_ONCE]), strict=False))
        words = [word for word in words if word in known]
        neighbours = []
        if words and lexicon.words and all(word in known for word in lexicon.words):
            seed_vectors, word_vectors = (np.array([known[word] for word in some]) for some in (lexicon.words, words))
            neighbours = [tuple(found) for found in nearest_seeds(lexicon, seed_vectors, words, word_vectors)]
        kept = [word for word in dict.fromkeys([*lexicon.words, *words]) if word in known]
        columns = {
            "words": pack_strings(kept),
            "vectors": np.array([known[word] for word in kept], np.float32),
            "neighbours": np.frombuffer(orjson.dumps(neighbours), np.uint8),
        }
        self._publisher.publish_spread(columns, snapshot.epoch)
        if len(missing) <= _WORDS_AT_ONCE:
            self._spread_for = (lexicon_stamp, table.stamp()), corpus.text_count
        return True
