"""Measuring against labels: what counts as relevant, and the sweeps of Tables 3 to 7 in Biggers et al. (2023)."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from engine.corpus.corpus import Corpus
from engine.errors import WatchfloorError
from engine.progress import Progress, silent
from engine.relevance.match import Match
from engine.relevance.metrics import auc
from engine.relevance.paper import paper_scores, seed_vector
from engine.relevance.settings import FORMULAS, SWEEP_START, SWEEPS, Word2VecSettings
from engine.relevance.word2vec import train_word2vec

_YES = ("1", "1.0", "true", "yes", "y", "on-topic", "on topic", "on_topic", "relevant", "related", "informative")
_NO = ("0", "0.0", "false", "no", "n", "off", "not", "non", "irrelevant", "unrelated", "uninformative")


class Trial(NamedTuple):
    sweep: str
    parameters: dict[str, Any]
    aucs: dict[str, float]
    """By formula. Empty where nothing was trained: with no negative samples, or a seed rarer than the least count."""


def truth_from(labels: Sequence[str], positive: Sequence[str] = ()) -> np.ndarray:
    """Which labels mean relevant: those named, or else the usual spellings."""
    names = [label.strip().lower() for label in labels]
    values = sorted(set(names))
    listing = ", ".join(repr(value[:30]) for value in values[:8])
    if positive:
        wanted = {name.strip().lower() for name in positive}
    else:
        wanted = {value for value in values if value in _YES or value.startswith("related")}
        if any(value.replace("_", " ").replace("-", " ").split(" ")[0] not in _NO for value in set(values) - wanted):
            raise WatchfloorError(f"Cannot tell which of {listing} mean relevant. Name them with --positive.")
    truth = np.array([name in wanted for name in names], bool)
    if truth.all() or not truth.any():
        raise WatchfloorError(f"Both relevant and other posts are needed, and the labels are {listing or 'empty'}.")
    return truth


def run_trials(
    corpus: Corpus,
    match: Match,
    truth: np.ndarray,
    sweeps: Sequence[str],
    base: Word2VecSettings,
    progress: Progress = silent,
) -> Iterator[Trial]:
    planned: list[tuple[str, dict[str, Any]]] = [
        (sweep, SWEEP_START | dict(zip(SWEEPS[sweep], values, strict=True)))
        for sweep in sweeps
        for values in product(*SWEEPS[sweep].values())
    ]
    for done, (sweep, parameters) in enumerate(planned):
        progress(f"trying {sweep}", done, len(planned))
        model = train_word2vec(corpus, replace(base, **parameters)) if parameters["negative"] else None
        aucs = {}
        if model and (seed := seed_vector(corpus, model, match)) is not None:
            aucs = {name: auc(truth, paper_scores(corpus, model, seed, name)[corpus.post_text]) for name in FORMULAS}
        yield Trial(sweep, parameters, aucs)
