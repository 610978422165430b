"""How well scores separate relevant posts from the rest."""

import numpy as np


def _hits_and_misses(truth: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Relevant and other posts at or above each distinct score, best first."""
    order = np.argsort(-scores)
    last_of_tie = np.flatnonzero(np.diff(scores[order], append=-np.inf))
    hits = np.cumsum(truth[order])[last_of_tie]
    return hits, last_of_tie + 1 - hits


def roc_curve(truth: np.ndarray, scores: np.ndarray) -> tuple[list[float], list[float]]:
    """False and true positive rates, from (0, 0) to (1, 1)."""
    hits, misses = _hits_and_misses(truth, scores)
    return [0.0, *(misses / misses[-1]).tolist()], [0.0, *(hits / hits[-1]).tolist()]


def auc(truth: np.ndarray, scores: np.ndarray) -> float:
    false_rate, true_rate = roc_curve(truth, scores)
    return float(np.trapezoid(true_rate, false_rate))


def average_precision(truth: np.ndarray, scores: np.ndarray) -> float:
    hits, misses = _hits_and_misses(truth, scores)
    return float(np.sum(np.diff(hits, prepend=0) * hits / (hits + misses)) / hits[-1])
