"""Labels in context: a small network over the encoder's token states, run in NumPy."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np

from engine.encoder.encoder import MAX_TOKENS, EncodedBatch
from engine.errors import WatchfloorError
from engine.labels.decoding import decode
from engine.labels.features import Features, features, shipped_labeller
from engine.labels.spans import Span
from engine.labels.storms import with_storms
from engine.labels.words import Word, split

WEIGHTS = Path(__file__).with_name("tagger.npz")
"""In this file, "clues" is the embedding table of the categorical features, and "gist" projects a post's mean."""
DILATIONS = (1, 2, 1)
"""How far to each side each convolution looks, in words."""

_MOST_WORDS = 2 * MAX_TOKENS
"""Mentions and links take no tokens, so the encoder's cap alone does not bound a post's words."""


class Tagger:
    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self._weights = {name: array.astype(np.float32) for name, array in weights.items()}

    @classmethod
    def load(cls, path: Path = WEIGHTS) -> Self:
        try:
            with np.load(path) as weights:
                return cls(weights)
        except OSError as error:
            raise WatchfloorError(f"Cannot read the tagger's weights at {path}. Reinstall Watchfloor.") from error

    def tag(self, texts: Sequence[str], batch: EncodedBatch, storms: frozenset[str] = frozenset()) -> list[list[Span]]:
        """Spans for each of `batch.rows`, in that order. `texts` is the whole list that the encoder was given."""
        whole = [split(texts[row]) for row in batch.rows]
        posts = encoded_words(whole, batch)
        states = pool(posts, batch, self.project(batch.states[batch.mask]))
        tagged = decode(posts, self.scores(np.array([len(words) for words in posts]), states, features(posts)))
        for row, words, read, spans in zip(batch.rows, whole, posts, tagged, strict=True):
            if len(read) < len(words):  # The encoder cut this post short, so the lexicon labels the rest.
                spans += [span for span in shipped_labeller().spans(texts[row]) if span.start >= words[len(read)].start]
        return [with_storms(texts[row], spans, storms) for row, spans in zip(batch.rows, tagged, strict=True)]

    def project(self, states: np.ndarray) -> np.ndarray:
        return states @ self._weights["states"]

    def scores(self, lengths: np.ndarray, states: np.ndarray, inputs: Features) -> np.ndarray:
        """Each word's score for each tag. `training.label_network.scores` must do the same arithmetic in torch."""
        weights = self._weights
        before, after = words_around(lengths)
        spelling = weights["spellings"][inputs.spellings.T].sum(axis=0) @ weights["spelling"]
        categories = weights["clues"][inputs.categories.T].sum(axis=0)
        x = np.maximum(states + spelling + categories, 0)
        members = np.repeat(np.eye(len(lengths), dtype=np.float32), lengths, axis=0)
        post_means = members.T @ x / np.maximum(lengths, 1, dtype=np.float32)[:, None]
        x += np.repeat(post_means @ weights["gist"], lengths, axis=0)
        for layer, dilation in enumerate(DILATIONS):
            left, here, right = (x @ part for part in weights[f"context{layer}"])
            here += weights[f"bias{layer}"]
            here[dilation:] += (left * (after >= dilation))[:-dilation]
            here[:-dilation] += (right * (before >= dilation))[dilation:]
            x += np.maximum(here, 0, out=here)
        return x @ weights["tags"] + weights["tag_bias"]


def words_around(lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For posts laid end to end, two columns: how many words of its own post stand before and after each word."""
    ends = np.cumsum(lengths)
    index = np.arange(ends[-1])
    return (index - np.repeat(ends - lengths, lengths))[:, None], (np.repeat(ends, lengths) - index - 1)[:, None]


def encoded_words(posts: Sequence[list[Word]], batch: EncodedBatch) -> list[list[Word]]:
    """Each post's words, without those past the encoder's last token."""
    cut = batch.mask.sum(axis=1) >= MAX_TOKENS
    ends = batch.offsets[:, :, 1].max(axis=1)
    return [
        ([word for word in words if word.end <= end] if is_cut else words)[:_MOST_WORDS]
        for words, is_cut, end in zip(posts, cut.tolist(), ends.tolist(), strict=True)
    ]


def pool(posts: Sequence[Sequence[Word]], batch: EncodedBatch, tokens: np.ndarray) -> np.ndarray:
    """For each word, the mean of the tokens that overlap it. `tokens` has a row for each true cell of `batch.mask`."""
    offsets = batch.offsets[batch.mask]
    edges = np.cumsum([0, *batch.mask.sum(axis=1)]).tolist()
    pooled = []
    for words, (first, after) in zip(posts, pairwise(edges), strict=True):
        starts, ends = np.array([[word.start for word in words], [word.end for word in words]])[:, :, None]
        overlap = ((starts < offsets[first:after, 1]) & (offsets[first:after, 0] < ends)).astype(np.float32)
        pooled.append(overlap / np.maximum(overlap.sum(axis=1, keepdims=True), 1) @ tokens[first:after])
    return np.concatenate(pooled)
