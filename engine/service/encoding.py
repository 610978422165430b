"""The engine's third job: all that needs the encoder, most wanted first."""

import os
import time

import numpy as np

from engine.corpus.columns import joined
from engine.encoder.encoder import Encoder
from engine.encoder.models import ENCODER, FOLDER_VARIABLE, fetch_model, find_model
from engine.labels.tagger import Tagger
from engine.pipeline.encoder_pass import encode_texts, next_to_encode
from engine.progress import Progress
from engine.relevance.match import find_seed
from engine.relevance.ranker import Ranker
from engine.relevance.seed import Seed
from engine.relevance.urgent_first import urgency_log_odds
from engine.service.publisher import Publisher
from engine.service.spreading import Spreading
from engine.snapshot.snapshot import Snapshot
from engine.text.words import body_of
from engine.workspace.coordination import Presence
from engine.workspace.workspace import Workspace

# About a second of work on a laptop, which is how long a post that comes on screen may wait.
_TEXTS_AT_ONCE = 160
_QUEUE = 1600
_REQUEUE_SECONDS = 2
_TEXTS_BEFORE_SPREADING = 1000
_MOST_SEEDS = 4


class Encoding:
    def __init__(self, workspace: Workspace, publisher: Publisher) -> None:
        self._workspace, self._publisher = workspace, publisher
        self._encoder: Encoder | None = None
        self._tagger: Tagger | None = None
        self._queue = np.zeros(0, int)
        self._queued_for: tuple[str, list[Seed], int] = "", [], 0
        self._queue_is_fresh_until = 0.0
        self._settled: object = None
        self._spreading = Spreading(workspace.lexicon, publisher)

    def step(self, progress: Progress) -> bool:
        if self._encoder is None:
            progress("loading the encoder", 0, 0)
            self._tagger = self._tagger or Tagger.load()
            self._encoder = self._load_encoder(progress)
        coordination, lexicon_stamp = self._workspace.coordination, self._workspace.lexicon_stamp()
        state = self._publisher.folder.stamps(), coordination.database.stamp(), lexicon_stamp
        if state == self._settled:
            return False
        snapshot, consoles = self._publisher.folder.load(), coordination.present()
        if self._publisher.is_rebuilding(snapshot):
            return False
        wanted = [*(console.seed for console in consoles), self._workspace.decisions.setting("seed")]
        seeds = [Seed.parse(text) for text in dict.fromkeys(filter(None, wanted))]
        for seed in seeds:
            if not coordination.has_phrase_vector(seed.meaning):
                coordination.save_phrase_vector(seed.meaning, self._encoder.vectors([seed.meaning])[0].tolist())
        encoded = self._encode(self._encoder, snapshot, self._next_texts(snapshot, consoles, seeds), progress)
        if encoded and snapshot.encoded_count < _TEXTS_BEFORE_SPREADING:
            return True
        if not self._spreading.step(self._encoder, snapshot, lexicon_stamp, progress) and not encoded:
            self._settled = state
        return self._settled != state

    def _load_encoder(self, progress: Progress) -> Encoder:
        models = self._workspace.models
        if models == self._workspace.team_models and not os.environ.get(FOLDER_VARIABLE):
            found = find_model(ENCODER, models)
            if not (found and found.is_relative_to(models)):  # teammates cannot read this user's cache
                fetch_model(ENCODER, models, progress)
        return Encoder.load(models, progress=progress)

    def _next_texts(self, snapshot: Snapshot, consoles: list[Presence], seeds: list[Seed]) -> np.ndarray:
        corpus = snapshot.corpus

        def waiting(texts: np.ndarray) -> np.ndarray:
            texts = texts[corpus.first_post[texts] < corpus.post_count]
            return texts[snapshot.encodings.rows[texts] < 0] if snapshot.encodings else texts

        posts = corpus.posts_at(np.array([row for console in consoles for row in console.visible], int))
        if len(visible := waiting(np.unique(corpus.post_text[posts[posts >= 0]]))):
            return visible
        if not len(waiting(np.arange(corpus.text_count))):
            return visible
        plan = snapshot.epoch, seeds, corpus.text_count
        is_stale = plan != self._queued_for and time.monotonic() > self._queue_is_fresh_until
        self._queue = waiting(self._queue if self._queued_for[0] == snapshot.epoch else self._queue[:0])
        if is_stale or not len(self._queue):
            priorities = [self._likeliest(snapshot, seed) for seed in seeds[:_MOST_SEEDS]]
            self._queue = next_to_encode(snapshot, [*priorities, urgency_log_odds(snapshot)], _QUEUE)
            self._queued_for, self._queue_is_fresh_until = plan, time.monotonic() + _REQUEUE_SECONDS
        return self._queue[:_TEXTS_AT_ONCE]

    def _likeliest(self, snapshot: Snapshot, seed: Seed) -> np.ndarray:
        phrase = self._workspace.coordination.phrase_vector(seed.meaning)
        return Ranker(snapshot, find_seed(snapshot.corpus, seed), phrase).encoding_priority()

    def _encode(self, encoder: Encoder, snapshot: Snapshot, texts: np.ndarray, progress: Progress) -> bool:
        corpus = snapshot.corpus
        rows = corpus.post_row[corpus.first_post[texts]]
        posts = self._workspace.posts.at(rows.tolist())
        if not posts:
            return False
        progress("encoding", snapshot.encoded_count, corpus.text_count)
        bodies = [body_of(posts[row].text) for row in rows.tolist() if row in posts]
        batches = encode_texts(encoder, self._tagger, corpus, texts[np.isin(rows, list(posts))], bodies)
        self._publisher.publish_encodings(joined(list(batches)), snapshot.epoch)
        return True
