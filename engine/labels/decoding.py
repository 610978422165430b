"""Decoding the tagger's scores for each word into the likeliest valid spans (BIO tags, by Viterbi's algorithm)."""

from collections.abc import Sequence

import numpy as np

from engine.labels.spans import LABELS, Span
from engine.labels.words import LINK_OR_MENTION, PUNCTUATION, Word

TAGS = 1 + 2 * len(LABELS)
"""Tag 0 is no label. Each label then has a tag that begins a span, and the next, which continues it."""
BEGINS = {label: 1 + 2 * index for index, label in enumerate(LABELS)}
PLACE_TAGS = [BEGINS["place"], BEGINS["place"] + 1]
PLACE_HEAD_WEIGHT = 0.85
"""The last three scores come from a head trained only on IDRISI's places. This is its weight in deciding on places."""
PLACE_HEAD_BIAS = np.array([0.8, 0, 0], np.float32)
"""Training on swapped names makes that head find too many places. Both values were chosen on held-out posts."""

_IMPOSSIBLE = -1e4
_TRANSITIONS = np.zeros((TAGS, TAGS), np.float32)
for _begin in BEGINS.values():
    _TRANSITIONS[_begin + 1] = _IMPOSSIBLE
    _TRANSITIONS[_begin + 1, _begin : _begin + 2] = 0


def decode(posts: Sequence[Sequence[Word]], scores: np.ndarray) -> list[list[Span]]:
    """Each post's spans, from the scores of all their words end to end."""
    words = [word for post in posts for word in post]
    kinds = np.array([word.kind for word in words])
    log_probabilities = _log_probabilities(scores)
    log_probabilities[kinds == LINK_OR_MENTION, 1:] = _IMPOSSIBLE
    log_probabilities[kinds == PUNCTUATION, 1::2] = _IMPOSSIBLE
    lengths = np.array([len(post) for post in posts])
    tags = _viterbi(log_probabilities, lengths)
    owners = np.repeat(np.arange(len(posts)), lengths)
    tagged: list[list[Span]] = [[] for _ in posts]
    labelled = np.flatnonzero(tags)
    for index, tag, owner in zip(labelled.tolist(), tags[labelled].tolist(), owners[labelled].tolist(), strict=True):
        word, spans = words[index], tagged[owner]
        label = LABELS[(tag - 1) // 2]
        # Characters that touch and share a label are one word of a script without spaces.
        if tag % 2 and not (spans and spans[-1][1:] == (word.start, label)):
            spans.append(Span(word.start, word.end, label))
        elif word.kind != PUNCTUATION or word.text == ".":  # "U.S." keeps its final full stop
            spans[-1] = spans[-1]._replace(end=word.end)
    return tagged


def _softmax(scores: np.ndarray) -> np.ndarray:
    exponentials = np.exp(scores - scores.max(axis=1, keepdims=True)) + 1e-12
    return exponentials / exponentials.sum(axis=1, keepdims=True)


def _log_probabilities(scores: np.ndarray) -> np.ndarray:
    probabilities = _softmax(scores[:, :TAGS])
    place_head = _softmax(scores[:, TAGS:] + PLACE_HEAD_BIAS)[:, 1:]
    place = PLACE_HEAD_WEIGHT * place_head + (1 - PLACE_HEAD_WEIGHT) * probabilities[:, PLACE_TAGS]
    probabilities[:, PLACE_TAGS] = 0
    probabilities *= (1 - place.sum(axis=1, keepdims=True)) / probabilities.sum(axis=1, keepdims=True)
    probabilities[:, PLACE_TAGS] = place
    return np.log(np.maximum(probabilities, 1e-12))


def _viterbi(log_probabilities: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Viterbi's algorithm, on all posts at once: a continuing tag must follow one of its own label."""
    firsts = np.cumsum(lengths) - lengths
    best = np.full((len(lengths), TAGS), _IMPOSSIBLE, np.float32)
    best[:, 0] = 0
    came_from = np.zeros(log_probabilities.shape, np.intp)
    steps = [np.flatnonzero(lengths > step) for step in range(lengths.max())]
    for step, posts in enumerate(steps):
        paths = best[posts, None, :] + _TRANSITIONS
        came_from[firsts[posts] + step] = paths.argmax(axis=2)
        best[posts] = paths.max(axis=2) + log_probabilities[firsts[posts] + step]
    tags = np.zeros(len(log_probabilities), np.intp)
    current = best.argmax(axis=1)
    for step, posts in reversed(list(enumerate(steps))):
        tags[firsts[posts] + step] = current[posts]
        current[posts] = came_from[firsts[posts] + step, current[posts]]
    return tags
