"""One pass of the encoder over a text, which gives its vector, labels, information type and urgency."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine.encoder.encoder import Encoder
from engine.labels.spans import Span
from engine.labels.tagger import Tagger
from engine.progress import Progress, silent
from engine.urgency.heads import judge


class Readings(NamedTuple):
    """What the model made of some texts, in one order."""

    positions: np.ndarray
    """Where each stands among the texts that were given."""
    vectors: np.ndarray
    urgency: np.ndarray
    kinds: np.ndarray
    spans: list[list[Span]]


class Model:
    def __init__(self, folder: Path | None = None, progress: Progress = silent) -> None:
        """Downloads the encoder if it is in none of the usual places, nor in `folder`."""
        self.encoder, self._tagger = Encoder.load(folder, progress=progress), Tagger.load()

    def read(self, texts: Sequence[str], storms: frozenset[str] | None) -> Iterator[Readings]:
        """A batch at a time. `storms` has the stream's storm names, or is None to save the time that labels take."""
        for batch in self.encoder.batches(texts):
            urgency, kinds = judge([texts[row] for row in batch.rows], batch.vectors)
            spans = [[] for _ in batch.rows] if storms is None else self._tagger.tag(texts, batch, storms)
            yield Readings(batch.rows, batch.vectors, urgency, kinds, spans)
