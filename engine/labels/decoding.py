"""From each word's scores to the likeliest spans that are well formed."""

from collections.abc import Sequence

import numpy as np

from engine.labels.spans import LABELS, Span
from engine.labels.words import ADDRESS, MARK, Word

TAGS = 1 + 2 * len(LABELS)
"""Tag 0 is no label. Each label then has a tag that begins a span, and the next, which continues it."""
BEGINS = {label: 1 + 2 * index for index, label in enumerate(LABELS)}
PLACE_TAGS = [BEGINS["place"], BEGINS["place"] + 1]
PLACE_SHARE = 0.85
"""After the tags come three scores from a head trained on IDRISI alone. This is its say in what is a place."""
PLACE_DOUBT = np.array([0.8, 0, 0], np.float32)
"""Training with swapped names makes that head a little eager. Both values were chosen on held-out training posts."""

_NEVER = -1e4
_STEPS = np.zeros((TAGS, TAGS), np.float32)
for _begin in BEGINS.values():
    _STEPS[_begin + 1] = _NEVER
    _STEPS[_begin + 1, _begin : _begin + 2] = 0


def decode(posts: Sequence[Sequence[Word]], scores: np.ndarray) -> list[list[Span]]:
    """Each post's spans, from the scores of all their words end to end."""
    words = [word for post in posts for word in post]
    kinds = np.array([word.kind for word in words])
    odds = _log_probabilities(scores)
    odds[kinds == ADDRESS, 1:] = _NEVER
    odds[kinds == MARK, 1::2] = _NEVER
    lengths = np.array([len(post) for post in posts])
    tags = _best_paths(odds, lengths)
    owners = np.repeat(np.arange(len(posts)), lengths)
    tagged: list[list[Span]] = [[] for _ in posts]
    labelled = np.flatnonzero(tags)
    for index, tag, owner in zip(labelled.tolist(), tags[labelled].tolist(), owners[labelled].tolist(), strict=True):
        word, spans = words[index], tagged[owner]
        label = LABELS[(tag - 1) // 2]
        # Characters that touch and share a label are one word of a script without spaces.
        if tag % 2 and not (spans and spans[-1][1:] == (word.start, label)):
            spans.append(Span(word.start, word.end, label))
        elif word.kind != MARK or word.text == ".":  # "U.S." may end in a mark
            spans[-1] = spans[-1]._replace(end=word.end)
    return tagged


def _softmax(scores: np.ndarray) -> np.ndarray:
    raised = np.exp(scores - scores.max(axis=1, keepdims=True)) + 1e-12
    return raised / raised.sum(axis=1, keepdims=True)


def _log_probabilities(scores: np.ndarray) -> np.ndarray:
    chances = _softmax(scores[:, :TAGS])
    place = PLACE_SHARE * _softmax(scores[:, TAGS:] + PLACE_DOUBT)[:, 1:] + (1 - PLACE_SHARE) * chances[:, PLACE_TAGS]
    chances[:, PLACE_TAGS] = 0
    chances *= (1 - place.sum(axis=1, keepdims=True)) / chances.sum(axis=1, keepdims=True)
    chances[:, PLACE_TAGS] = place
    return np.log(np.maximum(chances, 1e-12))


def _best_paths(odds: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Viterbi's algorithm, on all posts at once: a continuing tag must follow one of its own label."""
    firsts = np.cumsum(lengths) - lengths
    best = np.full((len(lengths), TAGS), _NEVER, np.float32)
    best[:, 0] = 0
    came_from = np.zeros(odds.shape, np.intp)
    steps = [np.flatnonzero(lengths > step) for step in range(lengths.max())]
    for step, posts in enumerate(steps):
        paths = best[posts, None, :] + _STEPS
        came_from[firsts[posts] + step] = paths.argmax(axis=2)
        best[posts] = paths.max(axis=2) + odds[firsts[posts] + step]
    tags = np.zeros(len(odds), np.intp)
    current = best.argmax(axis=1)
    for step, posts in reversed(list(enumerate(steps))):
        tags[firsts[posts] + step] = current[posts]
        current[posts] = came_from[firsts[posts] + step, current[posts]]
    return tags
